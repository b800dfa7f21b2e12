"""Lists of polygons, as several formats store them."""

import re

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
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


def check_last_index(text: bytes, vertex_count: int) -> None:
    """Text that stops at 12 may have been cut from 123, if there is such a vertex."""
    last = re.search(rb"[ \t]([1-9]\d*)\Z", text[-20:])
    if last and 10 * int(last[1]) <= vertex_count:
        raise MalformedError(
            "it looks cut short: it stops within a line"
            " (if it is whole, add a line break at its end)"
        )
