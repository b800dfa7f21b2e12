"""Meshing the grid of points that a range scanner gives."""

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError

# In typical edges. A side of the nose seen at 84 degrees stays; a step to the neck does not.
_LONGEST_EDGE = 10


def mesh_grid(points: Array, valid: Array) -> tuple[Array, Array]:
    """The valid points of a (rows, columns, 3) grid, row by row, and triangles facing +z."""
    vertices = points[valid]
    if len(vertices) < 3:
        raise MalformedError("it has fewer than three valid points")
    index = np.full(valid.shape, -1, np.int32)
    index[valid] = np.arange(len(vertices))
    cells = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    cells = cells.reshape(-1, 4)
    present = (cells >= 0).sum(axis=1)
    whole, three = cells[present == 4], cells[present == 3]
    triangles = np.concatenate(
        [whole[:, :3], whole[:, [0, 2, 3]], three[three >= 0].reshape(-1, 3)]
    )
    if len(triangles) == 0:
        return vertices, triangles
    edges = vertices[triangles[:, [1, 2, 0]]] - vertices[triangles]
    lengths = np.linalg.norm(edges, axis=2)
    joined = lengths.max(axis=1) <= _LONGEST_EDGE * np.median(lengths)
    faces_away = np.cross(edges[joined, 0], edges[joined, 1])[:, 2].sum() < 0
    return vertices, triangles[joined, ::-1] if faces_away else triangles[joined]
