"""Checked points that are out of place, judged against the rest of their study."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import centroid_size
from facegui.learning.shapes import align_shapes, mean_shape

FEWEST_SHAPES = 8
_RATER_NOISE = 0.015  # of the face's size, which is about 0.7 mm
_PRIOR_SHAPES = 20  # with this many, the study's own covariance counts for half


@dataclass(frozen=True, eq=False)
class ShapeStatistics:
    """Lengths are fractions of the mean shape's size. NaN where a landmark is missing."""

    aligned: Array  # (scans, landmarks, 3)
    residuals: Array  # (scans, landmarks) from the mean, after Procrustes alignment
    misses: Array  # from where the scan's other landmarks put it
    surprises: Array  # `misses` in standard deviations

    @property
    def distances(self) -> Array:
        """Each scan's Procrustes distance from the mean."""
        return np.sqrt(np.nanmean(self.residuals**2, axis=1))


def shape_statistics(shapes: Array) -> ShapeStatistics:
    """Each of `shapes` has at least four landmarks."""
    fullest = shapes[np.isfinite(shapes[..., 0]).sum(axis=1).argmax()]
    given = fullest[np.isfinite(fullest[:, 0])]
    start = (fullest - given.mean(axis=0)) / centroid_size(given)
    mean = np.nanmedian(align_shapes(shapes, mean_shape(shapes, start)), axis=0)
    aligned = align_shapes(shapes, mean)
    offsets = aligned - mean
    residuals = np.linalg.norm(offsets, axis=2)
    worst = np.nanmax(residuals, axis=1)
    for _ in range(2):
        is_usual = worst <= np.percentile(worst, 88)  # wrong labels must not teach what is normal
        covariance = _covariance(np.nan_to_num(offsets[is_usual]).reshape(is_usual.sum(), -1))
        misses, surprises = _left_out(offsets, covariance)
        worst = np.nanmax(surprises, axis=1)
    return ShapeStatistics(aligned, residuals, misses, surprises)


def swapping_gain(shape: Array, mean: Array, pairs: list[tuple[int, int]]) -> float:
    """The share of the misfit that goes when the two landmarks of each pair change places."""
    exchanged = shape.copy()
    for a, b in pairs:
        exchanged[[a, b]] = shape[[b, a]]
    aligned = align_shapes(np.array([shape, exchanged]), mean)
    as_is, swapped = np.nansum((aligned - mean) ** 2, axis=(1, 2))
    return float(1 - swapped / max(as_is, 1e-12))


def _covariance(offsets: Array) -> Array:
    sample = offsets.T @ offsets / len(offsets)
    trust = len(offsets) / (len(offsets) + _PRIOR_SHAPES + 0.5 * len(sample))
    noise = _RATER_NOISE**2 + (1 - trust) * 0.5 * np.diag(sample).mean()
    return trust * sample + noise * np.eye(len(sample))


def _left_out(offsets: Array, covariance: Array) -> tuple[Array, Array]:
    """Condition each landmark on the others. Scans that miss the same landmarks share the work."""
    misses, surprises = np.full((2, *offsets.shape[:2]), np.nan)
    patterns, pattern_of = np.unique(np.isfinite(offsets[..., 0]), axis=0, return_inverse=True)
    for index, known in enumerate(patterns):
        rows, count, columns = np.flatnonzero(pattern_of == index), known.sum(), np.repeat(known, 3)
        precision = np.linalg.inv(covariance[np.ix_(columns, columns)])
        pulls = (offsets[rows][:, known].reshape(len(rows), -1) @ precision).reshape(-1, count, 3)
        own = np.einsum("kikj->kij", precision.reshape(count, 3, count, 3))
        away = np.einsum("kij,skj->ski", np.linalg.inv(own), pulls)
        misses[np.ix_(rows, known)] = np.linalg.norm(away, axis=2)
        surprises[np.ix_(rows, known)] = np.sqrt(abs(np.einsum("ski,ski->sk", away, pulls)))
    return misses, surprises
