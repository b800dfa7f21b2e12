"""Small shaded pictures of an upright face, drawn without OpenGL."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.range_image import Grid, rasterise

PORTRAIT = Grid(-90.0, -110.0, 1.0, 220, 180)  # around the mean face, in mm
GUIDE, GUIDE_YAWS = Grid(-130.0, -115.0, 0.4, 560, 650), (-50, 0, 50)  # the pictures in resources


def shaded(points: Array, triangles: Array, grid: Grid = PORTRAIT) -> Array:
    """(rows, columns) uint8, top row first; 0 where there is no surface."""
    up, right = np.gradient(rasterise(points, triangles, grid), grid.pitch)
    light = (0.26 * right - 0.39 * up + 0.88) / np.sqrt(1 + right**2 + up**2)
    return np.nan_to_num(40 + 205 * np.clip(light, 0, 1)).astype(np.uint8)[::-1]
