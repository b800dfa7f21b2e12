from typing import get_args

import numpy as np
import pytest

from facegui.core.errors import FaceguiError
from facegui.recognition.average_face import load_average
from facegui.recognition.matching import (
    Fragment,
    Matcher,
    Measure,
    fragment_vertices,
    point_set_differences,
    trimmed_differences,
)
from facegui.recognition.rates import equal_error_rate, rates_of
from facegui.recognition.registration import register


def test_differences_use_only_what_both_faces_have():
    random = np.random.default_rng(0)
    values = random.normal(size=(71, 500)).astype(np.float32)
    values[random.random(values.shape) < 0.3] = np.nan
    faces, probe = values[1:], values[0]
    faces[-1, 20:] = np.nan
    gaps = [np.sort(row[np.isfinite(row)]) for row in abs(faces[:-1] - probe)]
    plain = [np.sqrt((row**2).mean()) for row in gaps]
    trimmed = [row[: len(row) - int(0.02 * len(row))].mean() for row in gaps]
    assert point_set_differences(faces, probe) == pytest.approx([*plain, np.inf], rel=1e-5)
    assert trimmed_differences(faces, probe) == pytest.approx([*trimmed, np.inf], rel=1e-5)


def test_every_measure_and_fragment_finds_the_same_person(people):
    average = load_average()
    reliefs = np.array([register(people.face(who), average).relief for who in range(1, 7)])
    probe = register(people.face(4, 1), average).relief
    for fragment in get_args(Fragment):
        for measure in get_args(Measure):
            assert Matcher(reliefs, average, fragment).distances(probe, measure).argmin() == 3
    with pytest.raises(FaceguiError, match="three different"):
        Matcher(reliefs[:1], average).distances(probe, "eigenfaces")


def test_the_left_eye_is_the_subjects_own():
    average = load_average()
    assert (average.vertices[fragment_vertices(average, "left-eye"), 0] > 0).all()


def test_rates_count_subjects_ties_and_failures():
    distances = np.array(
        [[1, 9, 5, 6], [2, 2.5, 3, 4], [7, 7, 7, 8], [np.inf] * 4, [4, 4, 4, 4], [1, 1, 1, np.nan]]
    )
    rates = rates_of(distances, ["a", "b", "a", "c", "stranger", "c"], ["a", "a", "b", "c"])
    assert rates.probes == 4
    assert rates.cumulative.tolist() == [0.25, 0.75, 0.75]


def test_the_equal_error_rate():
    random = np.random.default_rng(0)
    overlapping = equal_error_rate(random.normal(0, 1, 20_000), random.normal(2, 1, 20_000))
    assert overlapping == pytest.approx(0.1587, abs=0.005)
    assert equal_error_rate(np.array([1, 2]), np.array([3, np.inf])) == 0
    assert equal_error_rate(np.ones(2), np.ones(3)) == 0.5
