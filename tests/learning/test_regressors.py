import numpy as np
import pytest
from scipy.spatial.distance import pdist

from facegui.geometry.procrustes import turn
from facegui.learning.pca import principal_components
from facegui.learning.perceptron import Perceptron, fit_classifier, fit_regressor
from facegui.learning.ridge import fit_ridge
from facegui.learning.shapes import align_shapes, mean_shape, spread_out


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_ridge_learns_a_line_and_does_not_flatter_noise(random):
    features = random.normal(5, 1, (400, 40)).astype(np.float32)
    targets = np.c_[features[:, 0] * 3 + 7, random.normal(size=400)]
    model, unseen = fit_ridge(features.copy(), targets, np.arange(400) % 4)
    own, honest = (((each - targets) ** 2).mean(axis=0) for each in (model(features), unseen))
    assert own[0] < 0.01 and own[1] < targets[:, 1].var() < honest[1]


def test_a_classifier_learns_and_survives_its_model_file(random):
    classes = np.arange(3000) % 3
    features = (100 + 4 * np.eye(3)[classes] + random.normal(size=(3000, 3))).astype(np.float32)
    network = fit_classifier(features, classes, (32,), 25)
    stored = Perceptron.from_arrays(network.arrays("n"), "n").probabilities(features)
    assert np.mean(stored.argmax(axis=1) == classes) > 0.95
    assert stored.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_regressor_learns_what_no_line_can(random):
    features = random.normal(size=(8000, 2)).astype(np.float32)
    assert (
        abs(fit_regressor(features, abs(features), (64,), 20)(features) - abs(features)).mean()
        < 0.15
    )


def test_principal_components_leave_out_what_does_not_vary(random):
    _, axes, spreads = principal_components(random.normal(size=(3000, 3)) * [1, 0, 5], 3)
    assert abs(axes).argmax(axis=1).tolist() == [2, 0]
    assert spreads == pytest.approx([5, 1], rel=0.05)


def test_shapes_with_missing_points_align_to_their_mean(random):
    shape = random.normal(size=(6, 3))
    shapes = np.array([k * shape @ turn(40 * k, 25 * k).T + k for k in range(1, 7)])
    shapes[range(6), range(6)] = np.nan
    assert mean_shape(shapes, shape) == pytest.approx(shape)
    aligned = align_shapes(shapes, shape)
    assert np.isnan(aligned).sum() == 18 and np.nanmax(abs(aligned - shape)) < 1e-9


def test_spread_out_points_are_far_apart(random):
    points = random.random((500, 3))
    assert pdist(points[spread_out(points, 6)]).min() > 0.6
