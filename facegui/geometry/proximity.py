"""The part of a mesh that lies near a point: closest points and plane sections.

These scan every triangle. For a few dozen queries that is quicker than building a tree.
"""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.procrustes import unit_vectors


def triangles_near(points: Array, triangles: Array, centre: Array, reach: float) -> Array:
    """The triangles whose bounding boxes come within `reach` of `centre` on every axis."""
    return _overlapping(points, triangles, centre - reach, centre + reach)


def closest_points(
    points: Array, triangles: Array, queries: Array, reach: float
) -> tuple[Array, Array]:
    """The closest point of the mesh to each query, and the normal there; NaN beyond `reach`."""
    closest, normals = np.full((2, len(queries), 3), np.nan)
    if len(queries) == 0:
        return closest, normals
    low, high = queries.min(axis=0) - reach, queries.max(axis=0) + reach
    corners = points.take(_overlapping(points, triangles, low, high), axis=0)
    _closest(corners, np.ascontiguousarray(queries, np.float64), float(reach), closest, normals)
    return closest, unit_vectors(normals)


def section(points: Array, triangles: Array, through: Array, normal: Array, reach: float) -> Array:
    """(segments, 2, 3) where the plane cuts the mesh within about `reach` of `through`."""
    corners = points.take(triangles_near(points, triangles, through, reach), axis=0)
    heights = (corners.reshape(-1, 3) @ normal - through @ normal).reshape(-1, 3)
    above = heights > 0
    triangle, start = np.nonzero(above != above[:, [1, 2, 0]])  # two edges of each cut triangle
    end = (start + 1) % 3
    share = heights[triangle, start] / (heights[triangle, start] - heights[triangle, end])
    first, last = corners[triangle, start], corners[triangle, end]
    return (first + share[:, None] * (last - first)).reshape(-1, 2, 3)


@kernel
def _overlapping(points: Array, triangles: Array, low: Array, high: Array) -> Array:
    outside = np.zeros(len(points), np.uint8)  # one bit for each face of the box
    for i in range(len(points)):
        for axis in range(3):
            sides = (points[i, axis] < low[axis]) + 2 * (points[i, axis] > high[axis])
            outside[i] |= sides << (2 * axis)
    found = np.empty_like(triangles)
    count = 0
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        if not outside[a] & outside[b] & outside[c]:
            found[count, 0], found[count, 1], found[count, 2] = a, b, c
            count += 1
    return found[:count]


@kernel
def _closest(corners: Array, queries: Array, reach: float, closest: Array, normals: Array) -> None:
    best = np.full(len(queries), reach * reach)
    for t in range(len(corners)):
        ax, ay, az = corners[t, 0, 0], corners[t, 0, 1], corners[t, 0, 2]
        ux, uy, uz = corners[t, 1, 0] - ax, corners[t, 1, 1] - ay, corners[t, 1, 2] - az
        vx, vy, vz = corners[t, 2, 0] - ax, corners[t, 2, 1] - ay, corners[t, 2, 2] - az
        uu, vv = ux * ux + uy * uy + uz * uz, vx * vx + vy * vy + vz * vz
        uv = ux * vx + uy * vy + uz * vz
        for q in range(len(queries)):
            px, py, pz = queries[q, 0] - ax, queries[q, 1] - ay, queries[q, 2] - az
            if px * px + py * py + pz * pz > 2.0 * (best[q] + max(uu, vv)):
                continue
            pu, pv = px * ux + py * uy + pz * uz, px * vx + py * vy + pz * vz
            determinant = uu * vv - uv * uv
            along_far_edge = min(max((pv - pu + uu - uv) / (uu + vv - 2 * uv), 0.0), 1.0)
            # The answer is inside the triangle or on one of its three edges.
            for s, r in (
                ((vv * pu - uv * pv) / determinant, (uu * pv - uv * pu) / determinant),
                (min(max(pu / uu, 0.0), 1.0), 0.0),
                (0.0, min(max(pv / vv, 0.0), 1.0)),
                (1.0 - along_far_edge, along_far_edge),
            ):
                x, y, z = s * ux + r * vx, s * uy + r * vy, s * uz + r * vz
                away = (x - px) ** 2 + (y - py) ** 2 + (z - pz) ** 2
                if s >= 0.0 and r >= 0.0 and s + r <= 1.0 + 1e-12 and away < best[q]:
                    best[q] = away
                    closest[q, 0], closest[q, 1], closest[q, 2] = ax + x, ay + y, az + z
                    normals[q, 0] = uy * vz - uz * vy
                    normals[q, 1] = uz * vx - ux * vz
                    normals[q, 2] = ux * vy - uy * vx
