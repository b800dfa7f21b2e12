from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.geometry.procrustes import turn
from facegui.learning.bilbo import Bilbo
from facegui.learning.gollum import Gollum, mirrored, pooled_places, search

EYES = [[-46, 36, -18], [-18, 35, -13], [18, 35, -13], [46, 36, -18]]
FACE = np.array([*EYES, [0, 4, 24], [-26, -32, -3], [26, -32, -3]], float)
SHAPES = FACE + np.random.default_rng(0).normal(0, 1.5, (200, 7, 3))
ANGLES = st.floats(-180, 180)


@cache
def learned(dimensions, size=3, refines=True):
    return Gollum.fit(SHAPES[..., :dimensions], size, refines=refines)


@given(
    st.sampled_from([(3, 3), (2, 3), (2, 2)]),
    st.booleans(),
    st.tuples(ANGLES, ANGLES, ANGLES),
    st.floats(1e-3, 1e3),
    st.sets(st.integers(0, 6), max_size=2),
)
def test_planted_errors_are_put_right_in_any_pose(kind, refines, angles, scale, wrong):
    dimensions, size = kind
    rotation = turn(*angles) if dimensions == 3 else turn(roll=angles[0])[:2, :2]
    planted = FACE.copy()
    planted[sorted(wrong)] += np.array([[70, 55, 20], [-60, 80, -30]])[: len(wrong)]
    truth, shape = (scale * (each[:, :dimensions] @ rotation.T + 9) for each in (FACE, planted))
    verdicts = learned(dimensions, size, refines).verdicts(shape)
    verdict, _ = search(verdicts, 1, best=True)
    assert set(np.flatnonzero(~verdict.inliers)) == wrong
    for places in (verdict.expected, pooled_places(verdicts, verdict.inliers)):
        assert abs(places - truth).max() < 3 * scale


def test_the_ellipse_is_where_acceptance_ends():
    gollum = learned(2, refines=False)
    first = gollum.verdicts(FACE[:, :2])[0]
    free = next(i for i in range(7) if i not in first.support)
    for share, is_accepted in ((0.98, True), (1.02, False)):
        shape = FACE[:, :2].copy()
        shape[free] = first.expected[free] + share * first.half_axes[free, 1]
        assert gollum.verdicts(shape)[0].inliers[free] == is_accepted


def test_refining_the_rotation_tightens_the_gaussians():
    plain, refined = (np.linalg.det(learned(3, 3, r).covariances) for r in (False, True))
    assert refined.mean() < plain.mean()


def test_a_sound_shape_takes_one_set_and_a_jumble_fits_none():
    assert search(learned(3).verdicts(FACE), 1, best=False)[1] == 1
    jumble = np.random.default_rng(1).normal(size=(7, 3))
    assert search(learned(3).verdicts(jumble), 2, best=True) == (None, 35)
    assert search(learned(3).verdicts(np.zeros((7, 3))), 0, best=True)[0] is None


def test_symmetry_needs_a_midline():
    shape, partners, guess = FACE[:, :2], np.array([3, 2, 1, 0, 4, 6, 5]), FACE[:, :2] + 5
    assert mirrored(shape, np.arange(7) != 5, partners, guess)[5] == pytest.approx(shape[5])
    assert (mirrored(shape, np.isin(range(7), [0, 1, 2, 3, 6]), partners, guess) == guess).all()


def test_bilbo_pulls_in_an_outlier_and_leaves_a_sound_shape():
    bilbo, shape = Bilbo.fit(SHAPES[..., :2]), FACE[:, :2].copy()
    assert (bilbo.correct(shape) == shape).all()
    shape[2] += 40
    assert abs(bilbo.correct(shape) - FACE[:, :2]).max() < 40 / 2
