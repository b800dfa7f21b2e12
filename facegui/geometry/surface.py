"""A scan made fit for geometry: centred, with sound triangles that face outwards."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.geometry.compiled import kernel
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.winding import disagreeing


@dataclass(frozen=True, eq=False)
class Surface:
    """`points + origin` are the scan's vertices, in the scan's order and units.

    Centring keeps float32 work exact enough for scans that lie far from their origin.
    """

    points: Array  # (n, 3) float64; a vertex that was not finite is at 0 and in no triangle
    triangles: Array  # (m, 3) int32
    origin: Array
    area: float
    kept: Array  # for each triangle, its index in the scan
    turned: Array  # for each triangle, whether its corners are in reverse of the scan's order

    @classmethod
    def of(cls, scan: Scan) -> "Surface":
        vertices = np.ascontiguousarray(scan.vertices, np.float64)
        finite = np.isfinite(vertices @ np.ones(3))
        if finite.sum() < 3:
            raise MalformedError("it has fewer than three usable vertices")
        usable = np.flatnonzero(finite)
        origin = np.median(vertices[usable[:: len(usable) // 1000 + 1]], axis=0)
        points = vertices - origin
        if scan.is_cloud:
            from facegui.geometry.cloud_meshing import triangulate_cloud  # imports scipy.spatial

            triangles = usable[triangulate_cloud(points[usable])].astype(np.int32)
        else:
            triangles = np.ascontiguousarray(scan.triangles, np.int32)
        areas, outwardness = _measure(points, triangles)
        kept = np.flatnonzero(areas > 0)
        if len(kept) == 0:
            raise MalformedError("its vertices do not span a surface")
        triangles = triangles.take(kept, axis=0)
        # A cloud's triangles are oriented already, and overlap too much to be walked.
        turned = np.zeros(len(kept), bool) if scan.is_cloud else disagreeing(triangles, len(points))
        if outwardness[kept] @ np.where(turned, -1.0, 1.0) < 0:
            turned = ~turned
        triangles[turned] = triangles[turned, ::-1]
        points[~finite] = 0.0
        return cls(points, triangles, origin, float(areas[kept].sum()), kept, turned)

    @cached_property
    def normals(self) -> Array:
        return vertex_normals(self.points, self.triangles)


def vertex_normals(points: Array, triangles: Array) -> Array:
    """Area-weighted unit normals; zero at a vertex that no triangle uses."""
    return unit_vectors(_sum_normals(points, triangles))


def compact(points: Array, triangles: Array) -> tuple[Array, Array]:
    """The same mesh without the vertices that no triangle uses."""
    used = np.zeros(len(points), bool)
    used[triangles.ravel()] = True
    renumbered = (np.cumsum(used) - 1).astype(np.int32)
    return points[used], renumbered[triangles]


@kernel
def _area_vector(points: Array, a: int, b: int, c: int) -> tuple[float, float, float]:
    ux, uy, uz = (
        points[b, 0] - points[a, 0],
        points[b, 1] - points[a, 1],
        points[b, 2] - points[a, 2],
    )
    vx, vy, vz = (
        points[c, 0] - points[a, 0],
        points[c, 1] - points[a, 1],
        points[c, 2] - points[a, 2],
    )
    return 0.5 * (uy * vz - uz * vy), 0.5 * (uz * vx - ux * vz), 0.5 * (ux * vy - uy * vx)


@kernel
def _measure(points: Array, triangles: Array) -> tuple[Array, Array]:
    """Each triangle's area (0 if not finite), and how far it faces away from the origin."""
    areas, outwardness = np.zeros(len(triangles)), np.zeros(len(triangles))
    for t in range(len(triangles)):
        a = triangles[t, 0]
        x, y, z = _area_vector(points, a, triangles[t, 1], triangles[t, 2])
        area = np.sqrt(x * x + y * y + z * z)
        if np.isfinite(area):
            areas[t] = area
            outwardness[t] = x * points[a, 0] + y * points[a, 1] + z * points[a, 2]
    return areas, outwardness


@kernel
def _sum_normals(points: Array, triangles: Array) -> Array:
    sums = np.zeros((len(points), 3))
    for t in range(len(triangles)):
        normal = _area_vector(points, triangles[t, 0], triangles[t, 1], triangles[t, 2])
        for corner in range(3):
            for axis in range(3):
                sums[triangles[t, corner], axis] += normal[axis]
    return sums
