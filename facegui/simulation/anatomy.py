"""Landmarks that are defined as extremes, such as the deepest point of the nasal root.

A head model's vertex slides over such a feature from one person or expression to the next.
A rater follows the definition, so the true landmark does too, without straying far.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from facegui.core.arrays import Array
from facegui.geometry.procrustes import fit_similarity, turn
from facegui.geometry.proximity import triangles_near
from facegui.geometry.range_image import Grid, fill_holes, rasterise

# Name: (the turn that faces it forwards, 1 if the profile peaks there and -1 if it dips).
_EXTREMES = {
    "n": (0, -1), "prn": (0, 1), "pg": (0, 1), "al_r": (90, 1), "al_l": (-90, 1),
}  # fmt: skip
_STEADY = ("ex_r", "en_r", "en_l", "ex_l", "sn", "al_r", "al_l", "ls", "pg")
_REACH_MM, _LEASH_MM, _PITCH_MM = 9.0, 6.5, 0.5
# Straying costs as much height as on a ball of this radius. The cheek lies close behind alare.
_TETHER_MM = {0: 45.0, 90: 6.0}


def shifts_to_extremes(
    points: Array, triangles: Array, vertices: dict[str, int], upright: Array
) -> dict[str, Array]:
    """From each landmark's vertex to its extreme. `upright` is the model's mean head."""
    steady = [vertices[name] for name in _STEADY]
    straighten = fit_similarity(points[steady], upright[steady]).rotation
    near_face = triangles_near(points, triangles, points[vertices["sn"]], 85.0)
    shifts = {}
    for name, (yaw, sign) in _EXTREMES.items():
        view, vertex = turn(yaw) @ straighten, points[vertices[name]]
        corners = points[triangles_near(points, near_face, vertex, 2 * _REACH_MM)].reshape(-1, 3)
        patch = (corners - vertex) @ view.T, np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
        shifts[name] = _extreme(*patch, sign, _TETHER_MM[abs(yaw)]) @ view
    return shifts


def _extreme(points: Array, triangles: Array, sign: int, tether: float) -> Array:
    steps = np.arange(-_REACH_MM, _REACH_MM + _PITCH_MM / 2, _PITCH_MM)
    grid = Grid(-_REACH_MM, -_REACH_MM, _PITCH_MM, len(steps), len(steps))
    depth = fill_holes(rasterise(points, triangles, grid, near=6.0))
    smooth = gaussian_filter(depth, 1.2 / _PITCH_MM)
    # A receding chin has no extreme, and would let its landmark climb to the lip.
    cost = steps**2 / (2 * tether) + (steps / _LEASH_MM) ** 4
    across = _soft_choice(smooth - 2 * cost)
    along = _soft_choice(sign * (across * smooth).sum(axis=1) - cost)
    return np.array([along @ across @ steps, along @ steps, along @ (across * depth).sum(axis=1)])


def _soft_choice(heights: Array) -> Array:
    weights = np.exp((heights - heights.max(axis=-1, keepdims=True)) / 0.06)
    return weights / weights.sum(axis=-1, keepdims=True)
