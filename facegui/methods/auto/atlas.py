"""A dense statistical face. Fitted to a scan, it carries any point of the mean face onto it."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.sampling import resample

_CELL_MM = 2.0
_OUTLIER_MM = (4.0, 3.0, 2.0, 1.5, 1.2, 1.0, 0.8)  # for each round of fitting
_SURFACE_NOISE_MM = 0.9  # larger than a scan's noise, as neighbouring misfits are not independent
_OFF_THE_EDGE_MM = 2.5
_NORMAL_LEVER_MM = 12.0  # matching normals too lets an ear or a jaw line slide to its own place
_CARRIERS = 5


@dataclass(frozen=True, eq=False)
class Atlas:
    """In the frame of the mean face. The first points are those in `names`."""

    names: Array
    mean: Array  # (n, 3)
    normals: Array
    modes: Array  # (n, 3, k), each one standard deviation long
    errors: Array  # for each name, as a multiple of the detector's mean expected error

    def row(self, name: str) -> int | None:
        rows = np.flatnonzero(self.names == name)
        return int(rows[0]) if len(rows) else None

    def fit(
        self, points: Array, triangles: Array, landmarks: dict[str, tuple[Array, float]]
    ) -> Array:
        """The (n, 3) face that passes near the mesh and the (position, error) of `landmarks`."""
        from scipy.spatial import cKDTree

        modes = self.modes.astype(np.float32, copy=False)
        pinned = [
            (row, *landmarks[name]) for name in landmarks if (row := self.row(name)) is not None
        ]
        system = np.concatenate([modes[row] / error for row, _, error in pinned]).astype(float)
        wanted = np.concatenate([(at - self.mean[row]) / error for row, at, error in pinned])
        gram, moment = system.T @ system + np.eye(modes.shape[2]), system.T @ wanted
        face = self.mean + modes @ np.linalg.solve(gram, moment).astype(np.float32)

        cells = resample(points, triangles, _CELL_MM)
        is_ahead = cells.points[:, 2] > np.median(self.mean[:, 2])
        if (cells.areas * is_ahead) @ cells.normals[:, 2] < 0:  # wound inside out
            cells = cells.flipped()
        oriented = np.c_[cells.points, _NORMAL_LEVER_MM * cells.normals]
        tree = cKDTree(oriented, balanced_tree=False, compact_nodes=False)
        for outlier in _OUTLIER_MM:
            away, nearest = tree.query(
                np.c_[face, _NORMAL_LEVER_MM * self.normals],
                distance_upper_bound=4 * outlier + _NORMAL_LEVER_MM,
            )
            rows = np.flatnonzero(np.isfinite(away))
            target, normal = cells.points[nearest[rows]], cells.normals[nearest[rows]]
            gap = np.einsum("ij,ij->i", target - face[rows], normal)
            aside = ((target - face[rows]) ** 2).sum(axis=1) - gap**2
            is_over = aside < max(_OFF_THE_EDGE_MM, 2 * outlier) ** 2
            is_parallel = np.einsum("ij,ij->i", normal, self.normals[rows]) > 0.7
            trust = (is_over & is_parallel) / (1 + (gap / outlier) ** 2) / _SURFACE_NOISE_MM
            normal = (normal * trust[:, None]).astype(np.float32)
            system = (normal[:, None] @ modes[rows])[:, 0]
            wanted = np.einsum("ij,ij->i", target - self.mean[rows], normal)
            weights = np.linalg.solve(gram + system.T @ system, moment + wanted @ system)
            face = self.mean + modes @ weights.astype(np.float32)
        return face


def carry(points: Array, source: Array, target: Array) -> Array:
    """Move `points` as the nearest points of `source` move on their way to `target`."""
    away = ((points[:, None] - source) ** 2).sum(axis=2)
    nearest = np.argpartition(away, _CARRIERS, axis=1)[:, :_CARRIERS]
    weights = 1 / (np.take_along_axis(away, nearest, axis=1) + 1e-6)
    weights /= weights.sum(axis=1, keepdims=True)
    return points + np.einsum("pk,pki->pi", weights, (target - source)[nearest])
