"""The signed distance from every vertex of one mesh to the surface of another."""

import numpy as np

from facegui.core.arrays import Array
from facegui.core.progress import Progress, silent
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.proximity import closest_points, triangles_near
from facegui.geometry.sampling import resample
from facegui.geometry.surface import compact

_QUERIES_AT_ONCE = 128
_SIDEWAYS_SLOPE = 0.7  # how far from the normal a point may lie and still be over the surface


def signed_distances(
    queries: Array,
    points: Array,
    triangles: Array,
    *,
    reach: float,
    detail: float,
    progress: Progress = silent,
) -> Array:
    """Positive on the side that the triangles face. NaN beyond `reach`, an edge or over a hole.

    Distances are exact. Sides are judged on the surface smoothed over about `detail`, since one
    triangle of a noisy scan may face anywhere.
    """
    closest = _closest(queries, *compact(points, triangles), reach, progress)
    near = np.flatnonzero(np.isfinite(closest[:, 0]))
    distances = np.full(len(queries), np.nan)
    if len(near):
        cells = resample(points, triangles, detail)
        normals = local_means(cells.points, cells.normals, cells.areas, closest[near], 2 * detail)
        offsets = queries[near] - closest[near]
        lengths = np.linalg.norm(offsets, axis=1)
        heights = np.einsum("ij,ij->i", offsets, unit_vectors(normals))
        is_over = lengths**2 - heights**2 <= (detail / 2 + _SIDEWAYS_SLOPE * abs(heights)) ** 2
        distances[near] = np.where(is_over, np.copysign(lengths, heights), np.nan)
    return distances


def _closest(
    queries: Array, points: Array, triangles: Array, reach: float, progress: Progress
) -> Array:
    """Halves the queries again and again, keeping for each half only the triangles near it."""
    from scipy.spatial import cKDTree

    closest = np.full(queries.shape, np.nan)
    rows = np.flatnonzero(np.isfinite(queries).all(axis=1))
    bounds = np.zeros(len(queries))  # the surface is no further away than its nearest vertex
    tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
    bounds[rows] = tree.query(queries[rows], distance_upper_bound=reach)[0]
    bounds = np.minimum(bounds + 1e-6 * reach, reach)
    waiting, done = [(rows, points, triangles)] if len(rows) else [], 0
    while waiting:
        rows, points, triangles = waiting.pop()
        some, bound = queries[rows], float(bounds[rows].max())
        if len(rows) <= _QUERIES_AT_ONCE or len(triangles) == 0:
            closest[rows] = closest_points(points, triangles, some, bound)[0]
            done += len(rows)
            progress("Measuring distances", done / len(queries))
            continue
        low, high = some.min(axis=0), some.max(axis=0)
        nearby = triangles_near(points, triangles, (low + high) / 2, (high - low).max() / 2 + bound)
        mesh = compact(points, nearby)
        order = np.argpartition(some[:, (high - low).argmax()], len(rows) // 2)
        waiting += [(half, *mesh) for half in np.array_split(rows[order], 2)]
    return closest
