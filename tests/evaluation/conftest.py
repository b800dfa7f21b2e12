from dataclasses import replace

import numpy as np
import pytest

from facegui.core.landmarks import Labels, Landmark, Status, as_point
from facegui.core.units import Unit
from facegui.formats.landmark_json import encode_labels, labels_path
from facegui.formats.ply import encode_ply
from facegui.formats.scans import read_scan
from facegui.formats.templates import load_template
from facegui.geometry.range_image import Grid, mesh_of
from facegui.study.study import Study


@pytest.fixture
def truth():
    """Landmarks on vertices of a flat sheet that is in cm."""
    places = [(x, y, 20.0) for x in (1.0, 4.0, 7.0, 9.0) for y in (1.0, 3.0, 6.0, 9.0)]
    return dict(zip(load_template().names, np.array(places), strict=False))


@pytest.fixture
def study(tmp_path, truth):
    """Four sheets of two subjects. The comment in each file makes its bytes its own."""
    points, triangles = mesh_of(np.full((41, 41), 20.0), Grid(0, 0, 0.25, 41, 41), 1)
    (tmp_path / "study").mkdir()
    for index in range(4):
        path = tmp_path / "study" / f"s{index}.ply"
        path.write_bytes(encode_ply(points, triangles, f"sheet {index}"))
        marks = [Landmark(name, as_point(at), Status.PLACED) for name, at in truth.items()]
        labels = Labels.blank(load_template(), read_scan(path)).with_landmarks(marks)
        groups = {"subject": f"p{index // 2}", "expression": "=smile" if index else "neutral"}
        labels = replace(labels, unit=Unit(10.0, "file"), extras={"simulated": groups})
        labels_path(path).write_bytes(encode_labels(labels))
    return Study.open(tmp_path / "study")
