"""Spin images (Clement 2014, section 4.3): the surface around a point, free of pose."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.neighbours import cube_keys, neighbour_blocks
from facegui.geometry.sampling import Cells

RINGS, HEIGHTS = 9, 13
# Each ring ends with two more numbers: how its normals agree with the axis, and its coverage.
RING_LENGTH = HEIGHTS + 2
# Surface that faces away from the axis is the inside of a mouth or the back of an ear.
_LEAST_AGREEMENT = -0.5
_CUBES_PER_RADIUS = 1.75
_FLOAT = np.float32  # twice as many fit in a vector register


def spin_images(cells: Cells, centres: Array, axes: Array, radius: float) -> Array:
    """(centres, RINGS * RING_LENGTH) descriptors about unit `axes`.

    Binning is bilinear, bins grow taller with the ring so that near rings resolve fine relief,
    and each ring is normalised, so a missing half of the surface changes little.
    """
    centres, axes = (np.ascontiguousarray(each, np.float32) for each in (centres, axes))
    images = np.zeros((len(centres), RINGS * RING_LENGTH), np.float32)
    if len(centres) == 0:
        return images
    packed = np.column_stack([cells.points, cells.normals, cells.areas])
    # The centres in one cube share a search for neighbours, which would cost as much as binning.
    side = radius / _CUBES_PER_RADIUS
    _, first, cube = np.unique(cube_keys(centres, side), return_index=True, return_inverse=True)
    middles = (np.floor(centres[first] / side) + 0.5) * side
    members, bounds = np.argsort(cube), np.r_[0, np.cumsum(np.bincount(cube))]
    for rows, starts, indices in neighbour_blocks(cells.points, middles, radius + 0.87 * side):
        in_block = bounds[rows.start : rows.stop + 1]
        _spin(packed, centres, axes, members, in_block, starts, indices, float(radius), images)
    return images


def as_image(descriptor: Array) -> Array:
    """Height upwards, and distance from the axis to the right."""
    return descriptor.reshape(RINGS, RING_LENGTH)[:, :HEIGHTS].T


@kernel
def _spin(
    packed: Array,
    centres: Array,
    axes: Array,
    members: Array,
    bounds: Array,
    starts: Array,
    indices: Array,
    radius: float,
    images: Array,
) -> None:
    for cube in range(len(starts) - 1):
        count = starts[cube + 1] - starts[cube]
        near, placed = np.empty((7, count), np.float32), np.empty((4, count), np.float32)
        counted = np.empty(count + 1, np.uint32)
        for k in range(count):
            for column in range(7):
                near[column, k] = packed[indices[starts[cube] + k], column]
        for q in members[bounds[cube] : bounds[cube + 1]]:
            _place(near, centres[q], axes[q], radius, placed)
            _bin(placed, counted, images[q])
            _normalise(images[q], radius / (RINGS - 1))


@kernel
def _place(near: Array, centre: Array, axis: Array, radius: float, placed: Array) -> None:
    """Each neighbour's ring, level, agreement and weight, in a loop simple enough to vectorise."""
    x, y, z, nx, ny, nz = centre[0], centre[1], centre[2], axis[0], axis[1], axis[2]
    per_ring, middle = _FLOAT((RINGS - 1) / radius), _FLOAT((HEIGHTS - 1) / 2)
    for k in range(near.shape[1]):
        dx, dy, dz = near[0, k] - x, near[1, k] - y, near[2, k] - z
        away, height = dx * dx + dy * dy + dz * dz, dx * nx + dy * ny + dz * nz
        outward = np.sqrt(abs(away - height * height))
        placed[0, k] = outward * per_ring
        placed[1, k] = middle + middle * height / (_FLOAT(0.1 * radius) + _FLOAT(0.85) * outward)
        placed[3, k] = _FLOAT(away <= _FLOAT(radius * radius))
    for k in range(near.shape[1]):
        agreement = near[3, k] * nx + near[4, k] * ny + near[5, k] * nz
        placed[2, k] = agreement
        placed[3, k] *= near[6, k] * _FLOAT(agreement > _FLOAT(_LEAST_AGREEMENT))
    for k in range(near.shape[1]):
        placed[0, k] = min(placed[0, k], _FLOAT(RINGS - 1.001))
        placed[1, k] = min(max(placed[1, k], _FLOAT(0)), _FLOAT(HEIGHTS - 1.001))


@kernel
def _bin(placed: Array, counted: Array, image: Array) -> None:
    count = np.uint64(0)
    for k in range(placed.shape[1]):
        counted[count] = k
        count += np.uint64(placed[3, k] > 0)
    for i in range(count):
        k = counted[i]
        ring, level = np.int32(placed[0, k]), np.int32(placed[1, k])
        outer, upper = placed[3, k] * (placed[0, k] - _FLOAT(ring)), placed[1, k] - _FLOAT(level)
        at, low = np.uint64(ring * RING_LENGTH), np.uint64(level)
        for weight in (placed[3, k] - outer, outer):
            image[at + low] += weight - weight * upper
            image[at + low + np.uint64(1)] += weight * upper
            image[at + np.uint64(HEIGHTS)] += weight * placed[2, k]
            at += np.uint64(RING_LENGTH)


@kernel
def _normalise(image: Array, ring_width: float) -> None:
    for r in range(RINGS):
        at, total = r * RING_LENGTH, 1e-6
        for h in range(at, at + HEIGHTS):
            total += image[h]
        for h in range(at, at + HEIGHTS):
            image[h] = np.sqrt(abs(image[h]) / _FLOAT(total))
        image[at + HEIGHTS] /= total
        image[at + HEIGHTS + 1] = min(0.5 * total / (2 * np.pi * (r + 0.2) * ring_width**2), 1.5)
