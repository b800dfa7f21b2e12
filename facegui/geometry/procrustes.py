"""Similarity transforms, and fitting them to corresponding points."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array


def unit_vectors(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, np.finfo(lengths.dtype).tiny)


def turn(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Array:
    """The rotation about y (yaw), then x (pitch), then z (roll), in degrees."""
    angles = np.radians([yaw, pitch, roll])
    (cy, cx, cz), (sy, sx, sz) = np.cos(angles), np.sin(angles)
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return about_z @ about_x @ about_y


@dataclass(frozen=True, eq=False)
class Similarity:
    """p -> scale * rotation @ p + translation"""

    rotation: Array
    scale: float
    translation: Array

    def __call__(self, points: Array) -> Array:
        return points @ (self.scale * self.rotation.T) + self.translation

    def inverse(self) -> "Similarity":
        back = self.rotation.T
        return Similarity(back, 1 / self.scale, -back @ self.translation / self.scale)

    def then(self, other: "Similarity") -> "Similarity":
        rotation = other.rotation @ self.rotation
        return Similarity(rotation, other.scale * self.scale, other(self.translation))


def fit_similarities(
    source: Array, target: Array, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """Least-squares rotations, scales and translations for (..., n, 3) point sets.

    Umeyama's solution, which never mirrors.
    """
    weights = np.ones(source.shape[-2]) if weights is None else weights
    share = (weights / weights.sum(-1, keepdims=True))[..., None]
    source_mean = (share * source).sum(-2, keepdims=True)
    target_mean = (share * target).sum(-2, keepdims=True)
    source, target = source - source_mean, target - target_mean
    u, spread, vt = np.linalg.svd((share * target).swapaxes(-1, -2) @ source)
    handedness = np.sign(np.linalg.det(u @ vt))
    u[..., 2] *= handedness[..., None]
    spread[..., 2] *= handedness
    rotation = u @ vt
    scale = spread.sum(-1) / (share * source**2).sum((-1, -2))
    moved_mean = scale[..., None, None] * source_mean @ rotation.swapaxes(-1, -2)
    return rotation, scale, (target_mean - moved_mean)[..., 0, :]


def fit_similarity(source: Array, target: Array, weights: Array | None = None) -> Similarity:
    rotation, scale, translation = fit_similarities(source, target, weights)
    return Similarity(rotation, float(scale), translation)


def centroid_size(points: Array) -> float:
    """Root mean square distance from the centroid."""
    return float(np.sqrt(points.var(axis=0).sum()))
