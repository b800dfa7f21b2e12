"""Principal component analysis (Clement 2014, equations 5.11 to 5.14)."""

import numpy as np

from facegui.core.arrays import Array


def principal_components(samples: Array, most: int) -> tuple[Array, Array, Array]:
    """The mean, orthonormal axes as rows, and the standard deviation along each, greatest first.

    Axes along which the (n, d) `samples` do not vary are left out.
    """
    mean = samples.mean(axis=0, dtype=float)
    centred = samples - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / max(len(samples) - 1, 1))
    kept = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1][:most]
    return mean, np.ascontiguousarray(axes[:, kept].T), np.sqrt(variances[kept])
