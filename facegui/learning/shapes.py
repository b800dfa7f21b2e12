"""Statistics of landmark configurations. A missing landmark is a row of NaN."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import centroid_size, fit_similarities


def align_shapes(shapes: Array, target: Array, *, scaling: bool = True) -> Array:
    """Each of (n, k, 3) `shapes` moved onto `target` by the landmarks that both have."""
    shared = np.isfinite(shapes[..., 0]) & np.isfinite(target[..., 0])
    known, goal = np.nan_to_num(shapes), np.nan_to_num(target)
    rotation, scale, translation = fit_similarities(known, goal, shared.astype(float))
    turned = shapes @ rotation.swapaxes(-1, -2)
    if scaling:
        return scale[..., None, None] * turned + translation[..., None, :]
    offsets = np.where(shared[..., None], goal - turned, np.nan)
    return turned + np.nanmean(offsets, axis=-2, keepdims=True)


def mean_shape(shapes: Array, start: Array, *, scaling: bool = True) -> Array:
    """The generalised Procrustes mean, in the frame and (with `scaling`) at the size of `start`."""
    mean = start
    given = np.isfinite(start[:, 0])
    for _ in range(5):
        aligned = align_shapes(shapes, mean, scaling=scaling)
        counts = np.isfinite(aligned).sum(axis=0)
        mean = np.nansum(aligned, axis=0) / np.where(counts, counts, np.nan)
        mean = align_shapes(mean, start, scaling=False)
        if scaling:
            centre = start[given].mean(axis=0)
            mean = centre + (mean - centre) * centroid_size(start[given]) / centroid_size(
                mean[given]
            )
    return mean


def spread_out(points: Array, count: int) -> Array:
    """Indices, in order, of `count` points that lie as far from each other as they can."""
    away = np.linalg.norm(points - points.mean(axis=0), axis=1)
    chosen = [int(away.argmin())]
    away = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        away = np.minimum(away, np.linalg.norm(points - points[chosen[-1]], axis=1))
        away[chosen] = -1
        chosen.append(int(away.argmax()))
    return np.sort(chosen)
