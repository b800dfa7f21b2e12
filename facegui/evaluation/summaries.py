"""An evaluation's tables and curves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.evaluation.causes import MISS_MM, Cause
from facegui.evaluation.records import Evaluation, Record, ScanResult, by_landmark
from facegui.learning.roc import RADII_MM, roc

RETRIEVAL_MM = (2.0, 5.0, 10.0, 20.0)
ALL, NO_GROUP = "All", "(none)"
RECALL = 0.9
_ACCURACY = (
    "Points",
    "No result",
    "Mean mm",
    "Median mm",
    *(f"% in {radius:g} mm" for radius in RETRIEVAL_MM),
)

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


@dataclass(frozen=True, eq=False)
class Curve:
    """Each point stands for one record."""

    x: Array
    y: Array
    records: list[Record]


def accuracy(records: Sequence[Record]) -> tuple[Cell, ...]:
    """A point without a result has no error to average, and is retrieved at no radius."""
    errors = np.array([each.error_mm for each in records if each.error_mm is not None])
    averages = (float(errors.mean()), float(np.median(errors))) if len(errors) else (None, None)
    retrieved = (
        100 * int((errors <= radius).sum()) / len(records) if records else None
        for radius in RETRIEVAL_MM
    )
    return len(records), len(records) - len(errors), *averages, *retrieved


def landmark_table(records: list[Record], title: str = "Landmarks") -> Table:
    rows = [(name, *accuracy(own)) for name, own in _with_all(records).items()]
    return Table(title, ("Landmark", *_ACCURACY), rows)


def grouped(evaluation: Evaluation, column: str) -> dict[str, Evaluation]:
    groups: dict[str, list[ScanResult]] = {}
    for scan in evaluation.scans:
        groups.setdefault(scan.groups.get(column) or NO_GROUP, []).append(scan)
    return {value: Evaluation(value, tuple(groups[value])) for value in sorted(groups)}


def group_table(evaluation: Evaluation, column: str) -> Table:
    rows = [
        (value, len(part.scans), hard_failures(part), *accuracy(part.records))
        for value, part in grouped(evaluation, column).items()
    ]
    return Table(f"By {column}", (column, "Scans", "Hard failures", *_ACCURACY), rows)


def scan_table(evaluation: Evaluation) -> Table:
    """Worst first. The first cell of a row is the specimen."""

    def row(scan: ScanResult) -> tuple[Cell, ...]:
        errors = {each.landmark: each.error_mm for each in scan.records if each.error_mm}
        worst = max(errors, key=errors.__getitem__, default="")
        hard = "yes" if scan.is_hard_failure else "no"
        return scan.specimen, _mean(scan), worst, errors.get(worst), hard, scan.failure

    ranked = sorted(evaluation.scans, key=lambda s: (not s.is_hard_failure, -(_mean(s) or 0)))
    header = ("Specimen", "Mean mm", "Worst landmark", "Worst mm", "Hard failure", "Failure")
    return Table("Scans", header, list(map(row, ranked)))


def point_table(evaluation: Evaluation) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (r.specimen, r.landmark, r.error_mm, "yes" if r.only_confirmed else "no", r.cause)
        for scan in evaluation.scans
        for r in scan.records
    ]
    return Table("Points", ("Specimen", "Landmark", "Error mm", "Only confirmed", "Cause"), rows)


def cause_table(records: list[Record]) -> Table:
    missed = [each for each in records if each.cause]
    counts = {name: Counter(r.cause for r in own) for name, own in _with_all(missed).items()}
    rows: list[tuple[Cell, ...]] = [
        (name, *(count[cause] for cause in Cause)) for name, count in counts.items()
    ]
    return Table(f"Misses by over {MISS_MM:g} mm", ("Landmark", *map(str, Cause)), rows)


def roc_table(records: list[Record]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for name, own in _with_all([each for each in records if each.separation]).items():
        separations = [each.separation for each in own if each.separation]
        rates = (100 * roc(separations, radius).false_positives_at(RECALL) for radius in RADII_MM)
        rows.append((name, *rates))
    header = ("Landmark", *(f"% at {radius:g} mm" for radius in RADII_MM))
    return Table(f"False positives at {RECALL:g} recall", header, rows)


def tables(evaluation: Evaluation, group: str | None = None) -> dict[str, Table]:
    """The summaries that have anything to say."""
    records = evaluation.records
    every = {
        "landmarks": landmark_table(records),
        "confirmed": landmark_table(
            evaluation.confirmed_records, "Points only confirmed from this method, kept apart"
        ),
        **({"groups": group_table(evaluation, group)} if group else {}),
        "causes": cause_table(records),
        "roc": roc_table(records),
    }
    return {name: table for name, table in every.items() if table.rows}


def hard_failures(evaluation: Evaluation) -> int:
    return sum(scan.is_hard_failure for scan in evaluation.scans)


def headline(evaluation: Evaluation) -> str:
    count, hard = len(evaluation.scans), hard_failures(evaluation)
    none = sum(scan.failure is not None for scan in evaluation.scans)
    text = f"{evaluation.title}: {count} scans, {hard} hard failures"
    text += f" ({hard / max(count, 1):.1%}), {none} of them without a result."
    unlabelled = f" {evaluation.unlabelled} scans have no checked point."
    return text + unlabelled * bool(evaluation.unlabelled)


def retrieval_curve(records: Sequence[Record]) -> Curve:
    """The share of all `records` that lie within each error."""
    found = sorted((r for r in records if r.error_mm is not None), key=lambda r: r.error_mm or 0)
    shares = np.arange(1, len(found) + 1) / max(len(records), 1)
    return Curve(np.array([each.error_mm for each in found], float), shares, found)


def roc_curve(records: Sequence[Record], radius_mm: float) -> Curve:
    """The true against the false positive rate; empty for a method without heatmaps."""
    scored = [each for each in records if each.separation]
    if not scored:
        return Curve(np.empty(0), np.empty(0), [])
    curve = roc([each.separation for each in scored if each.separation], radius_mm)
    return Curve(curve.false_positives, curve.true_positives, [scored[i] for i in curve.order])


def _with_all(records: list[Record]) -> dict[str, list[Record]]:
    return by_landmark(records) | ({ALL: records} if records else {})


def _mean(scan: ScanResult) -> float | None:
    errors = [each.error_mm for each in scan.records if each.error_mm is not None]
    return float(np.mean(errors)) if errors else None
