"""Ridge regression that also says what it would predict for samples that it had not seen."""

import numpy as np

from facegui.core.arrays import Array
from facegui.learning.perceptron import Perceptron

_PENALTIES = (0.03, 0.15, 0.75, 4.0)  # times the mean variance of a feature, times the samples


def fit_ridge(features: Array, targets: Array, folds: Array) -> tuple[Perceptron, Array]:
    """The model at the best penalty, and each sample's prediction from the other folds.

    A cascade must train each stage on such predictions: its own are too good.
    `features` is centred in place, as it can take gigabytes.
    """
    from scipy.linalg import cho_factor, cho_solve

    centre, mean = features.mean(axis=0, dtype=np.float64).astype(np.float32), targets.mean(axis=0)
    features -= centre
    targets = (targets - mean).astype(np.float32)
    members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    grams, moments = [], []
    for rows in members:
        part = features[rows]
        grams.append(part.T @ part)
        moments.append(part.T @ targets[rows])
    gram, moment = np.sum(grams, axis=0), np.sum(moments, axis=0)
    unit = np.trace(gram) / len(gram) + 1e-6

    def solve(gram: Array, moment: Array, penalty: float) -> Array:
        damped = gram.copy()
        damped.flat[:: len(gram) + 1] += penalty * unit
        return cho_solve(cho_factor(damped.T, overwrite_a=True, check_finite=False), moment)

    def unseen(fold: int, penalty: float) -> Array:
        return features[members[fold]] @ solve(gram - grams[fold], moment - moments[fold], penalty)

    penalty = min(_PENALTIES, key=lambda each: abs(unseen(0, each) - targets[members[0]]).mean())
    predictions = np.empty_like(targets)
    for fold, rows in enumerate(members):
        predictions[rows] = unseen(fold, penalty)
    weights = solve(gram, moment, penalty)
    return Perceptron(
        (weights,), ((mean - centre @ weights).astype(np.float32),)
    ), predictions + mean
