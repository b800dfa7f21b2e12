"""Simulated raters, for the benchmarks of a study."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data import HEAD_MODELS
from facegui.core.arrays import Array
from facegui.core.landmarks import How, Labels, Landmark, Status, as_point
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.core.units import Unit
from facegui.formats.landmark_json import encode_labels, labels_path
from facegui.formats.ply import encode_ply
from facegui.formats.scans import read_scan
from facegui.geometry.proximity import closest_points
from facegui.simulation.conditions import Conditions
from facegui.simulation.studies import Simulator

_REACH_MM = 30.0


def simulator(seed: int) -> Simulator:
    return Simulator(HEAD_MODELS, seed, conditions=Conditions(colour=False))


def slid(scan: Scan, points: Mapping[str, Array], moves: Mapping[str, Array]) -> dict[str, Array]:
    """Each point that has a move, moved and put back on the surface, as a click would be."""
    wanted = np.array([points[name] + move for name, move in moves.items()]).reshape(-1, 3)
    vertices = np.ascontiguousarray(scan.vertices, float)
    closest = closest_points(vertices, scan.triangles.astype(np.int32), wanted, _REACH_MM)[0]
    return dict(zip(moves, np.where(np.isnan(closest), wanted, closest), strict=True))


def write_labelled(path: Path, scan: Scan, template: Template, points: Mapping[str, Array]) -> None:
    path.write_bytes(encode_ply(scan.vertices, scan.triangles, "simulated, in mm"))
    placed = [Landmark(n, as_point(at), Status.PLACED, how=How.MANUAL) for n, at in points.items()]
    labels = Labels.blank(template, read_scan(path)).with_landmarks(placed)
    labels_path(path).write_bytes(encode_labels(replace(labels, unit=Unit(1.0, "file"))))
