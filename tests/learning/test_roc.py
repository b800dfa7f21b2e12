import numpy as np
import pytest
from scipy.stats import norm

from facegui.learning.roc import roc, separation


def test_rates_are_those_of_two_normal_distributions():
    random, distances = np.random.default_rng(0), np.arange(500.0)
    scores = random.normal(size=(600, 500))
    scores[:, 0] += 2
    separations = [separation(each, distances) for each in scores]
    at_nearest = roc(separations).false_positives_at(0.9)
    assert at_nearest == pytest.approx(norm.sf(2 + norm.ppf(0.1)), abs=0.04)
    assert roc(separations, 10.0).false_positives_at(0.9) < at_nearest / 1.5


def test_a_landmark_that_was_not_examined_is_found_last():
    distances = np.arange(50.0)
    missed = separation(np.where(distances < 20, np.nan, distances), distances)
    curve = roc([missed, separation(-distances + 100, distances)])
    assert curve.order.tolist() == [1, 0]
    assert curve.false_positives == pytest.approx([0, 1])
