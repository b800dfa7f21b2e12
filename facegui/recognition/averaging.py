"""Building average faces (Salah 2007, section 6.2) and clustering faces by shape (6.4)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.progress import Progress, silent
from facegui.geometry.range_image import Grid, fill_holes, rasterise
from facegui.geometry.thin_plate import ThinPlate
from facegui.learning.shapes import align_shapes, mean_shape
from facegui.methods.auto.model import load_model
from facegui.recognition.average_face import AverageFace
from facegui.recognition.faces import SALAHS_SEVEN, LocatedFace, rows_of

Construction = Literal["salah", "irfanoglu"]

_PITCH_MM = 1.4  # about 7,000 vertices
_CROP_MARGIN = 1.1
_BEFORE_THE_NOSE_MM = 10.0
_IRFANOGLU_TRIM_MM = 8.0  # Salah does not give it
_RESTARTS, _MOST_ROUNDS = 8, 50


@dataclass(frozen=True, eq=False)
class Member:
    """A face's mesh is loaded when it is needed, so that any number of them fits in memory."""

    landmarks: Array
    size: float | None
    load: Callable[[], LocatedFace]

    @classmethod
    def of(cls, face: LocatedFace) -> "Member":
        return cls(face.landmarks, face.size, lambda: face)


def build_average(
    members: Sequence[Member], construction: Construction = "salah", progress: Progress = silent
) -> AverageFace:
    """Warp each face to the consensus of their landmarks, resample, average and crop.

    The consensus is made frontal by fitting it to the detector's mean face. İrfanoğlu's
    construction, the baseline, keeps one warped face and trims it where any other is far from it.
    """
    consensus = mean_shape(np.array([member.landmarks for member in members]), load_model().mean)
    nose = consensus[rows_of("prn")[0]]
    radius = _CROP_MARGIN * float(np.linalg.norm(consensus - nose, axis=1).max())
    half = int(radius / _PITCH_MM) + 1
    grid = Grid(
        -half * _PITCH_MM, float(nose[1]) - half * _PITCH_MM, _PITCH_MM, *[2 * half + 1] * 2
    )

    def warped_depths() -> Iterator[Array]:
        for done, member in enumerate(members):
            progress("Averaging faces", done / len(members))
            face = member.load()
            points, triangles = face.front
            points = ThinPlate(face.to_upright(face.landmarks), consensus)(points)
            yield rasterise(points, triangles, grid, near=nose[2] + _BEFORE_THE_NOSE_MM)

    depth = (_mean if construction == "salah" else _trimmed_candidate)(warped_depths())
    depth[~(np.linalg.norm(grid.points(depth) - nose, axis=2) < radius)] = np.nan
    if not np.isfinite(depth).any():
        raise FaceguiError("The scans have no surface in common to average.")
    sizes = [member.size for member in members if member.size]
    size = float(np.mean(sizes)) if sizes else None
    return AverageFace(grid, depth, consensus, size, len(members))


def cluster_shapes(shapes: Array, count: int, seed: int = 0) -> Array:
    """For each of (n, 14, 3) `shapes` its cluster, by k-means on Salah's seven landmarks.

    Distances are taken after a Procrustes fit to each consensus. The best of several random
    starts is kept, and clusters are numbered from the largest.
    """
    if not 1 <= count <= len(shapes):
        raise FaceguiError(f"{count} clusters cannot be made from {len(shapes)} faces.")
    seven = rows_of(*SALAHS_SEVEN)
    shapes = align_shapes(shapes[:, seven], load_model().mean[seven])
    random = np.random.default_rng(seed)
    trials = (
        _k_means(shapes, shapes[random.choice(len(shapes), count, replace=False)])
        for _ in range(_RESTARTS)
    )
    clusters = min(trials, key=lambda trial: trial[1])[0]
    return np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]


def _k_means(shapes: Array, centres: Array) -> tuple[Array, float]:
    clusters, every = np.full(len(shapes), -1), np.arange(len(shapes))
    for _ in range(_MOST_ROUNDS):
        misses = np.array([align_shapes(shapes, centre) - centre for centre in centres])
        away = np.linalg.norm(misses, axis=3).mean(axis=2)
        before, clusters = clusters, away.argmin(axis=0)
        for empty in np.setdiff1d(np.arange(len(centres)), clusters):
            can_leave = np.bincount(clusters)[clusters] > 1
            clusters[np.where(can_leave, away[clusters, every], -1).argmax()] = empty
        if (clusters == before).all():
            break
        centres = np.array([mean_shape(shapes[clusters == i], c) for i, c in enumerate(centres)])
    return clusters, float(away[clusters, every].sum())


def _mean(depths: Iterator[Array]) -> Array:
    """Where at least a third of the faces have a surface, and across the holes within that."""
    from scipy.ndimage import binary_fill_holes

    total, seen, count = np.zeros(()), np.zeros(()), 0
    for depth in depths:
        total, seen, count = total + np.nan_to_num(depth), seen + np.isfinite(depth), count + 1
    is_common = seen >= count / 3
    mean = (total / np.where(is_common, seen, np.nan)).astype(np.float32)
    return np.where(binary_fill_holes(is_common), fill_holes(mean), np.float32(np.nan))


def _trimmed_candidate(depths: Iterator[Array]) -> Array:
    stack = np.array(list(depths))
    candidate = stack[np.isfinite(stack).sum(axis=(1, 2)).argmax()].copy()
    up, across = np.gradient(fill_holes(candidate), _PITCH_MM)
    along_normal = abs(stack - candidate) / np.sqrt(1 + across**2 + up**2)
    candidate[(along_normal > _IRFANOGLU_TRIM_MM).any(axis=0)] = np.nan
    return candidate
