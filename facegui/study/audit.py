"""The checked points of a study that most deserve a second look."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.core.progress import Progress, silent
from facegui.core.threads import in_threads
from facegui.formats.scans import read_scan
from facegui.geometry.procrustes import centroid_size
from facegui.geometry.proximity import closest_points
from facegui.methods.auto.model import AutoModel
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Request, Run
from facegui.study.records import Records
from facegui.study.shape_outliers import (
    FEWEST_SHAPES,
    ShapeStatistics,
    shape_statistics,
    swapping_gain,
)

# Severities are in standard deviations, or scaled to be like them.
_NOTABLE, _CERTAIN = 4.0, 30.0
_SWAP_GAIN = 0.3
_OFF_SURFACE_MM, _RATER_SPREAD_MM = 1.0, 1.0


@dataclass(frozen=True)
class Finding:
    specimen: str
    landmark: str | None
    severity: float
    reason: str
    is_swap: bool = False


@dataclass(frozen=True, eq=False)
class Audit:
    findings: list[Finding]  # worst first, and one for each point
    names: list[str] = field(default_factory=list)
    specimens: list[str] = field(default_factory=list)  # the rows of `statistics`
    statistics: ShapeStatistics | None = None


def audit(
    records: Records, label_set: str, *, open_scans: bool = True, progress: Progress = silent
) -> Audit:
    """Without `open_scans`, only the landmarks' shapes are compared, which takes no time."""
    labelled = {
        s: each for s, each in records.sets.get(label_set, {}).items() if each.ground_truth()
    }
    truths = {specimen: labels.ground_truth() for specimen, labels in labelled.items()}
    names = [
        n for n in records.names(label_set) if sum(n in t for t in truths.values()) >= FEWEST_SHAPES
    ]
    shapes = {
        s: np.array([truth.get(n, [np.nan] * 3) for n in names])
        for s, truth in truths.items()
        if names
    }
    shapes = {s: shape for s, shape in shapes.items() if _spans_a_face(shape)}
    statistics = None
    findings: list[Finding] = []
    if len(shapes) >= FEWEST_SHAPES:
        statistics = shape_statistics(np.array(list(shapes.values())))
        findings += _of_shape(labelled, names, shapes, statistics)
    if open_scans:
        findings += _of_scans(records, labelled, progress)
    return Audit(_merged(findings), names, list(shapes) if statistics else [], statistics)


def _spans_a_face(shape: Array) -> bool:
    known = shape[np.isfinite(shape[:, 0])]
    return len(known) >= 4 and centroid_size(known) > 0


def _of_shape(
    labelled: dict[str, Labels],
    names: list[str],
    shapes: dict[str, Array],
    statistics: ShapeStatistics,
) -> Iterator[Finding]:
    mean = np.nanmedian(statistics.aligned, axis=0)
    for row, (specimen, shape) in enumerate(shapes.items()):
        surprises, labels = statistics.surprises[row], labelled[specimen]
        worst = int(np.nanargmax(surprises))
        if surprises[worst] < _NOTABLE:
            continue
        pairs = [
            (names.index(a), names.index(b)) for a, b in labels.template.pairs if {a, b} <= {*names}
        ]
        swaps = [[pair] for pair in pairs] + [pairs]
        gain, best = max((swapping_gain(shape, mean, swap), swap) for swap in swaps)
        if gain > _SWAP_GAIN:
            right, left = (names[index] for index in best[0])
            reason = (
                "left and right seem swapped throughout"
                if best[1:]
                else f"seems swapped with {left}"
            )
            yield Finding(specimen, right, 2 * _CERTAIN, reason, is_swap=True)
        else:
            size = labels.unit.to_mm(centroid_size(shape[np.isfinite(shape[:, 0])]))
            miss = statistics.misses[row, worst]
            length = f"{miss * size:.1f} mm" if size else f"{miss:.0%} of the face's size"
            yield Finding(
                specimen,
                names[worst],
                float(surprises[worst]),
                f"{length} from where the others put it",
            )


