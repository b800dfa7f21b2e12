import numpy as np
import pytest

from facegui.learning.lda import fit_discriminants
from facegui.learning.pca import principal_components


def test_components_come_greatest_first_and_flat_ones_are_left_out():
    samples = np.random.default_rng(0).normal(7, [1, 0, 5], (4000, 3))
    mean, axes, deviations = principal_components(samples, 3)
    assert mean == pytest.approx([7, 7, 7], abs=0.3)
    assert abs(axes) == pytest.approx(np.eye(3)[[2, 0]], abs=0.02)
    assert deviations == pytest.approx([5, 1], rel=0.05)


def test_the_ratio_is_that_of_the_true_distributions():
    random = np.random.default_rng(0)
    own, others = (random.normal([x, 0], [1, 10], (20_000, 2)) for x in (2, 0))
    ratios = fit_discriminants([own], others, 2).log_ratios(np.array([[1, 9], [2, -9], [0, 0]]))
    assert ratios[:, 0] == pytest.approx(np.array([0, 2, -2]) / np.log(10), abs=0.06)
