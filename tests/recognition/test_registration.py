from dataclasses import replace

import numpy as np
import pytest

from facegui.core.errors import FileError, MalformedError
from facegui.core.landmarks import Status
from facegui.formats.landmark_json import labels_path, read_labels
from facegui.formats.scans import read_scan
from facegui.geometry.surface import Surface
from facegui.geometry.surface_distance import signed_distances
from facegui.methods.auto.model import load_model
from facegui.recognition.average_face import load_average
from facegui.recognition.averaging import Member, build_average, cluster_shapes
from facegui.recognition.faces import SALAHS_SEVEN, locate_face, rows_of
from facegui.recognition.folders import open_face
from facegui.recognition.registration import correspond, register


def test_the_shipped_average_is_in_the_detectors_frame():
    average = load_average()
    assert 6000 < len(average.vertices) < 8000
    assert abs(average.landmarks - load_model().mean).max() < 3
    assert np.nanmax(abs(average.depth - average.depth[:, ::-1])) < 0.5
    assert average.size == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("start", ["landmarks", "nose", "nose-heuristic"])
def test_icp_from_each_start_finds_the_pose(people, start):
    face = people.face(0, mm_per_unit=1000.0, tilt=10)
    registration = register(face, load_average(), start=start)
    assert abs(registration.pose(face.scan.vertices) - load_average().vertices).max() < 0.6
    assert registration.size == pytest.approx(1, abs=0.02)


def test_a_start_that_misses_the_face_is_an_error(people):
    with pytest.raises(MalformedError):
        register(people.face(1), load_average(), start="nose-heuristic")


@pytest.mark.parametrize("method", ["icp", "tps"])
def test_relief_depends_on_neither_pose_nor_unit(people, method):
    faces = people.face(1), people.face(1, 1, 25.4), people.face(2)
    first, again, other = (register(face, load_average(), method).relief for face in faces)
    assert np.nanmean(abs(first - again)) < 0.05
    assert np.nanmean(abs(first - other)) > 0.5


def test_the_spline_takes_seven_landmarks_to_the_averages(people):
    face, seven = people.face(3), rows_of(*SALAHS_SEVEN)
    registration = register(face, load_average(), "tps")
    warped = registration.warp(registration.frame(face.landmarks))
    assert warped[seven] == pytest.approx(load_average().landmarks[seven], abs=1e-6)
    assert registration.relief_mm is None


def test_dense_vertices_lie_on_the_scan_where_they_belong(people):
    face = people.face(2, mm_per_unit=10.0, widen=1.1)
    registration = correspond(face, load_average())
    points, is_filled = registration.dense()
    posed = registration.pose(face.scan.vertices)
    gaps = signed_distances(points[~is_filled], posed, face.scan.triangles, reach=5, detail=1.5)
    assert np.nanmax(abs(gaps)) < 0.1
    assert np.median(np.linalg.norm(points - posed, axis=1)) < 2


def test_too_little_of_a_face_is_refused(people):
    face = people.face(0)
    is_nose = (abs(load_average().vertices[face.scan.triangles, :2]) < 20).all(axis=(1, 2))
    scan = replace(face.scan, triangles=face.scan.triangles[is_nose])
    with pytest.raises(MalformedError, match="too little"):
        _ = register(replace(face, surface=Surface.of(scan)), load_average()).relief


def test_only_checked_landmarks_are_taken_from_a_file(people, tmp_path):
    path = people.write(tmp_path / "a.ply", 1)
    scan, labels = read_scan(path), read_labels(labels_path(path))
    wild = replace(labels["pg"], status=Status.PROPOSED, position=(0.0, 0.0, 0.0))
    face = locate_face(scan, labels.with_landmarks([wild]))
    assert "pg" not in face.checked
    assert tuple(face.landmarks[rows_of("prn")[0]]) == labels["prn"].position
    assert np.linalg.norm(face.landmarks[rows_of("pg")[0]] - labels["pg"].position) < 8
    assert open_face(path, use_checked=False).checked == ()


def test_labels_of_another_version_of_the_scan_are_refused(people, tmp_path):
    path = people.write(people.write(tmp_path / "a.ply", 1), 2, labelled=False)
    with pytest.raises(FileError, match="changed since it was labelled"):
        open_face(path)


def test_an_average_lies_between_its_faces_and_survives_a_file(people, tmp_path):
    members = [Member.of(people.face(0, widen=widen)) for widen in (0.9, 1.1)]
    build_average(members).save(tmp_path / "average.npz")
    average = load_average(tmp_path / "average.npz")
    assert average.count == 2
    assert abs(average.landmarks - load_average().landmarks).max() < 0.5
    assert np.nanmean(abs(register(people.face(0), average).relief)) < 0.2


def test_irfanoglus_average_is_trimmed_where_faces_differ(people):
    face = people.face(0, tilt=0)
    vertices = face.scan.vertices.copy()
    vertices[load_average().vertices[:, 1] > 60, 2] -= 14
    other = replace(face, surface=Surface.of(replace(face.scan, vertices=vertices)))
    average = build_average([Member.of(face), Member.of(other)], "irfanoglu")
    assert np.percentile(average.vertices[:, 1], 99) < 62


def test_clusters_follow_shape_and_not_pose_or_size(people):
    widths = [0.8, 1.25, 0.8, 1.25, 0.8]
    faces = [people.face(who, mm_per_unit=who, widen=w) for who, w in enumerate(widths, 1)]
    assert cluster_shapes(np.array([f.landmarks for f in faces]), 2).tolist() == [0, 1, 0, 1, 0]
    assert sorted(cluster_shapes(np.array([faces[0].landmarks] * 3), 3)) == [0, 1, 2]
