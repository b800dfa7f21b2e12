"""Making a mesh's triangles agree on which side is the outside."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel

# Past this many triangles at a vertex, searching them for a shared edge would be quadratic.
_BUSIEST_VERTEX = 64


@kernel
def disagreeing(triangles: Array, vertex_count: int) -> Array:
    """Which triangles are wound against the majority of their connected piece."""
    starts = np.zeros(vertex_count + 2, np.int64)
    for t in range(len(triangles)):
        for corner in range(3):
            starts[triangles[t, corner] + 2] += 1
    for vertex in range(vertex_count):
        starts[vertex + 2] += starts[vertex + 1]
    touching = np.empty(3 * len(triangles), np.int32)
    for t in range(len(triangles)):
        for corner in range(3):
            touching[starts[triangles[t, corner] + 1]] = t
            starts[triangles[t, corner] + 1] += 1

    flipped = np.zeros(len(triangles), np.bool_)
    seen = np.zeros(len(triangles), np.bool_)
    queue = np.empty(len(triangles), np.int32)
    head = tail = 0
    for seed in range(len(triangles)):
        if seen[seed]:
            continue
        first, flips = tail, 0
        seen[seed], queue[tail] = True, seed
        tail += 1
        while head < tail:
            t = queue[head]
            head += 1
            for corner in range(3):
                a, b = triangles[t, corner], triangles[t, (corner + 1) % 3]
                sharing, other, same_way = 0, 0, False
                for k in range(starts[a], min(starts[a + 1], starts[a] + _BUSIEST_VERTEX)):
                    s = touching[k]
                    p, q, r = triangles[s, 0], triangles[s, 1], triangles[s, 2]
                    if s != t and (p == b) | (q == b) | (r == b):
                        sharing, other = sharing + 1, s
                        same_way = (p == a and q == b) or (q == a and r == b) or (r == a and p == b)
                # An edge of three or more triangles says nothing about sides.
                if sharing == 1 and not seen[other]:
                    seen[other], queue[tail] = True, other
                    tail += 1
                    flipped[other] = flipped[t] != same_way
                    flips += flipped[other]
        if 2 * flips > tail - first:
            for k in range(first, tail):
                flipped[queue[k]] = not flipped[queue[k]]
    return flipped
