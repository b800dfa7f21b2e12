"""Learning from checked scans, the audit, large folders, and the errors of each template.

python -m benchmarks.study [templates] [points] [habit] [audit] [listing]
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.data import UNSEEN_SEED, print_table, run_parts, seconds
from benchmarks.study_learning import habit, own_points
from benchmarks.study_raters import simulator, slid, write_labelled
from facegui.core.template import Definition, Template
from facegui.formats.templates import load_template
from facegui.methods.registry import detect
from facegui.simulation.studies import Simulator
from facegui.study.audit import audit
from facegui.study.discovery import find_scans
from facegui.study.queue import Queue
from facegui.study.records import Records
from facegui.study.report import ReportOptions, write_report
from facegui.study.study import MAIN_SET, Study

_SCATTER_MM, _SLIP_MM = 1.0, 10.0  # the scatter is along each axis of the surface
_SLIPS, _SWAPS, _TOP = 7, 3, 15


def templates(seed: int, count: int = 200) -> None:
    chosen = [load_template(name) for name in ("face14", "clinical32", "ibug68")]
    names = list(dict.fromkeys(name for each in chosen for name in each.names))
    every = Template("every", tuple(map(Definition, names)))
    errors, visible = np.full((count, len(names)), np.nan), np.zeros((count, len(names)), bool)
    scans: Simulator = replace(simulator(seed), template=every)
    for index in range(count):
        scan, labels = scans.scan(index)
        found, truth = detect(scan, template=every).positions, labels.ground_truth()
        visible[index] = [name in truth for name in names]
        for name in found.keys() & truth.keys():
            errors[index, names.index(name)] = np.linalg.norm(found[name] - truth[name])
    groups: dict[str, Sequence[str]] = {each.name: each.names for each in chosen}
    groups |= {"tragion": ["t_r", "t_l"], "gonion": ["go_r", "go_l"]}
    groups["ibug68, the jaw line"] = chosen[2].names[:17]
    rows = []
    for title, own in groups.items():
        columns = [names.index(name) for name in own]
        each = errors[:, columns][np.isfinite(errors[:, columns])]
        share = f"{len(each) / visible[:, columns].sum():.1%}"
        rows.append((title, each.mean(), np.median(each), np.percentile(each, 95), share))
    header = ("Points", "Mean", "Median", "95th percentile", "Visible points proposed")
    print_table(f"Errors in mm on {count} simulated scans", header, rows)


def planted(seed: int, count: int = 200) -> None:
    with tempfile.TemporaryDirectory() as folder:
        wrong = plant(Path(folder), seed, count)
        records, rows = Records.of(Study.open(Path(folder))), []
        for title, open_scans in (("Landmarks alone", False), ("With the scans", True)):
            findings = audit(records, MAIN_SET, open_scans=open_scans).findings
            ranks = [
                rank
                for rank, each in enumerate(findings, 1)
                if each.landmark in wrong.get(each.specimen, ())
            ]
            rows.append((title, sum(rank <= _TOP for rank in ranks), ranks, len(findings)))
        header = ("Audit", f"In the top {_TOP}", "Their ranks", "Findings")
        print_table(f"{len(wrong)} wrong labels among {count} scans", header, rows)
        times = [(size, *_times(records, size)) for size in (count // 4, count)]
        header = ("Scans", "Audit of landmarks", "Audit with the scans", "Report")
        print_table("Seconds of CPU time", header, times)


def plant(folder: Path, seed: int, count: int) -> dict[str, Sequence[str]]:
    """Write a rater's study, and return the wrong landmarks by specimen."""
    random, scans = np.random.default_rng(seed), simulator(seed)
    spoiled, wrong = random.choice(count, _SLIPS + _SWAPS, replace=False).tolist(), {}
    for index in range(count):
        scan, labels = scans.scan(index)
        truth, specimen = labels.ground_truth(), f"{index}.ply"
        moves = {name: random.normal(0, _SCATTER_MM, 3) for name in truth}
        points = slid(scan, truth, moves)
        if index in spoiled[:_SLIPS]:
            name = str(random.choice(list(truth)))
            while abs(np.linalg.norm(points[name] - truth[name]) - _SLIP_MM) > 0.5:
                points |= slid(scan, truth, {name: random.normal(0, _SLIP_MM / 1.5, 3)})
            wrong[specimen] = [name]
        elif index in spoiled:
            pairs = [pair for pair in labels.template.pairs if set(pair) <= set(truth)]
            right, left = wrong[specimen] = pairs[random.integers(len(pairs))]
            points[right], points[left] = points[left], points[right]
        write_labelled(folder / specimen, scan, labels.template, points)
    return wrong


def listing(seed: int, count: int = 10_000) -> None:
    def listed(folder: Path) -> None:
        study = Study.open(folder)
        assert len(Queue(study, MAIN_SET, find_scans(study.scans)).listed()) == count

    with tempfile.TemporaryDirectory() as folder:
        for index in range(count):
            (site := Path(folder) / f"site{index % 20}").mkdir(exist_ok=True)
            for suffix in (".obj", ".mtl", ".jpg", ".obj.landmarks.json"):
                (site / f"scan{index}{suffix}").touch()
        taken = seconds(lambda: listed(Path(folder)), 3)
    print_table("Listing a folder", ("Scans", "Files", "Seconds"), [(count, 4 * count, taken)])


def _times(records: Records, size: int) -> list[float]:
    some = records.specimens[:size]
    part = replace(records, specimens=some, sets={"": {s: records.sets[""][s] for s in some}})
    times = []
    for work in (
        lambda: audit(part, MAIN_SET, open_scans=False),
        lambda: audit(part, MAIN_SET),
        lambda: write_report(part, records.study.labels / "report.html", ReportOptions()),
    ):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return times


PARTS: dict[str, Callable[[int], None]] = {
    "templates": templates,
    "points": own_points,
    "habit": habit,
    "audit": planted,
    "listing": listing,
}


def main() -> None:
    parts = {name: partial(part, UNSEEN_SEED) for name, part in PARTS.items()}
    run_parts(parts, sys.argv[1:] or parts)


if __name__ == "__main__":
    main()
