"""Spin images with square bins, as Clement (2014, section 4.3.2) defines them.

Those of `spin_images` have bins that grow with the radius, and are normalised ring by ring.
"""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.neighbours import neighbour_blocks
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.sampling import Cells


def square_spin_images(
    cells: Cells,
    centres: Array,
    axes: Array,
    *,
    width: int,
    bin_size: float,
    support_degrees: float,
) -> Array:
    """(centres, width * width) images that sum to 1, with height upwards from row to row.

    A cell counts when its normal is less than the support angle from the axis, and the half
    height is width * bin_size / 2; equations 4.5 and 4.6 misprint both. Binning is bilinear.
    """
    centres, axes = (np.ascontiguousarray(each, np.float32) for each in (centres, axes))
    images = np.zeros((len(centres), width + 2, width + 2), np.float32)  # with a rim to spill into
    packed = np.column_stack([cells.points, cells.normals, cells.areas])
    least = float(np.cos(np.radians(support_degrees))) - 1e-6
    reach = float(np.hypot(width + 0.5, (width + 1) / 2) * bin_size)
    for rows, starts, indices in neighbour_blocks(cells.points, centres, reach):
        _fill(packed, centres[rows], axes[rows], starts, indices, 1 / bin_size, least, images[rows])
    images[:, :, 1] += images[:, :, 0]
    flat = images[:, 1:-1, 1:-1].reshape(len(centres), width * width)
    return flat / np.maximum(flat.sum(axis=1, keepdims=True), 1e-12)


def standardised(images: Array) -> Array:
    """The dot product of two of these is their images' cross-correlation, equation 4.8."""
    return unit_vectors(images - images.mean(axis=-1, keepdims=True))


@kernel
def _fill(
    packed: Array,
    centres: Array,
    axes: Array,
    starts: Array,
    indices: Array,
    bins_per_unit: float,
    least_agreement: float,
    images: Array,
) -> None:
    last = images.shape[1] - 1
    for q in range(len(centres)):
        nx, ny, nz = axes[q, 0], axes[q, 1], axes[q, 2]
        for j in indices[starts[q] : starts[q + 1]]:
            cell = packed[j]
            dx, dy, dz = cell[0] - centres[q, 0], cell[1] - centres[q, 1], cell[2] - centres[q, 2]
            beta = dx * nx + dy * ny + dz * nz
            alpha = np.sqrt(abs(dx * dx + dy * dy + dz * dz - beta * beta))
            row, column = beta * bins_per_unit + last / 2, alpha * bins_per_unit + 0.5
            supported = cell[3] * nx + cell[4] * ny + cell[5] * nz >= least_agreement
            if supported and 0.0 <= row < last and column < last:
                y, x = int(row), int(column)
                upper, lower, outer = cell[6] * (row - y), cell[6] * (y + 1 - row), column - x
                images[q, y, x] += lower * (1.0 - outer)
                images[q, y, x + 1] += lower * outer
                images[q, y + 1, x] += upper * (1.0 - outer)
                images[q, y + 1, x + 1] += upper * outer
