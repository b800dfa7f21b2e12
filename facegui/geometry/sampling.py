"""Resampling a mesh to even cells, so that its own density stops mattering."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.procrustes import unit_vectors

# Steps of the R2 sequence, which covers a triangle evenly with any number of samples.
_STEP_U, _STEP_V = 0.7548776662466927, 0.5698402909980532
_SAMPLES_PER_PITCH = 2.0
_MOST_ALONG_A_SLIVER = 64.0


@dataclass(frozen=True, eq=False)
class Cells:
    """Area-weighted points and normals of the surface inside each cube of a grid (float32)."""

    points: Array
    normals: Array
    areas: Array

    def __len__(self) -> int:
        return len(self.points)

    def flipped(self) -> "Cells":
        return Cells(self.points, -self.normals, self.areas)


def resample(points: Array, triangles: Array, pitch: float, scale: float = 1.0) -> Cells:
    """Cells of side `pitch` on the mesh multiplied by `scale`."""
    capacity = 1 << 16
    while len(sums := _accumulate(points, triangles, pitch / scale, capacity)) == capacity:
        capacity *= 4
    centres = sums[:, :3] / sums[:, 6:] * scale
    # Nearby cells are stored together, which keeps neighbour searches in the cache.
    order = np.lexsort((centres // (3 * pitch)).T)
    sums = sums[order]
    return Cells(
        centres[order].astype(np.float32),
        unit_vectors(sums[:, 3:6]).astype(np.float32),
        (sums[:, 6] * scale**2).astype(np.float32),
    )


@kernel
def _accumulate(points: Array, triangles: Array, pitch: float, capacity: int) -> Array:
    """Per cell: position and normal times area, and area. Returns early when full."""
    slots = np.zeros(2 * capacity, np.int32)
    keys = np.empty(capacity, np.int64)
    sums = np.zeros((capacity, 7))
    used = 0
    density = _SAMPLES_PER_PITCH / pitch
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay, az = points[a, 0], points[a, 1], points[a, 2]
        ux, uy, uz = points[b, 0] - ax, points[b, 1] - ay, points[b, 2] - az
        vx, vy, vz = points[c, 0] - ax, points[c, 1] - ay, points[c, 2] - az
        nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        area = 0.5 * np.sqrt(nx * nx + ny * ny + nz * nz)
        if not area > 0.0:
            continue
        length = np.sqrt(max(ux * ux + uy * uy + uz * uz, vx * vx + vy * vy + vz * vz))
        count = int(max(area * density**2, min(length * density, _MOST_ALONG_A_SLIVER))) + 1
        share = area / count
        u = v = 1.0 / 3.0
        for _ in range(count):
            s, r = (u, v) if u + v <= 1.0 else (1.0 - u, 1.0 - v)
            x, y, z = ax + s * ux + r * vx, ay + s * uy + r * vy, az + s * uz + r * vz
            u, v = u + _STEP_U, v + _STEP_V
            u, v = u - int(u), v - int(v)
            key = (
                (int(np.floor(x / pitch)) << 42)
                + (int(np.floor(y / pitch)) << 21)
                + int(np.floor(z / pitch))
            )
            slot = ((key * 0x2545F4914F6CDD1D) >> 38) & (2 * capacity - 1)
            while slots[slot] and keys[slots[slot] - 1] != key:
                slot = (slot + 1) & (2 * capacity - 1)
            if not slots[slot]:
                keys[used] = key
                used += 1
                slots[slot] = used
                if used == capacity:
                    return sums
            cell = slots[slot] - 1
            sums[cell, 0] += share * x
            sums[cell, 1] += share * y
            sums[cell, 2] += share * z
            sums[cell, 3] += nx / count
            sums[cell, 4] += ny / count
            sums[cell, 5] += nz / count
            sums[cell, 6] += share
    return sums[:used]
