"""Fixed-radius neighbour search.

scipy's `query_ball_point` holds the GIL and builds Python lists, which stalls the window.
"""

from collections.abc import Iterator

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel

_AXIS_BITS = 21
_BLOCK_ENTRIES = 1 << 19  # a block of results stays in the processor's cache


def neighbour_blocks(
    points: Array, queries: Array, radius: float
) -> Iterator[tuple[slice, Array, Array]]:
    """Yield (rows, starts, indices) for successive blocks of `queries`.

    The points within `radius` of the block's i-th query are `indices[starts[i]:starts[i + 1]]`.
    `indices` is overwritten by the next block.
    """
    points, queries = (np.ascontiguousarray(each, np.float32) for each in (points, queries))
    origin = points.min(axis=0) - np.float32(2 * radius)
    keys = _cell_keys(points, origin, float(radius))
    order = np.argsort(keys).astype(np.int32)
    keys, columns = keys[order], np.ascontiguousarray(points[order].T)
    query_keys = _cell_keys(queries, origin, float(radius))
    indices = np.empty(_BLOCK_ENTRIES + len(points), np.int32)
    done = 0
    while done < len(queries):
        rest = slice(done, done + _BLOCK_ENTRIES // 8)
        starts = _gather(
            columns, keys, order, queries[rest], query_keys[rest], float(radius), indices
        )
        yield slice(done, done + len(starts) - 1), starts, indices
        done += len(starts) - 1


def local_means(
    points: Array, values: Array, weights: Array, queries: Array, radius: float
) -> Array:
    """Means of (n, k) `values` near each query, fading to nothing at `radius`; else NaN."""
    points, values, weights, queries = (
        np.ascontiguousarray(each, np.float32) for each in (points, values, weights, queries)
    )
    means = np.empty((len(queries), values.shape[1]), np.float32)
    for rows, starts, indices in neighbour_blocks(points, queries, radius):
        _average(points, values, weights, queries[rows], starts, indices, radius**-2, means[rows])
    return means


def cube_keys(points: Array, side: float) -> Array:
    """One integer for all the points in each cube of a grid."""
    most = 1 << (_AXIS_BITS - 2)
    cubes = np.clip(np.floor(points / side), -most, most).astype(np.int64)
    return cubes @ [1 << 2 * _AXIS_BITS, 1 << _AXIS_BITS, 1]


def separated_peaks(points: Array, scores: Array, count: int, spacing: float) -> Array:
    """Indices of up to `count` best points with a positive score, at least `spacing` apart."""
    remaining = np.flatnonzero(scores > 0)
    peaks: list[int] = []
    while len(remaining) and len(peaks) < count:
        peaks.append(remaining[scores[remaining].argmax()])
        away = ((points[remaining] - points[peaks[-1]]) ** 2).sum(axis=1)
        remaining = remaining[away >= spacing**2]
    return np.array(peaks, int)


@kernel
def _cell_keys(points: Array, origin: Array, cell: float) -> Array:
    keys = np.zeros(len(points), np.int64)
    last = (1 << _AXIS_BITS) - 2.0
    for i in range(len(points)):
        for axis in range(3):
            steps = (points[i, axis] - origin[axis]) / cell
            keys[i] = (keys[i] << _AXIS_BITS) + int(min(steps, last) if steps > 1.0 else 1.0)
    return keys


@kernel
def _first_at_least(keys: Array, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _gather(
    columns: Array,
    keys: Array,
    order: Array,
    queries: Array,
    query_keys: Array,
    radius: float,
    indices: Array,
) -> Array:
    starts = np.zeros(len(queries) + 1, np.int64)
    spans = np.zeros((9, 2), np.uint64)
    limit = np.float32(radius * radius)
    filled, previous = np.uint64(0), -1
    for q in range(len(queries)):
        if filled > _BLOCK_ENTRIES - 1:
            return starts[: q + 1]
        if query_keys[q] != previous:
            previous = query_keys[q]
            # Three cells along z are adjacent in key order, so 27 cells are nine spans.
            for span in range(9):
                key = previous + ((((span // 3 - 1) << _AXIS_BITS) + span % 3 - 1) << _AXIS_BITS)
                spans[span, 0] = _first_at_least(keys, key - 1)
                spans[span, 1] = _first_at_least(keys, key + 2)
        x, y, z = queries[q, 0], queries[q, 1], queries[q, 2]
        for span in range(9):
            for j in range(spans[span, 0], spans[span, 1]):
                dx, dy, dz = columns[0, j] - x, columns[1, j] - y, columns[2, j] - z
                indices[filled] = order[j]
                filled += np.uint64(dx * dx + dy * dy + dz * dz <= limit)
        starts[q + 1] = filled
    return starts


@kernel
def _average(
    points: Array,
    values: Array,
    weights: Array,
    queries: Array,
    starts: Array,
    indices: Array,
    inverse_radius2: float,
    means: Array,
) -> None:
    for q in range(len(queries)):
        total = 0.0
        for k in range(values.shape[1]):
            means[q, k] = 0.0
        for j in indices[starts[q] : starts[q + 1]]:
            away = 0.0
            for axis in range(3):
                away += (points[j, axis] - queries[q, axis]) ** 2
            weight = weights[j] * (1.0 - away * inverse_radius2) ** 2
            total += weight
            for k in range(values.shape[1]):
                means[q, k] += weight * values[j, k]
        for k in range(values.shape[1]):
            means[q, k] /= total
