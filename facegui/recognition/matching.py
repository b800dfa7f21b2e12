"""Distances between registered faces (Salah 2007, sections 6.6 and 6.7).

A face is its relief: its height above each vertex of the average face, NaN where it has none.
"""

from functools import cached_property
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.geometry.compiled import kernel
from facegui.recognition.average_face import AverageFace
from facegui.recognition.faces import rows_of

Measure = Literal["difference", "trimmed", "eigenfaces"]
Fragment = Literal["face", "left-eye", "right-eye", "nose", "mouth", "centre"]

_TRIMMED_SHARE = 0.02
_EXPLAINED_VARIANCE = 0.95
_MOST_TRAINING_FACES, _FEWEST_TRAINING_FACES = 500, 3
_LEAST_SHARED = 0.1
_ROWS_AT_ONCE = 64
# Salah gives the fragments' sizes but no outlines. Each is the box around some landmarks, grown
# by (sideways, down, up) mm to about his share of the face.
_FRAGMENTS = {
    "left-eye": (("en_l", "ex_l"), (2, 7, 7)),
    "right-eye": (("en_r", "ex_r"), (2, 7, 7)),
    "nose": (("al_r", "al_l", "sn"), (0, 0, 16)),
    "mouth": (("ch_r", "ch_l", "ls", "li"), (3, 1, 1)),
    "centre": (("al_r", "al_l", "sn", "n"), (9, 3, 10)),
}


def fragment_vertices(average: AverageFace, fragment: Fragment) -> Array:
    if fragment == "face":
        return np.arange(len(average.vertices))
    names, (sideways, down, up) = _FRAGMENTS[fragment]
    marks, places = average.landmarks[rows_of(*names), :2], average.vertices[:, :2]
    low, high = marks.min(axis=0) - (sideways, down), marks.max(axis=0) + np.array([sideways, up])
    return np.flatnonzero(((places >= low) & (places <= high)).all(axis=1))


class Matcher:
    """One probe at a time against (faces, vertices) `reliefs`.

    Distances are per vertex, so those on averages of different sizes can be compared. Two faces
    with almost no surface in common are infinitely far apart.
    """

    def __init__(self, reliefs: Array, average: AverageFace, fragment: Fragment = "face") -> None:
        self._reliefs, self._average = np.ascontiguousarray(reliefs, np.float32), average
        self._vertices = fragment_vertices(average, fragment)
        is_whole = fragment == "face"
        self._parts = self._reliefs if is_whole else self._reliefs.take(self._vertices, axis=1)

    def distances(self, relief: Array, measure: Measure = "difference") -> Array:
        part = relief[self._vertices].astype(np.float32)
        if measure == "difference":
            return point_set_differences(self._parts, part)
        if measure == "trimmed":
            return trimmed_differences(self._parts, part)
        axes, weights, is_seen = self._eigenspace
        away = np.linalg.norm(weights - axes @ self._filled(relief), axis=1) / np.sqrt(len(part))
        return np.where(is_seen & _shows_enough(part), away, np.inf)

    @property
    def dimensions(self) -> tuple[int, int]:
        """How many vertices, and how many eigenfaces."""
        return len(self._vertices), len(self._eigenspace[0])

    @cached_property
    def _eigenspace(self) -> tuple[Array, Array, Array]:
        """The eigenfaces, and each face's weights. The mean cancels in a difference of weights."""
        from sklearn.decomposition import PCA

        some = self._reliefs[:: -(-len(self._reliefs) // _MOST_TRAINING_FACES)]
        training = np.array([self._filled(relief) for relief in some])
        if len(np.unique(training.sum(axis=1))) < _FEWEST_TRAINING_FACES:
            raise FaceguiError("Eigenfaces need a gallery of at least three different faces.")
        axes = PCA(_EXPLAINED_VARIANCE, svd_solver="full").fit(training).components_
        weights = np.array([axes @ self._filled(relief) for relief in self._reliefs])
        return axes, weights, np.array([_shows_enough(part) for part in self._parts])

    def _filled(self, relief: Array) -> Array:
        return self._average.filled(relief)[self._vertices]


@kernel
def point_set_differences(faces: Array, probe: Array) -> Array:
    """The root mean square difference, over the values that both have."""
    distances = np.full(len(faces), np.inf)
    for face in range(len(faces)):
        total = shared = np.float32(0)
        for i in range(len(probe)):
            square = (faces[face, i] - probe[i]) ** 2
            is_shared = square == square
            total += square if is_shared else np.float32(0)
            shared += np.float32(is_shared)
        if shared > _LEAST_SHARED * len(probe):
            distances[face] = np.sqrt(total / shared)
    return distances


def trimmed_differences(faces: Array, probe: Array) -> Array:
    """The mean absolute difference, without the worst 2% of the values that both have."""
    distances = np.empty(len(faces))
    most = int(_TRIMMED_SHARE * len(probe)) + 1
    for first in range(0, len(faces), _ROWS_AT_ONCE):
        gaps = abs(faces[first : first + _ROWS_AT_ONCE] - probe)
        shared = np.count_nonzero(gaps == gaps, axis=1)
        gaps = np.fmax(gaps, 0)
        gaps.partition(-most, axis=1)
        dropped = (_TRIMMED_SHARE * shared).astype(int)
        worst = np.sort(gaps[:, -most:], axis=1)
        total = gaps[:, :-most].sum(axis=1)
        total += (worst * (np.arange(most) < most - dropped[:, None])).sum(axis=1)
        mean = total / np.maximum(shared - dropped, 1)
        is_enough = shared > _LEAST_SHARED * len(probe)
        distances[first : first + _ROWS_AT_ONCE] = np.where(is_enough, mean, np.inf)
    return distances


def _shows_enough(part: Array) -> bool:
    return bool(np.isfinite(part).mean() > _LEAST_SHARED)
