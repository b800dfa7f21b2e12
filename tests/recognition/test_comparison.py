from dataclasses import replace

import numpy as np
import pytest

from facegui.geometry.surface import Surface
from facegui.recognition.average_face import load_average
from facegui.recognition.comparison import compare, compare_with_mirror, morph

CHEEK = np.array([38.0, -5.0])


def from_cheek(side=1):
    return np.linalg.norm(load_average().vertices[:, :2] - CHEEK * [side, 1], axis=1)


def remade(face, **changes):
    scan = replace(face.scan, **changes)
    return replace(face, scan=scan, surface=Surface.of(scan))


def swollen(face):
    """By 3 mm, on the subject's left cheek."""
    outwards = load_average().normals @ face.to_upright.rotation
    swelling = 3 * np.exp(-((from_cheek() / 12) ** 2)) / face.mm_per_unit
    return remade(face, vertices=face.scan.vertices + swelling[:, None] * outwards)


def test_a_swelling_is_measured_in_mm_across_units_and_windings(people):
    before = people.face(0, 1, 1000.0)
    before = replace(
        before, surface=replace(before.surface, triangles=before.surface.triangles[:, ::-1].copy())
    )
    after = swollen(people.face(0, 2, 10.0))
    comparison = compare(before, after)
    peak = from_cheek().argmin()
    assert comparison.in_mm
    assert comparison.second.distances[peak] == pytest.approx(3, abs=0.3)
    assert comparison.first.distances[peak] == pytest.approx(-3, abs=0.3)
    assert np.nanmedian(abs(comparison.second.distances)) < 0.15
    assert abs(comparison.first.scan.vertices - load_average().vertices).max() < 1.5
    last = comparison.steps[-1].transform(after.scan.vertices)
    assert last == pytest.approx(comparison.second.scan.vertices)


def test_icp_steps_mend_poor_landmarks(people):
    second = people.face(1, 1)
    steps = compare(people.face(1), replace(second, landmarks=second.landmarks + 3)).steps
    assert steps[0].residual > 1 > 0.15 > steps[-1].residual


def test_there_is_no_distance_where_the_other_has_no_surface(people):
    face, across = people.face(0, 1), load_average().vertices[:, 0]
    half = remade(face, triangles=face.scan.triangles[across[face.scan.triangles[:, 0]] < 15])
    distances = compare(people.face(0), half).first.distances
    assert np.isnan(distances[across > 25]).all()
    assert np.isfinite(distances[across < 10]).mean() > 0.99


def test_an_unknown_scale_is_fitted_and_never_called_mm(people):
    comparison = compare(people.face(1), people.face(1, 1, None))
    assert not comparison.in_mm
    assert "unknown" in comparison.note
    assert np.nanmedian(abs(comparison.first.distances)) < 0.1


def test_the_mirror_shows_which_side_stands_out(people):
    distances = compare_with_mirror(swollen(people.face(0))).first.distances
    assert distances[from_cheek().argmin()] == pytest.approx(3, abs=0.5)
    assert distances[from_cheek(-1).argmin()] == pytest.approx(-3, abs=0.5)


def test_a_morph_runs_from_one_face_to_the_other(people):
    blend = morph(load_average().face, people.face(0, mm_per_unit=10.0, widen=1.2))
    widths = [np.ptp(blend.at(share).vertices[:, 0]) for share in (0, 0.5, 1)]
    assert np.divide(widths, widths[0]) == pytest.approx([1, 1.1, 1.2], abs=0.02)
