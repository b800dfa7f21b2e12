"""Triangles for a point cloud, so that every later step can treat it as a mesh.

Each point is joined to its Delaunay neighbours in its own tangent plane. The result may overlap
itself here and there, which drawing, picking and resampling all tolerate.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree
from scipy.spatial import cKDTree

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.neighbours import cube_keys
from facegui.geometry.procrustes import unit_vectors

_NEIGHBOURS = 16
_LINKS = 7  # neighbours through which orientation spreads
# A denser cloud is thinned: its noise is as large as its spacing, so tangent planes are lost.
_MOST_POINTS = 120_000
_MOST_POINTS_PER_SPAN = 240


def triangulate_cloud(points: Array) -> Array:
    """(m, 3) consistently wound triangles over some or all of `points`."""
    chosen = _thinned(points)
    if len(chosen) <= _NEIGHBOURS:
        return np.empty((0, 3), np.int32)
    points = points[chosen]
    near = cKDTree(points).query(points, _NEIGHBOURS + 1)[1][:, 1:]
    offsets = points[near] - points[:, None]
    centred = offsets - offsets.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(centred.swapaxes(1, 2) @ centred)[1]
    normals = _oriented(points, axes[..., 0], near[:, :_LINKS])
    plane = np.stack([axes[..., 2], np.cross(normals, axes[..., 2])], axis=-1)
    triangles = _umbrellas(offsets @ plane, np.ascontiguousarray(near))
    low, middle, high = np.sort(triangles, axis=1).T
    distinct = np.unique((low << 42) + (middle << 21) + high, return_index=True)[1]
    return chosen[triangles[distinct]]


def _thinned(points: Array) -> Array:
    """Indices of one point per cube, which also drops duplicates."""
    low, high = np.percentile(points[:: len(points) // 10_000 + 1], [2, 98], axis=0)
    pitch = max(float(np.linalg.norm(high - low)), 1e-30) / _MOST_POINTS_PER_SPAN
    while True:
        chosen = np.unique(cube_keys(points, pitch), return_index=True)[1]
        if len(chosen) <= _MOST_POINTS:
            return chosen
        pitch *= 1.1 * np.sqrt(len(chosen) / _MOST_POINTS)


def _oriented(points: Array, normals: Array, near: Array) -> Array:
    """Spread one side along the smoothest links (Hoppe's method); each piece faces outwards."""
    count = len(points)
    source, target = np.repeat(np.arange(count), near.shape[1]), near.ravel()
    step = unit_vectors(points[target] - points[source])
    # A link along the normal jumps between two sheets, as through an ear.
    jump = abs(np.einsum("ij,ij->i", step, normals[source]))
    cost = 1.001 - abs(np.einsum("ij,ij->i", normals[source], normals[target])) + jump
    tree = minimum_spanning_tree(csr_array((cost, (source, target)), (count, count))).tocoo()
    piece = connected_components(tree, directed=False)[1]
    roots = np.unique(piece, return_index=True)[1]
    rows, columns = np.r_[tree.row, np.full(len(roots), count)], np.r_[tree.col, roots]
    forest = csr_array((np.ones(len(rows)), (rows, columns)), (count + 1, count + 1))
    order, parent = breadth_first_order(forest, count, directed=False)
    normals = normals.copy()
    _follow_parents(normals, order[1 + len(roots) :], parent)
    outwardness = np.einsum("ij,ij->i", normals, points - points.mean(axis=0))
    return normals * np.where(np.bincount(piece, outwardness) < 0, -1, 1)[piece, None]


@kernel
def _follow_parents(normals: Array, order: Array, parent: Array) -> None:
    for i in order:
        agreement = 0.0
        for axis in range(3):
            agreement += normals[i, axis] * normals[parent[i], axis]
        for axis in range(3):
            normals[i, axis] *= -1.0 if agreement < 0 else 1.0


@kernel
def _umbrellas(flat: Array, near: Array) -> Array:
    """Anticlockwise triangles (i, a, b) whose circumcircle holds no other neighbour of i."""
    count, neighbours = near.shape
    triangles = np.empty((count * neighbours, 3), np.int64)
    found = 0
    for i in range(count):
        widest = 0.0
        for a in range(neighbours):
            widest = max(widest, flat[i, a, 0] ** 2 + flat[i, a, 1] ** 2)
        for a in range(neighbours):
            ax, ay = flat[i, a, 0], flat[i, a, 1]
            # A circle through i and a is named by how far left of that edge its centre lies.
            left, right, best = np.inf, -np.inf, -1
            for b in range(neighbours):
                bx, by = flat[i, b, 0], flat[i, b, 1]
                side = ax * by - ay * bx
                if b == a or abs(side) < 1e-9 * widest:
                    continue
                offset = (bx * (bx - ax) + by * (by - ay)) / side
                if side < 0:
                    right = max(right, offset)
                elif offset < left:
                    left, best = offset, b
            radius2 = 0.25 * (ax * ax + ay * ay) * (1.0 + left * left)
            if best >= 0 and right <= left + 1e-9 and radius2 < widest:
                triangles[found, 0], triangles[found, 1] = i, near[i, a]
                triangles[found, 2] = near[i, best]
                found += 1
    return triangles[:found]
