"""Vertex normals by Max's weights (Clement 2014, equation 3.6), which are exact on a sphere."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import unit_vectors


def max_normals(points: Array, triangles: Array) -> Array:
    """Outward for anticlockwise triangles; zero at a vertex that no triangle uses."""
    corners = points[triangles]
    ahead, behind = (np.roll(corners, step, axis=1) - corners for step in (-1, 1))
    lengths = (ahead**2).sum(axis=2) * (behind**2).sum(axis=2)
    shares = np.cross(ahead, behind) / np.where(lengths > 0, lengths, 1)[..., None]
    sums = np.zeros((len(points), 3))
    np.add.at(sums, triangles, shares)
    return unit_vectors(sums)
