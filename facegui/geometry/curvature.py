"""Curvature by local bicubic fit (Clement 2014, sections 2.4.1 and 4.3.1).

Signs follow his table 2.1: a peak, such as the nose tip, has negative mean curvature.
"""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.core.progress import Progress, silent
from facegui.geometry.compiled import kernel
from facegui.geometry.neighbours import local_means, neighbour_blocks
from facegui.geometry.sampling import resample
from facegui.geometry.surface import Surface

HK_CLASSES = ("Peak", "Ridge", "Saddle ridge", "Flat", "Minimal", "Pit", "Valley", "Saddle valley")
# Rows are the sign of H and columns the sign of K, from negative to positive.
_HK_TABLE = np.array([[2, 1, 0], [4, 3, 3], [7, 6, 5]])
_CELLS_PER_RADIUS = 3.5
_TERMS = 10


@dataclass(frozen=True, eq=False)
class Curvature:
    """Per-vertex mean (1/mm) and Gaussian (1/mm²) curvature; NaN where there is no surface."""

    mean: Array
    gaussian: Array

    @property
    def _half_difference(self) -> Array:
        """(k1 - k2) / 2"""
        return np.sqrt(np.maximum(self.mean**2 - self.gaussian, 0))

    @property
    def shape_index(self) -> Array:
        """Equation 2.9: -1 in a pit, 0 on a saddle, 1 on a peak."""
        return 2 / np.pi * np.arctan2(-self.mean, self._half_difference)

    @property
    def curvedness(self) -> Array:
        """Equation 2.10."""
        return np.hypot(self.mean, self._half_difference)

    def hk_classes(self, flat_mean: float = 0.005, flat_gaussian: float = 0.0001) -> Array:
        """Indices into `HK_CLASSES`. Curvatures within the two limits count as zero."""
        row = 1 + (self.mean > flat_mean) - (self.mean < -flat_mean).astype(int)
        column = 1 + (self.gaussian > flat_gaussian) - (self.gaussian < -flat_gaussian).astype(int)
        return np.where(np.isnan(self.mean), np.nan, _HK_TABLE[row, column])


def curvature(
    surface: Surface, *, radius_mm: float, mm_per_unit: float = 1.0, progress: Progress = silent
) -> Curvature:
    """Fit at evenly spaced cells and interpolate, so the cost follows area and not density."""
    pitch = radius_mm / _CELLS_PER_RADIUS
    cells = resample(surface.points, surface.triangles, pitch, mm_per_unit)
    fitted = np.empty((len(cells), 2))
    for rows, starts, indices in neighbour_blocks(cells.points, cells.points, radius_mm):
        progress("Measuring curvature", 0.9 * rows.start / len(cells))
        _fit(
            cells.points,
            cells.normals,
            cells.areas,
            rows.start,
            starts,
            indices,
            float(radius_mm),
            fitted,
        )
    at_vertices = local_means(
        cells.points, fitted, cells.areas, surface.points * mm_per_unit, 1.75 * pitch
    )
    return Curvature(at_vertices[:, 0], at_vertices[:, 1])


@kernel
def _fit(
    points: Array,
    normals: Array,
    areas: Array,
    first: int,
    starts: Array,
    indices: Array,
    radius: float,
    fitted: Array,
) -> None:
    system = np.empty((_TERMS, _TERMS + 1))
    most = 0
    for q in range(len(starts) - 1):
        most = max(most, starts[q + 1] - starts[q])
    terms = np.empty((_TERMS + 1, most), np.float32)
    for q in range(len(starts) - 1):
        i = first + q
        near = indices[starts[q] : starts[q + 1]]
        nx, ny, nz = 1e-9 * normals[i, 0], 1e-9 * normals[i, 1], 1e-9 * normals[i, 2] + 1e-30
        for j in near:
            if _alike(normals, i, j):
                nx += areas[j] * normals[j, 0]
                ny += areas[j] * normals[j, 1]
                nz += areas[j] * normals[j, 2]
        length = np.sqrt(nx * nx + ny * ny + nz * nz)
        nx, ny, nz = nx / length, ny / length, nz / length
        sign = 1.0 if nz >= 0 else -1.0
        a = -1.0 / (sign + nz)
        ux, uy, uz = 1.0 + sign * nx * nx * a, sign * nx * ny * a, -sign * nx
        vx, vy, vz = nx * ny * a, sign + ny * ny * a, -ny
        for k in range(len(near)):
            j = near[k]
            dx = (points[j, 0] - points[i, 0]) / radius
            dy = (points[j, 1] - points[i, 1]) / radius
            dz = (points[j, 2] - points[i, 2]) / radius
            x, y = dx * ux + dy * uy + dz * uz, dx * vx + dy * vy + dz * vz
            z = dx * nx + dy * ny + dz * nz
            # Weights fade towards the rim, or cells entering the ball would show as ripples.
            weight = np.sqrt(areas[j] * abs(1.0 - x * x - y * y - z * z)) * _alike(normals, i, j)
            row = (1.0, x, y, x * x, x * y, y * y, x**3, x * x * y, x * y * y, y**3, z)
            for term in range(_TERMS + 1):
                terms[term, k] = weight * row[term]
        for r in range(_TERMS):
            for c in range(r, _TERMS + 1):
                total = np.float32(0.0)
                for k in range(len(near)):
                    total += terms[r, k] * terms[c, k]
                system[r, c] = total
        _solve(system)
        fx, fy = system[1, _TERMS], system[2, _TERMS]
        fxx, fxy, fyy = 2 * system[3, _TERMS], system[4, _TERMS], 2 * system[5, _TERMS]
        stretch = 1.0 + fx * fx + fy * fy
        bend = (1 + fy * fy) * fxx - 2 * fx * fy * fxy + (1 + fx * fx) * fyy
        fitted[i, 0] = bend / (2 * stretch * np.sqrt(stretch) * radius)
        fitted[i, 1] = (fxx * fyy - fxy * fxy) / (stretch * radius) ** 2


@kernel
def _alike(normals: Array, i: int, j: int) -> bool:
    """False for the far side of a thin part, such as an ear."""
    agreement = 0.0
    for axis in range(3):
        agreement += normals[i, axis] * normals[j, axis]
    return agreement > -0.3


@kernel
def _solve(system: Array) -> None:
    """Solve in place a symmetric system given as its upper triangle and right-hand side."""
    damping = 1e-5 * system[0, 0] + 1e-20  # keeps ragged edges, with few points, finite
    for r in range(_TERMS):
        system[r, r] += damping
        for below in range(r + 1, _TERMS):
            factor = system[r, below] / system[r, r]
            for c in range(below, _TERMS + 1):
                system[below, c] -= factor * system[r, c]
    for r in range(_TERMS - 1, -1, -1):
        for c in range(r + 1, _TERMS):
            system[r, _TERMS] -= system[r, c] * system[c, _TERMS]
        system[r, _TERMS] /= system[r, r]
