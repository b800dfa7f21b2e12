from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.geometry.procrustes import centroid_size, turn
from facegui.learning.shape_model import ShapeFit, ShapeModel, fit_shapes

RANDOM = np.random.default_rng(0)
MEAN = RANDOM.normal(0, 30, (10, 3))
MOVES = np.array([0.08 * MEAN, RANDOM.normal(0, 1.5, (10, 3)), RANDOM.normal(0, 0.8, (10, 3))])


def posed(count):
    shapes = MEAN + np.tensordot(RANDOM.normal(size=(count, 3)).clip(-2, 2), MOVES, 1)
    shapes += RANDOM.normal(0, 0.05, shapes.shape)
    return np.array(
        [s @ turn(*RANDOM.uniform(-180, 180, 3)) + RANDOM.normal(0, 99, 3) for s in shapes]
    )


MODEL, UNSEEN = ShapeModel.of(posed(300), MEAN), posed(20)


def errors(how, targets=UNSEEN):
    return np.linalg.norm(fit_shapes(MODEL, targets, how).points - UNSEEN, axis=2)


def test_pose_is_removed_and_size_is_kept():
    assert MODEL.deviations[3] < 0.05 * MODEL.deviations[2]
    sizes = [centroid_size(each) for each in MODEL.shapes(np.eye(24)[:1] * [[-15], [15]])]
    assert max(sizes) / min(sizes) > 1.15


def test_missing_landmarks_do_not_spoil_the_model():
    shapes = posed(300)
    shapes[:30, 4] = np.nan
    assert ShapeModel.of(shapes, MEAN).mean == pytest.approx(MODEL.mean, abs=1)


def test_freer_fits_come_closer():
    order = ("rigid", "1 parameter", "2 parameters", "3 parameters", "iterative search")
    means = [errors(how).mean() for how in (*order, "least squares")]
    assert means == sorted(means, reverse=True) and means[-1] < 0.02
    assert errors("scaled").mean() < means[0]
    assert errors("bounded least squares").mean() < 0.05


def test_the_search_predicts_a_missing_landmark():
    given = UNSEEN.copy()
    given[:, 0] = np.nan
    assert errors("iterative search", given)[:, 0].mean() < errors("rigid", given)[:, 0].mean() / 3


@pytest.mark.parametrize("how", [how for how in get_args(ShapeFit) if how != "least squares"])
def test_parameters_stay_within_three_deviations(how):
    parameters = fit_shapes(MODEL, 3 * UNSEEN[:1], how).parameters
    assert (abs(parameters) <= 3.001 * MODEL.deviations).all()


@given(st.floats(-180, 180), st.floats(-180, 180), st.floats(-500, 500))
def test_a_fit_follows_the_pose_of_its_target(yaw, pitch, shift):
    plain = fit_shapes(MODEL, UNSEEN[:2], "iterative search").points
    moved = fit_shapes(MODEL, UNSEEN[:2] @ turn(yaw, pitch) + shift, "iterative search").points
    assert moved == pytest.approx(plain @ turn(yaw, pitch) + shift, abs=1e-6)
