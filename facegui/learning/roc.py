"""Receiver operating characteristics of a per-point score (Clement 2014, section 5.4).

A landmark is detected when a point within the acceptance radius passes the threshold, and at
0 mm only its nearest point will do. Every other point that passes is a false positive.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array

RADII_MM = (0.0, 5.0, 10.0)
# A few hundred quantiles stand for a scan's other points, most finely among the highest scores.
_EDGES = np.r_[0, np.geomspace(1e-5, 0.1, 100), np.linspace(0.11, 1, 90)]
_SHARES, _MIDDLES = np.diff(_EDGES), (_EDGES[1:] + _EDGES[:-1]) / 2


@dataclass(frozen=True, eq=False)
class Separation:
    """One landmark's score on one scan against that of the other points, for each radius."""

    at_landmark: Array  # (radii,); -inf where no point near it has a score
    elsewhere: Array  # (radii, quantiles), highest first


@dataclass(frozen=True, eq=False)
class Roc:
    """Point i is where the threshold falls to the score of separation `order[i]`."""

    false_positives: Array
    true_positives: Array
    order: Array

    def false_positives_at(self, recall: float) -> float:
        return float(self.false_positives[np.searchsorted(self.true_positives, recall - 1e-9)])


def separation(scores: Array, distances_mm: Array) -> Separation:
    """Both are per point. Points with a score of NaN were not examined, and are no negatives."""
    examined = np.flatnonzero(~np.isnan(scores))
    examined = examined[np.argsort(-scores[examined])]
    ranked, away = scores[examined], distances_mm[examined]
    nearest = np.nanmin(distances_mm)
    at_landmark = np.full(len(RADII_MM), -np.inf, np.float32)
    elsewhere = np.full((len(RADII_MM), len(_MIDDLES)), -np.inf, np.float32)
    for row, radius in enumerate(RADII_MM):
        accepted = away <= max(radius, nearest)
        at_landmark[row] = ranked[accepted].max(initial=-np.inf)
        if len(others := ranked[~accepted]):
            elsewhere[row] = others[(_MIDDLES * len(others)).astype(int)]
    return Separation(at_landmark, elsewhere)


def roc(separations: Sequence[Separation], radius_mm: float = 0.0) -> Roc:
    """Under one threshold for all. Each scan counts the same, whatever its density."""
    row = RADII_MM.index(radius_mm)
    positives = np.array([each.at_landmark[row] for each in separations])
    negatives = np.concatenate([each.elsewhere[row] for each in separations])
    order, ranking = np.argsort(-positives, kind="stable"), np.argsort(-negatives)
    passing = np.r_[0, np.cumsum(np.tile(_SHARES, len(positives))[ranking]) / len(positives)]
    counts = np.searchsorted(-negatives[ranking], -positives[order], side="right")
    return Roc(np.minimum(passing[counts], 1), np.arange(1, len(order) + 1) / len(order), order)
