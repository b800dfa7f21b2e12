"""Iterative closest point (Salah 2007, section 6.1.2).

Each step minimises distances to tangent planes (Chen and Medioni's form), which lets surfaces
slide, so that it needs a few steps where distances to points need dozens. The planes are those
of the moving surface: an average face is smooth, while a noisy scan's normals lead a fit astray.
"""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.geometry.compiled import kernel
from facegui.geometry.nearest import NONE, NearestPoints
from facegui.geometry.procrustes import Similarity, centroid_size

_ROUGH_POINTS = 700
_MOST_STEPS = 30  # at each of the two levels
_FEWEST_PAIRS = 12
_NO_OVERLAP = "the surfaces do not overlap, so they cannot be aligned"
_ROUGH_TOLERANCE = 2.0  # times the final one


@dataclass(frozen=True, eq=False)
class IcpStep:
    transform: Similarity
    residual: float  # root mean square gap between the pairs, along the normals
    paired: float  # the share of the points that have the target's surface within reach


def icp(
    points: Array,
    normals: Array,
    target: NearestPoints,
    start: Similarity,
    *,
    reach: float,
    spacing: float,
    outlier: float = np.inf,
    tolerance: float = 0.05,
    scaling: bool = False,
) -> list[IcpStep]:
    """Move (n, 3) `points` with unit `normals` onto `target`, whose points are `spacing` apart.

    The first step is `start`, and the last the result. Lengths are in the target's units. Pairs
    further apart than `reach` are ignored, and a pair `outlier` apart has half the weight. It
    stops when a step would move the points less than `tolerance`. A few of the points do the
    early steps, and all of them the last.
    """
    if len(points) < _FEWEST_PAIRS:
        raise MalformedError(_NO_OVERLAP)
    steps: list[IcpStep] = []
    stride = max(len(points) // _ROUGH_POINTS, 1)
    centre, size = points[::stride].mean(axis=0), centroid_size(points[::stride])
    levels = [(stride, _ROUGH_TOLERANCE * tolerance)] if stride > 1 else []
    transform = start
    for every, least_move in (*levels, (1, tolerance)):
        some, pairs, pace, before = points[::every], None, 1.0, np.zeros(7)
        for _ in range(_MOST_STEPS):
            moved = transform(some).astype(np.float32)
            turned = normals[::every] @ transform.rotation.T
            pairs = target.find(moved, reach, pairs)
            pivot, lever = transform(centre), size * transform.scale
            system, squares, count = _normal_equations(
                moved, turned, pairs, target.points, pivot, lever, spacing, outlier
            )
            if count < _FEWEST_PAIRS:
                raise MalformedError(_NO_OVERLAP)
            steps.append(IcpStep(transform, float(np.sqrt(squares / count)), count / len(some)))
            free = 7 if scaling else 6
            move = np.zeros(7)
            # A plane or a ball leaves some motions open; the least-norm answer makes none.
            move[:free] = np.linalg.lstsq(system[:free, :free], system[:free, 7], rcond=1e-6)[0]
            if move @ before < -0.5 * (before @ before):  # pairs flip to and fro
                pace /= 2
            before, move = move, pace * move
            if np.linalg.norm(move) < least_move:
                break
            transform = transform.then(_motion(move, pivot, lever))
    return steps


def _motion(move: Array, pivot: Array, lever: float) -> Similarity:
    """`move` is a turn, a shift and a growth, each as a distance at `lever` from `pivot`."""
    x, y, z = (move[:3] / (2 * lever)).tolist()
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation = np.eye(3) + 2 * (skew + skew @ skew) / (1 + x * x + y * y + z * z)  # Cayley
    scale = float(np.exp(move[6] / lever))
    return Similarity(rotation, scale, pivot + move[3:6] - scale * rotation @ pivot)


@kernel
def _normal_equations(
    moved: Array,
    normals: Array,
    pairs: Array,
    points: Array,
    pivot: Array,
    lever: float,
    spacing: float,
    outlier: float,
) -> tuple[Array, float, int]:
    """The (7, 8) system with its right-hand side, the sum of squared gaps, and their number."""
    system, row = np.zeros((7, 8)), np.empty(8)
    squares, count = 0.0, 0
    for i in range(len(moved)):
        j = pairs[i]
        if j == NONE:
            continue
        nx, ny, nz = normals[i, 0], normals[i, 1], normals[i, 2]
        dx, dy, dz = (
            points[j, 0] - moved[i, 0],
            points[j, 1] - moved[i, 1],
            points[j, 2] - moved[i, 2],
        )
        gap = dx * nx + dy * ny + dz * nz
        if dx * dx + dy * dy + dz * dz - gap * gap > (1.5 * spacing + abs(gap)) ** 2:
            continue  # beside the surface, past its edge or over a hole
        x, y, z = moved[i, 0] - pivot[0], moved[i, 1] - pivot[1], moved[i, 2] - pivot[2]
        x, y, z = x / lever, y / lever, z / lever
        row[0], row[1], row[2] = y * nz - z * ny, z * nx - x * nz, x * ny - y * nx
        row[3], row[4], row[5], row[6], row[7] = nx, ny, nz, x * nx + y * ny + z * nz, gap
        weight = 1.0 / (1.0 + (gap / outlier) ** 2)
        for a in range(7):
            weighted = weight * row[a]
            for b in range(8):
                system[a, b] += weighted * row[b]
        squares += gap * gap
        count += 1
    return system, squares, count
