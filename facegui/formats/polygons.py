"""Splitting polygons, for the formats that allow more than three corners."""

import numpy as np

from facegui.core.arrays import Array
from facegui.formats.limits import check_mesh_size


def fan_corners(sizes: Array) -> tuple[Array, Array]:
    """Triangles as (m, 3) positions in the flat list of corners, and the polygon of each."""
    sizes = sizes.astype(np.int64)
    per_polygon = np.maximum(sizes - 2, 0)
    check_mesh_size(0, int(per_polygon.sum()))
    if (sizes == 3).all():
        return np.arange(3 * len(sizes)).reshape(-1, 3), np.arange(len(sizes))
    polygon = np.repeat(np.arange(len(sizes)), per_polygon)
    first = (np.cumsum(sizes) - sizes)[polygon]
    step = np.arange(len(polygon)) - (np.cumsum(per_polygon) - per_polygon)[polygon]
    return np.column_stack([first, first + step + 1, first + step + 2]), polygon
