"""Nearest points for queries that move a little at a time, as they do in ICP.

A k-d tree starts each search afresh. Here the last answer bounds the next search to a few cubes
of a grid, which is also far quicker to build than a tree.
"""

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.geometry.compiled import kernel

NONE = -1
_CUBES_PER_POINT = 4


class NearestPoints:
    """`points` are the given ones in another order, which is what answers index into."""

    def __init__(self, points: Array) -> None:
        if len(points) == 0:
            raise MalformedError("it has no surface there to align")
        columns = np.ascontiguousarray(points.T, np.float32)
        self._low = columns.min(axis=1)
        extent = columns.max(axis=1) - self._low
        self._side = float(extent.max() / np.cbrt(_CUBES_PER_POINT * len(points))) or 1.0
        self._shape = (extent / self._side).astype(np.int64) + 1
        order, self._starts = _sort_into_cubes(columns, self._low, self._side, self._shape)
        self.points = np.ascontiguousarray(points, np.float32).take(order, axis=0)

    def find(self, queries: Array, reach: float, guesses: Array | None = None) -> Array:
        """Each query's nearest point, or NONE beyond `reach`. Guesses change only the speed."""
        found = np.full(len(queries), NONE, np.int64) if guesses is None else guesses.copy()
        grid = (self.points, self._starts, self._low, self._side, self._shape)
        _search(*grid, np.ascontiguousarray(queries, np.float32), float(reach), found)
        return found


@kernel
def _cube(offset: float, side: float, count: int) -> int:
    return int(min(max(offset / side, 0.0), count - 1.0))


@kernel
def _sort_into_cubes(columns: Array, low: Array, side: float, shape: Array) -> tuple[Array, Array]:
    cubes = np.zeros(columns.shape[1], np.int64)
    for axis in range(3):
        for i in range(len(cubes)):
            along = _cube(columns[axis, i] - low[axis], side, shape[axis])
            cubes[i] = cubes[i] * shape[axis] + along
    starts = np.zeros(shape[0] * shape[1] * shape[2] + 2, np.uint32)
    for cube in cubes:
        starts[cube + 2] += 1
    for i in range(1, len(starts)):
        starts[i] += starts[i - 1]
    order = np.empty(len(cubes), np.int64)
    for i in range(len(cubes)):
        order[starts[cubes[i] + 1]] = i
        starts[cubes[i] + 1] += 1
    return order, starts


@kernel
def _search(
    points: Array,
    starts: Array,
    low: Array,
    side: float,
    shape: Array,
    queries: Array,
    reach: float,
    found: Array,
) -> None:
    neighbours = NONE  # the answer to the query before, which is usually close by
    for q in range(len(queries)):
        x, y, z = queries[q, 0], queries[q, 1], queries[q, 2]
        best, least = NONE, np.float32(reach * reach)
        for j in (found[q], neighbours):
            if j != NONE:
                away = (points[j, 0] - x) ** 2 + (points[j, 1] - y) ** 2 + (points[j, 2] - z) ** 2
                if away < least:
                    best, least = j, away
        radius = np.sqrt(least)
        gx, gy, gz = x - low[0], y - low[1], z - low[2]
        y0, y1 = _cube(gy - radius, side, shape[1]), _cube(gy + radius, side, shape[1])
        z0, z1 = _cube(gz - radius, side, shape[2]), _cube(gz + radius, side, shape[2])
        for cx in range(_cube(gx - radius, side, shape[0]), _cube(gx + radius, side, shape[0]) + 1):
            for cy in range(y0, y1 + 1):
                row = (cx * shape[1] + cy) * shape[2]  # cubes along z are stored together
                for k in range(starts[row + z0], starts[row + z1 + 1]):
                    dx, dy, dz = points[k, 0] - x, points[k, 1] - y, points[k, 2] - z
                    away = dx * dx + dy * dy + dz * dz
                    best = int(np.int64(k)) if away < least else best  # k is unsigned
                    least = min(away, least)
        found[q] = neighbours = best
