"""The triplets of landmarks that fix a pose well, and drawing their candidates (section 6.5.1)."""

from itertools import combinations

import numpy as np

from facegui.core.arrays import Array

LEAST_AREA_MM2, LEAST_ANGLE_DEGREES = 1000.0, 30.0
_FEWEST = 4


def every_triplet(count: int) -> Array:
    return np.array(list(combinations(range(count), 3)), int).reshape(-1, 3)


def sides_of(corners: Array) -> Array:
    """(..., 3) lengths for (..., 3, 3) corners."""
    return np.linalg.norm(corners - np.roll(corners, 1, axis=-2), axis=-1)


def area_and_angle(corners: Array) -> tuple[Array, Array]:
    """Each triangle's area, and its smallest angle in degrees."""
    a, b, c = np.moveaxis(corners, -2, 0)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=-1) / 2
    longer = np.sort(sides_of(corners), axis=-1)[..., 1:].prod(axis=-1)
    return area, np.degrees(np.arcsin(np.minimum(2 * area / np.maximum(longer, 1e-12), 1)))


def valid_triplets(
    mean: Array,
    least_area: float = LEAST_AREA_MM2,
    least_angle: float = LEAST_ANGLE_DEGREES,
    usable: Array | None = None,
) -> Array:
    """Among the `usable` landmarks. Where hardly any pass, those that come nearest are added."""
    usable = np.arange(len(mean)) if usable is None else usable
    triplets = usable[every_triplet(len(usable))]
    area, angle = area_and_angle(mean[triplets])
    margin = np.minimum(area / max(least_area, 1e-9), angle / max(least_angle, 1e-9))
    return triplets[np.argsort(-margin)[: max(np.count_nonzero(margin >= 1), _FEWEST)]]


def draw_triplets(
    triplets: Array, landmarks: Array, count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """(count, 3) landmarks, and for each an index into the candidates' sorted `landmarks`."""
    chosen = triplets[random.integers(len(triplets), size=count)]
    first, end = (np.searchsorted(landmarks, chosen, side) for side in ("left", "right"))
    return chosen, random.integers(first, end)


def iterations_needed(inlier_share: float, certainty: float = 0.99) -> int:
    """Equation 6.14, where the share is of inliers among all candidates."""
    return int(np.ceil(np.log(1 - certainty) / np.log(1 - min(inlier_share, 0.5) ** 3)))
