"""Depth images of an upright face, and the patches around its landmarks that regressors read."""

from dataclasses import dataclass, field

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.procrustes import turn
from facegui.geometry.range_image import Grid, fill_holes, rasterise

# From the front, and from below on each side, which shows the wings and base of the nose.
FRONT, RIGHT, LEFT = range(3)
TURNS = np.array([turn(), turn(45, -20), turn(-45, -20)])
_MARGINS_MM = (32.0, 14.0, 14.0)
_BEHIND_MM, _BEFORE_MM = 55.0, 22.0
_COARSE = 3  # heights and holes are read at 3 x 3 places of a patch


@dataclass(eq=False)
class View:
    """`depth` is NaN where there is no surface."""

    direction: int
    grid: Grid
    depth: Array
    _sums: Array | None = field(default=None, repr=False)

    @classmethod
    def of(cls, points: Array, triangles: Array, mean: Array, direction: int) -> "View":
        """`points` are in the frame of `mean`, which decides what is in the picture."""
        seen = mean @ TURNS[direction].T
        grid = Grid.around(seen, 1.0, _MARGINS_MM[direction])
        far, near = seen[:, 2].min() - _BEHIND_MM, seen[:, 2].max() + _BEFORE_MM
        turned = points if direction == FRONT else points @ TURNS[direction].T
        return cls(direction, grid, rasterise(turned, triangles, grid, far, near))

    def mirrored(self) -> "View":
        grid = self.grid
        left = -grid.left - (grid.columns - 1) * grid.pitch
        mirror = Grid(left, grid.bottom, grid.pitch, grid.rows, grid.columns)
        return View((FRONT, LEFT, RIGHT)[self.direction], mirror, self.depth[:, ::-1])

    def patches(self, centres: Array, step: float, side: int) -> Array:
        """Per centre: normals at `side` x `side` places `step` apart, then heights and holes."""
        if self._sums is None:
            depth = np.ascontiguousarray(self.depth, np.float32)
            self._sums = _running_sums(fill_holes(depth), np.isnan(depth))
        seen = centres.reshape(-1, 3) @ TURNS[self.direction].T
        seen[:, :2] = self.grid.pixels(seen)
        patches = _patches(self._sums, seen, float(step), side)
        return patches.reshape(*centres.shape[:-1], patches.shape[1])

    def missing(self, centres: Array, reach: float) -> Array:
        """The share of a square around each centre that has no surface."""
        return self.patches(centres, 2 * reach / _COARSE, _COARSE)[..., -(_COARSE**2) :].mean(-1)


@kernel
def _running_sums(depth: Array, missing: Array) -> Array:
    rows, columns = depth.shape
    sums = np.zeros((rows + 1, columns + 1, 2))
    for y in range(rows):
        height = holes = 0.0
        for x in range(columns):
            height += depth[y, x]
            holes += missing[y, x]
            sums[y + 1, x + 1, 0] = sums[y, x + 1, 0] + height
            sums[y + 1, x + 1, 1] = sums[y, x + 1, 1] + holes
    return sums


@kernel
def _box_means(sums: Array, layer: int, x: float, y: float, step: float, corners: Array) -> None:
    """Tile squares of side `step` about a pixel, and leave their means in `corners[:-1, :-1]`."""
    count = len(corners) - 1
    half = count * step / 2
    left = min(max(x + 0.5 - half, 0.0), sums.shape[1] - 1.001 - 2 * half)
    bottom = min(max(y + 0.5 - half, 0.0), sums.shape[0] - 1.001 - 2 * half)
    for i in range(count + 1):
        row = np.uint64(bottom + i * step)
        above, up = row + np.uint64(1), bottom + i * step - row
        for j in range(count + 1):
            column = np.uint64(left + j * step)
            after, across = column + np.uint64(1), left + j * step - column
            low = (1 - across) * sums[row, column, layer] + across * sums[row, after, layer]
            high = (1 - across) * sums[above, column, layer] + across * sums[above, after, layer]
            corners[i, j] = (1 - up) * low + up * high
    for i in range(count):
        for j in range(count):
            total = corners[i + 1, j + 1] - corners[i, j + 1] - corners[i + 1, j] + corners[i, j]
            corners[i, j] = total / step**2


@kernel
def _patches(sums: Array, centres: Array, step: float, side: int) -> Array:
    patches = np.zeros((len(centres), 2 * side**2 + 2 * _COARSE**2), np.float32)
    fine, coarse = np.empty((side + 2, side + 2)), np.empty((_COARSE + 1, _COARSE + 1))
    if (side + 1) * step > min(sums.shape[0], sums.shape[1]) - 2:
        raise ValueError("a patch is larger than the view")
    for c in range(len(centres)):
        x, y, z = centres[c, 0], centres[c, 1], centres[c, 2]
        if not np.isfinite(x + y + z):
            continue
        _box_means(sums, 0, x, y, step, fine)
        for i in range(side):
            for j in range(side):
                rising, falling = fine[i + 1, j + 1] - fine[i, j], fine[i, j + 1] - fine[i + 1, j]
                dx, dy = (rising + falling) / (2 * step), (rising - falling) / (2 * step)
                length = np.sqrt(1.0 + dx * dx + dy * dy)
                patches[c, i * side + j] = dx / length
                patches[c, (side + i) * side + j] = dy / length
        at = 2 * side**2
        _box_means(sums, 0, x, y, step, coarse)
        for k in range(_COARSE**2):
            height = (coarse[k // _COARSE, k % _COARSE] - z) / (2 * step)
            patches[c, at + k] = 2 * height / np.sqrt(4.0 + height * height)
        _box_means(sums, 1, x, y, step * side / _COARSE, coarse)
        for k in range(_COARSE**2):
            patches[c, at + _COARSE**2 + k] = coarse[k // _COARSE, k % _COARSE]
    return patches
