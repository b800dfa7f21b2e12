"""The scans that benchmarks run on, and how results are printed."""

import csv
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.formats.scans import SCAN_SUFFIXES, read_scan
from facegui.geometry.procrustes import Similarity
from facegui.simulation.conditions import KINDS
from facegui.simulation.studies import Simulator

DATA = Path(os.environ.get("FACEGUI_DATA") or Path(__file__).parents[2] / "shared" / "data")
HEAD_MODELS = DATA / "head-models"
# Shipped models are trained and tuned on seeds below this one.
UNSEEN_SEED = 1000
_ADULT_EYE_SPAN_MM = 92.0


@dataclass(frozen=True, eq=False)
class RealScan:
    name: str
    scan: Scan
    labels: dict[str, Array]
    is_reference: bool  # labelled by the scan's own source; the others are model-labelled
    mm_per_unit: float

    def errors(self, positions: dict[str, Array]) -> dict[str, float]:
        found = (name for name in self.labels if name in positions)
        return {
            name: float(np.linalg.norm(positions[name] - self.labels[name])) * self.mm_per_unit
            for name in found
        }


def real_scans() -> list[RealScan]:
    scans = []
    for folder in sorted((DATA / "scans").iterdir()):
        table = next(folder.glob("r*.csv"))
        rows = csv.DictReader(table.read_text().splitlines())
        labels = {row["name"]: np.array([float(row[axis]) for axis in "xyz"]) for row in rows}
        adult = _ADULT_EYE_SPAN_MM / float(np.linalg.norm(labels["ex_r"] - labels["ex_l"]))
        mm_per_unit = next((mm for mm in (1.0, 1000.0) if 0.7 < mm / adult < 1.4), adult)
        scan = read_scan(next(path for path in folder.iterdir() if path.suffix in SCAN_SUFFIXES))
        scans.append(RealScan(folder.name, scan, labels, table.stem == "reference", mm_per_unit))
    return scans


def unseen(kind: str, **conditions: Any) -> Simulator:
    """Each kind has people of its own. Scans have no colour unless it is asked for."""
    wanted = replace(KINDS[kind], **{"colour": False} | conditions)
    return Simulator(HEAD_MODELS, UNSEEN_SEED + list(KINDS).index(kind), conditions=wanted)


def head_of(triangles: int) -> Scan:
    """An unseen adult, scanned at the pitch that gives about so many triangles."""

    def at(pitch: float) -> Scan:
        fixed = {"model": "ict", "scanner": "fused", "triangle_mm": 0}
        return unseen("plain", pitch_mm=pitch, **fixed).scan(0)[0]

    return at(1.5 * np.sqrt(len(at(1.5).triangles) / triangles))


def subdivided(scan: Scan, triangles: int) -> tuple[Array, Array]:
    """The same surface as about so many triangles."""
    mesh = trimesh.Trimesh(scan.vertices, scan.triangles)
    while 4 * len(mesh.faces) <= triangles:
        mesh = mesh.subdivide()
    mesh = mesh.subdivide(np.arange((triangles - len(mesh.faces)) // 3))
    return np.asarray(mesh.vertices), np.asarray(mesh.faces)


def tumbled(
    scan: Scan, random: np.random.Generator, scale: float | None = None
) -> tuple[Scan, Similarity]:
    """In a random pose, and by default at a random scale from a thousandth to ten times."""
    scale = scale or 10 ** random.uniform(-3, 1)
    rotation = Rotation.from_quat(random.normal(size=4)).as_matrix()
    move = Similarity(rotation, scale, scale * random.normal(0, 200, 3))
    return Scan(move(scan.vertices), scan.triangles), move


def seconds(
    work: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The median, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = clock()
        work()
        times.append(clock() - started)
    return float(np.median(times[1:]))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def run_parts(parts: Mapping[str, Callable[[], None]], names: Collection[str]) -> None:
    if unknown := [name for name in names if name not in parts]:
        print(f"{unknown[0]} is not one of: {', '.join(parts)}", file=sys.stderr)
        raise SystemExit(2)
    for name in names:
        parts[name]()
