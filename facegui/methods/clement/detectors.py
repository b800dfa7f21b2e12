"""The three candidate detectors (sections 4.3.1, 5.2 and 5.3), and picking their candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.square_spin_images import standardised
from facegui.learning.lda import Discriminants, fit_discriminants
from facegui.methods.clement.preparation import Spin

# A detector suits only the images that it learned from, so one is learned for each of these.
SPINS = tuple(Spin(*each) for each in product((5, 9, 13), (2.2, 3.3), (60, 90, 180)))
THESIS_SPIN = Spin(9, 2.2, 90)
CURVATURE_RADIUS_MM = 10.0
PERCENTILES = np.arange(0, 101, 5)
_DIMENSIONS = 40


@dataclass(frozen=True, eq=False)
class SpinDetectors:
    typical: Array  # (2, landmarks, bins) mean images: at the landmark, and with its neighbours
    correlations: Array  # (2, percentiles, landmarks) of the landmarks' images with those
    lda: Discriminants
    root_lda: Discriminants  # on the bins' square roots, which vary more evenly than counts

    @classmethod
    def of(cls, own: Sequence[Array], around: Sequence[Array], others: Array) -> "SpinDetectors":
        """For each landmark: its images, and the mean image of its neighbourhood, on each face."""
        typical = np.array([[each.mean(axis=0) for each in kind] for kind in (own, around)])
        correlations = [
            percentiles([standardised(each) @ mean for each, mean in zip(own, means, strict=True)])
            for means in standardised(typical)
        ]
        lda = fit_discriminants(own, others, _DIMENSIONS)
        root_lda = fit_discriminants(list(map(np.sqrt, own)), np.sqrt(others), _DIMENSIONS)
        return cls(typical, np.array(correlations), lda, root_lda)

    def log_ratios(self, images: Array, root_bins: bool) -> Array:
        if root_bins:
            return self.root_lda.log_ratios(np.sqrt(images))
        return self.lda.log_ratios(images)

    def correlate(self, images: Array, with_neighbours: bool) -> Array:
        return standardised(images) @ standardised(self.typical[int(with_neighbours)]).T


@dataclass(frozen=True, eq=False)
class CurvatureDetectors:
    """The first axis is for mean and Gaussian curvature.

    The thesis thresholds absolute curvature, which labels nothing. Here each landmark has its
    own threshold and sign, so that a fit can follow.
    """

    signs: Array  # (2, landmarks)
    strengths: Array  # (2, percentiles, landmarks) of curvature times sign, at the landmarks

    @classmethod
    def of(cls, own: Sequence[Array]) -> "CurvatureDetectors":
        signs = np.array([np.where(np.median(each, axis=0) < 0, -1.0, 1.0) for each in own])
        strengths = percentiles([each * sign for each, sign in zip(own, signs, strict=True)])
        return cls(signs.T, strengths.transpose(1, 0, 2))


@dataclass(frozen=True, eq=False)
class Pool:
    """Candidates, ordered by landmark and then best first."""

    points: Array
    landmarks: Array
    scores: Array

    def __len__(self) -> int:
        return len(self.points)


def percentiles(scores: Sequence[Array]) -> Array:
    return np.stack([np.percentile(each, PERCENTILES, axis=0) for each in scores], axis=-1)


def local_maxima(points: Array, scores: Array, passing: Array, radius: float) -> Array:
    """Equation 4.2: the `passing` points with no better one within `radius`, best first."""
    from scipy.spatial import cKDTree

    rows = np.flatnonzero(passing)
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    worse = cKDTree(points[rows]).query_pairs(radius, output_type="ndarray")[:, 1]
    return np.delete(rows, worse)


def pick_candidates(
    points: Array, scores: Array, thresholds: Array, spacing: float, most: int
) -> Pool:
    peaks = [
        local_maxima(points, column, column >= least, spacing)[:most]
        for column, least in zip(scores.T, thresholds, strict=True)
    ]
    rows, landmarks = np.concatenate(peaks), np.repeat(range(len(peaks)), list(map(len, peaks)))
    return Pool(points[rows], landmarks, scores[rows, landmarks])
