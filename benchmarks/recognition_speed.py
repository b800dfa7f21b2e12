"""How fast a scan is registered, beside Open3D, and how fast a large gallery is searched."""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import print_table
from benchmarks.peer_environments import peer_python
from benchmarks.recognition_protocol import Population
from facegui.core.arrays import Array
from facegui.geometry.icp import icp
from facegui.geometry.nearest import NearestPoints
from facegui.geometry.procrustes import Similarity
from facegui.geometry.surface_distance import signed_distances
from facegui.recognition.average_face import load_average
from facegui.recognition.faces import CELL_MM, LocatedFace
from facegui.recognition.matching import Matcher, Measure
from facegui.recognition.registration import REACH_MM, coarse_frame, register

_OPEN3D = ["open3d-cpu==0.20.0" if sys.platform == "linux" else "open3d==0.20.0"]
_SCANS, _GALLERY, _JUDGED_EVERY = 12, 10_000, 5
_EQUAL = 1.01


def speed() -> None:
    faces = [sitting.automatic for sitting in islice(Population("ict").probes(), _SCANS)]
    with threadpool_limits(1):
        _beside_open3d(faces)
        _large_gallery(faces)


def _processor_seconds(work: Callable[[], object]) -> float:
    """The median of five runs, after one to warm up."""
    clock = []
    for _ in range(7):
        clock.append(time.process_time())
        work()
    return float(np.median(np.diff(clock)[1:]))


def _beside_open3d(faces: list[LocatedFace]) -> None:
    average = load_average()
    starts = [coarse_frame(f, average, "landmarks").inverse().then(f.to_upright) for f in faces]

    def ours(face: LocatedFace, start: Similarity) -> Similarity:
        points, normals, target = (
            average.vertices,
            average.normals,
            NearestPoints(face.cells.points),
        )
        return icp(points, normals, target, start, reach=REACH_MM, spacing=CELL_MM)[-1].transform

    def residual(face: LocatedFace, moved: Array) -> float:
        """Exact distances to the mesh, which neither program minimises as such."""
        gaps = signed_distances(moved[::_JUDGED_EVERY], *face.front, reach=REACH_MM, detail=CELL_MM)
        return float(np.sqrt(np.nanmean(gaps**2)))

    with tempfile.TemporaryDirectory() as scratch:
        for index, (face, start) in enumerate(zip(faces, starts, strict=True)):
            target, normals = face.cells.points.astype(float), face.cells.normals.astype(float)
            problem = {"source": start(average.vertices), "target": target, "normals": normals}
            np.savez(Path(scratch, f"{index}.npz"), reach=REACH_MM, **problem)
        answers, script = Path(scratch, "answers.json"), Path(__file__).with_name("open3d_icp.py")
        subprocess.run([peer_python("open3d", _OPEN3D), "-I", script, scratch, answers], check=True)
        theirs: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
        for name, most, index, seconds, matrix in json.loads(answers.read_text()):
            fit = np.array(matrix)
            moved = starts[index](average.vertices) @ fit[:3, :3].T + fit[:3, 3]
            theirs[name, most].append((1000 * seconds, residual(faces[index], moved)))

    pairs = list(zip(faces, starts, strict=True))
    our_ms = 1000 * float(np.mean([_processor_seconds(partial(ours, *pair)) for pair in pairs]))
    ours_left = float(np.mean([residual(f, ours(f, at)(average.vertices)) for f, at in pairs]))
    at_start = float(np.mean([residual(f, at(average.vertices)) for f, at in pairs]))
    rows = [
        ["the start", "", f"{at_start:.3f}", "", ""],
        ["facegui", our_ms, f"{ours_left:.3f}", "", ""],
    ]
    for (name, most), runs in theirs.items():
        ms, left = np.mean(runs, axis=0).tolist()
        is_equal = "yes" if left <= _EQUAL * ours_left else "no"
        rows.append(
            [f"Open3D, {name}, {most} steps at most", ms, f"{left:.3f}", is_equal, ms / our_ms]
        )
    header = ["ICP", "ms", "Residual, mm", "Within 1% of ours", "Times our time"]
    print_table(f"ICP on one core, mean of {len(faces)} simulated scans", header, rows)


def _large_gallery(faces: list[LocatedFace]) -> None:
    """The gallery holds blends of registered faces, each with one's holes and its own noise."""
    average, random = load_average(), np.random.default_rng(0)
    people = Population("ict", 100).gallery()
    reliefs = np.array([register(each.true, average).relief for each in people])
    filled = np.array([average.filled(relief) for relief in reliefs])
    mean = filled.mean(axis=0)
    blends = random.standard_normal((_GALLERY, len(filled)), np.float32) / len(filled) ** 0.5
    gallery = mean + blends @ (filled - mean)
    gallery += 0.1 * random.standard_normal(gallery.shape, np.float32)
    gallery[np.isnan(reliefs)[random.integers(len(reliefs), size=_GALLERY)]] = np.nan
    matcher, probe = Matcher(gallery, average), register(faces[0], average).relief

    def rank(measure: Measure) -> Array:
        return np.argsort(matcher.distances(probe, measure))

    rows = [[each, 1000 * _processor_seconds(partial(rank, each))] for each in get_args(Measure)]
    face = faces[0]
    whole = _processor_seconds(
        lambda: register(LocatedFace(face.scan, face.surface, face.landmarks, 1), average).relief_mm
    )
    rows.append(["before these: cropping, ICP and resampling the probe", 1000 * whole])
    vertices, eigenfaces = matcher.dimensions
    title = f"One probe against {_GALLERY:,} faces ({vertices} vertices, {eigenfaces} eigenfaces)"
    print_table(title, ["Measure", "ms"], rows)
