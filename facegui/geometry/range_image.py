"""Depth images of a mesh, seen from +z without perspective."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel


@dataclass(frozen=True)
class Grid:
    """Pixel (row, column) is at x = left + column * pitch, y = bottom + row * pitch."""

    left: float
    bottom: float
    pitch: float
    rows: int
    columns: int

    @classmethod
    def around(cls, points: Array, pitch: float, margin: float = 0.0) -> "Grid":
        x, y = points[:, 0], points[:, 1]
        low, high = np.array([x.min(), y.min()]) - margin, np.array([x.max(), y.max()]) + margin
        columns, rows = ((high - low) / pitch).astype(int) + 2
        return cls(float(low[0]), float(low[1]), float(pitch), int(rows), int(columns))

    def pixels(self, points: Array) -> Array:
        """Fractional (column, row) of points."""
        return (points[..., :2] - (self.left, self.bottom)) / self.pitch

    def points(self, depth: Array) -> Array:
        row, column = np.indices(depth.shape)
        return np.stack(
            [self.left + column * self.pitch, self.bottom + row * self.pitch, depth], axis=-1
        )


def rasterise(
    points: Array, triangles: Array, grid: Grid, far: float = -np.inf, near: float = np.inf
) -> Array:
    """The greatest z between `far` and `near` at each pixel; NaN where there is no surface."""
    depth = np.full((grid.rows, grid.columns), -np.inf, np.float32)
    _draw(points, triangles, grid.left, grid.bottom, grid.pitch, float(far), float(near), depth)
    depth[np.isinf(depth)] = np.nan
    return depth


def fill_holes(depth: Array) -> Array:
    """Replace NaN by a smooth continuation, taken from ever coarser copies of the image."""
    missing = np.isnan(depth)
    if missing.all() or not missing.any():
        return np.nan_to_num(depth)
    return _fill_from(depth, fill_holes(_halve(depth)))


def mesh_of(depth: Array, grid: Grid, steepest: float) -> tuple[Array, Array]:
    """Points and triangles facing +z, without triangles steeper than the slope `steepest`."""
    index = np.arange(depth.size, dtype=np.int32).reshape(depth.shape)
    a, b, c, d = (
        each.ravel() for each in (index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1])
    )
    triangles = np.concatenate([np.column_stack([a, b, c]), np.column_stack([a, c, d])])
    first, second, third = depth.ravel()[triangles.T]
    rise = np.maximum(np.maximum(abs(first - second), abs(second - third)), abs(third - first))
    return grid.points(depth).reshape(-1, 3), triangles[rise < steepest * grid.pitch]


@kernel
def _draw(
    points: Array,
    triangles: Array,
    left: float,
    bottom: float,
    pitch: float,
    far: float,
    near: float,
    depth: Array,
) -> None:
    rows, columns = depth.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay = (points[a, 0] - left) / pitch, (points[a, 1] - bottom) / pitch
        bx, by = (points[b, 0] - left) / pitch, (points[b, 1] - bottom) / pitch
        cx, cy = (points[c, 0] - left) / pitch, (points[c, 1] - bottom) / pitch
        x0, x1 = max(np.ceil(min(ax, bx, cx)), 0.0), min(max(ax, bx, cx), columns - 1.0)
        y0, y1 = max(np.ceil(min(ay, by, cy)), 0.0), min(max(ay, by, cy), rows - 1.0)
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not (x0 <= x1 and y0 <= y1 and area != 0.0):
            continue
        for y in range(int(y0), int(y1) + 1):
            for x in range(int(x0), int(x1) + 1):
                u = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / area
                v = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / area
                if u >= -1e-7 and v >= -1e-7 and u + v <= 1.0 + 1e-7:
                    z = (1.0 - u - v) * points[a, 2] + u * points[b, 2] + v * points[c, 2]
                    if far <= z <= near and z > depth[y, x]:
                        depth[y, x] = z


@kernel
def _halve(depth: Array) -> Array:
    rows, columns = depth.shape
    half = np.empty(((rows + 1) // 2, (columns + 1) // 2), np.float32)
    for y in range(half.shape[0]):
        for x in range(half.shape[1]):
            total = count = 0.0
            for row in range(2 * y, min(2 * y + 2, rows)):
                for column in range(2 * x, min(2 * x + 2, columns)):
                    if not np.isnan(depth[row, column]):
                        total += depth[row, column]
                        count += 1.0
            half[y, x] = total / count
    return half


@kernel
def _fill_from(depth: Array, half: Array) -> Array:
    filled = depth.copy()
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if np.isnan(depth[y, x]):
                y0, x0 = y // 2, x // 2
                y1 = min(max(y0 + 2 * (y % 2) - 1, 0), half.shape[0] - 1)
                x1 = min(max(x0 + 2 * (x % 2) - 1, 0), half.shape[1] - 1)
                sides = half[y0, x1] + half[y1, x0]
                filled[y, x] = (9 * half[y0, x0] + 3 * sides + half[y1, x1]) / 16
    return filled