class _Gap(NamedTuple):
    """From a proposal to the checked point, in the frame of the mean face."""

    specimen: str
    landmark: str
    offset: Array
    doubt: float
    mm: float | None  # in one unit of that frame


def _of_scans(
    records: Records, labelled: dict[str, Labels], progress: Progress
) -> Iterator[Finding]:
    model, gaps = AUTO.load_model(records.study.model_path), defaultdict(list)
    folder = records.study.scans
    checks = in_threads(lambda each: list(_of_scan(folder, model, *each)), labelled.items())
    for done, signs in enumerate(checks):
        progress("Checking points against their scans", done / len(labelled))
        for sign in signs:
            if isinstance(sign, Finding):
                yield sign
            else:
                gaps[sign.landmark].append(sign)
    for seen in gaps.values():
        yield from _of_gaps(seen)


def _of_scan(
    folder: Path, model: AutoModel, specimen: str, labels: Labels
) -> Iterator[Finding | _Gap]:
    try:
        run = Run(AUTO, model, read_scan(folder / specimen))
        surface = run.surface
    except FaceguiError as error:
        yield Finding(specimen, None, _CERTAIN, getattr(error, "cause", str(error)))
        return
    if not labels.belongs_to(run.scan):
        yield Finding(specimen, None, _CERTAIN, "the scan has changed since it was labelled")
    detection = run.detect(Request(labels.template, mm_per_unit=labels.unit.mm_per_unit))
    truth, frame = labels.ground_truth(), detection.frame
    scale = frame.scale if frame else labels.unit.mm_per_unit or 250 / np.sqrt(surface.area)
    points = np.array(list(truth.values())) - surface.origin
    closest = closest_points(surface.points, surface.triangles, points, 30 / scale)[0]
    for name, away in zip(truth, np.linalg.norm(closest - points, axis=1), strict=True):
        if not away * scale < _OFF_SURFACE_MM:
            mm = labels.unit.to_mm(away) if np.isfinite(away) else None
            severity = float(np.nan_to_num(_NOTABLE + 2 * away * scale, nan=_CERTAIN))
            reason = f"{mm:.1f} mm off the surface" if mm else "off the surface"
            yield Finding(specimen, name, severity, reason)
        if frame and (proposal := detection.proposals.get(name)):
            offset = frame(truth[name]) - frame(np.array(proposal.position))
            doubt = (proposal.expected_error or 0) * frame.scale
            yield _Gap(specimen, name, offset, doubt, labels.unit.to_mm(1 / frame.scale))


def _of_gaps(seen: list[_Gap]) -> Iterator[Finding]:
    # What the whole study does differently from the detector is a habit, and no mistake.
    habit = np.median([each.offset for each in seen], axis=0) * (len(seen) >= FEWEST_SHAPES)
    for specimen, name, offset, doubt, mm in seen:
        gap = float(np.linalg.norm(offset - habit))
        if (severity := float(1.3 * gap / np.hypot(doubt, _RATER_SPREAD_MM))) > _NOTABLE:
            length = f"{gap * mm:.1f} mm" if mm else "far"
            yield Finding(specimen, name, severity, f"{length} from where the detector sees it")


def _merged(findings: list[Finding]) -> list[Finding]:
    """Signs that agree add up. A swap explains everything else about its scan."""
    by_point = defaultdict(list)
    swapped = {each.specimen for each in findings if each.is_swap}
    for finding in sorted(findings, key=lambda each: -each.severity):
        if finding.specimen not in swapped or finding.is_swap or not finding.landmark:
            by_point[finding.specimen, finding.landmark].append(finding)
    merged = [
        Finding(
            *point,
            float(np.linalg.norm([each.severity for each in signs])),
            "; ".join(each.reason for each in signs),
            any(each.is_swap for each in signs),
        )
        for point, signs in by_point.items()
    ]
    return sorted(merged, key=lambda each: -each.severity)
