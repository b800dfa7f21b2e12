"""Spin images (Clement 2014, section 4.3): the surface around a point, free of pose."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.neighbours import neighbour_blocks
from facegui.geometry.sampling import Cells

RINGS, HEIGHTS = 9, 13
# Each ring ends with two more numbers: how its normals agree with the axis, and its coverage.
RING_LENGTH = HEIGHTS + 2
# Surface that faces away from the axis is the inside of a mouth or the back of an ear.
_LEAST_AGREEMENT = -0.5


def spin_images(cells: Cells, centres: Array, axes: Array, radius: float) -> Array:
    """(centres, RINGS * RING_LENGTH) descriptors about unit `axes`.

    Binning is bilinear, bins grow taller with the ring so that near rings resolve fine relief,
    and each ring is normalised, so a missing half of the surface changes little.
    """
    centres, axes = (np.ascontiguousarray(each, np.float32) for each in (centres, axes))
    images = np.zeros((len(centres), RINGS * RING_LENGTH), np.float32)
    packed = np.column_stack([cells.points, cells.normals, cells.areas])
    for rows, starts, indices in neighbour_blocks(cells.points, centres, radius):
        _spin(packed, centres[rows], axes[rows], starts, indices, float(radius), images[rows])
    return images


def as_image(descriptor: Array) -> Array:
    """Height upwards, and distance from the axis to the right."""
    return descriptor.reshape(RINGS, RING_LENGTH)[:, :HEIGHTS].T


@kernel
def _spin(
    packed: Array,
    centres: Array,
    axes: Array,
    starts: Array,
    indices: Array,
    radius: float,
    images: Array,
) -> None:
    ring_width = radius / (RINGS - 1)
    middle = (HEIGHTS - 1) / 2
    for q in range(len(centres)):
        image = images[q]
        x, y, z = centres[q, 0], centres[q, 1], centres[q, 2]
        nx, ny, nz = axes[q, 0], axes[q, 1], axes[q, 2]
        for j in indices[starts[q] : starts[q + 1]]:
            agreement = packed[j, 3] * nx + packed[j, 4] * ny + packed[j, 5] * nz
            dx, dy, dz = packed[j, 0] - x, packed[j, 1] - y, packed[j, 2] - z
            height = dx * nx + dy * ny + dz * nz
            outward = np.sqrt(abs(dx * dx + dy * dy + dz * dz - height * height))
            ring = min(outward / ring_width, RINGS - 1.001)
            level = middle + middle * height / (0.1 * radius + 0.85 * outward)
            level = min(max(level, 0.0), HEIGHTS - 1.001)
            at = np.uint64(int(ring) * RING_LENGTH)
            low = np.uint64(level)
            upper = level - low
            area = packed[j, 6] * (agreement > _LEAST_AGREEMENT)
            outer = area * (ring - int(ring))
            for weight in (area - outer, outer):
                image[at + low] += weight * (1.0 - upper)
                image[at + low + np.uint64(1)] += weight * upper
                image[at + np.uint64(HEIGHTS)] += weight * agreement
                at += np.uint64(RING_LENGTH)
        for r in range(RINGS):
            row = image[r * RING_LENGTH : (r + 1) * RING_LENGTH]
            total = 1e-6
            for h in range(HEIGHTS):
                total += row[h]
            for h in range(HEIGHTS):
                row[h] = np.sqrt(row[h] / total)
            row[HEIGHTS] /= total
            row[HEIGHTS + 1] = min(0.5 * total / (2 * np.pi * (r + 0.2) * ring_width**2), 1.5)
