"""Fisher's discriminant after PCA, scored as a likelihood ratio (Clement 2014, section 5.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.learning.pca import principal_components


@dataclass(frozen=True, eq=False)
class Discriminants:
    """One for each class against a shared background. PCA is folded into the directions."""

    directions: Array  # (classes, features)
    means: Array  # (2, classes) along the direction: of the class, and of the background
    deviations: Array

    def log_ratios(self, samples: Array) -> Array:
        """(samples, classes), to base 10: equation 5.16."""
        standard = ((samples @ self.directions.T)[:, None] - self.means) / self.deviations
        likelihoods = -(standard**2) / 2 - np.log(self.deviations)
        return (likelihoods[:, 0] - likelihoods[:, 1]) / np.log(10)


def fit_discriminants(
    classes: Sequence[Array], background: Array, dimensions: int
) -> Discriminants:
    _, axes, spreads = principal_components(np.concatenate([*classes, background]), dimensions)
    others = background @ axes.T
    shared = _scatter(others) + 1e-6 * np.diag(spreads**2)
    directions, means, deviations = [], [], []
    for samples in classes:
        own = samples @ axes.T
        direction = np.linalg.solve(_scatter(own) + shared, own.mean(axis=0) - others.mean(axis=0))
        inside, outside = own @ direction, others @ direction
        directions.append(direction @ axes)
        means.append((inside.mean(), outside.mean()))
        # A few samples are fitted too well; the background's spread counts as two more of them.
        variance = (len(own) * inside.var() + 2 * outside.var()) / (len(own) + 2)
        deviations.append((np.sqrt(variance), outside.std()))
    return Discriminants(np.array(directions), np.array(means).T, np.array(deviations).T)


def _scatter(samples: Array) -> Array:
    """Equation 5.6."""
    centred = samples - samples.mean(axis=0)
    return centred.T @ centred
