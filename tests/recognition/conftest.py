"""People made by bending the shipped average face, so that their true shapes are known."""

import hashlib

import numpy as np
import pytest

from facegui.core.landmarks import Labels, Landmark, Status, as_point
from facegui.core.scan import Scan
from facegui.core.units import Unit
from facegui.formats.landmark_json import encode_labels, labels_path
from facegui.formats.ply import encode_ply
from facegui.formats.templates import load_template
from facegui.geometry.procrustes import turn
from facegui.geometry.surface import Surface
from facegui.recognition.average_face import load_average
from facegui.recognition.faces import LocatedFace


class People:
    def face(self, who, visit=0, mm_per_unit=1.0, widen=1.0, tilt=170):
        """Person 0 is the average itself. Each visit has its own pose."""
        average, random = load_average(), np.random.default_rng(who)
        points = np.r_[average.landmarks, average.vertices]
        waves = np.sin(points @ random.normal(0, 0.04, (3, 6)) + random.uniform(0, 6, 6))
        points = (points + bool(who) * waves @ random.normal(0, 0.9, (6, 3))) * [widen, 1, 1]
        today = np.random.default_rng([who, visit])
        points = points @ turn(*today.uniform(-tilt, tilt, 3)).T + today.normal(0, 100, 3)
        landmarks, vertices = np.split(points / (mm_per_unit or 0.3), [len(average.landmarks)])
        scan = Scan(vertices, average.triangles)
        return LocatedFace(scan, Surface.of(scan), landmarks, mm_per_unit)

    def write(self, path, *who, labelled=True, **how):
        face, template = self.face(*who, **how), load_template()
        content = encode_ply(face.scan.vertices, face.scan.triangles, "a test")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if labelled:
            points = zip(template.names, map(as_point, face.landmarks), strict=True)
            placed = tuple(Landmark(name, point, Status.PLACED) for name, point in points)
            unit = Unit(face.mm_per_unit, "user") if face.mm_per_unit else Unit()
            labels = Labels(template, placed, path.name, hashlib.sha256(content).hexdigest(), unit)
            labels_path(path).write_bytes(encode_labels(labels))
        return path


@pytest.fixture(scope="session")
def people():
    return People()


@pytest.fixture
def gallery_folder(people, tmp_path):
    for who, mm_per_unit in enumerate((1.0, 1000.0, 10.0, 1.0), 1):
        people.write(tmp_path / "gallery" / f"p{who}.ply", who, mm_per_unit=mm_per_unit)
    return tmp_path / "gallery"
