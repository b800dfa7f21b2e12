"""The pose on which the most candidates agree."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity, fit_similarities, fit_similarity
from facegui.methods.auto.saliency import Peaks

_TRIANGLES = 64
_SIZES = (0.55, 1.6)  # of a face against the mean, at the scale that saliency was measured at
_SIDE_MISMATCH = 1.35
_MOST_HYPOTHESES = 600
_KEPT = 12
_NORMAL_LEVER_MM = 12.0


@dataclass(frozen=True, eq=False)
class Pose:
    placement: Similarity  # from the mean face to the candidates
    score: float  # 1 when every landmark has a certain candidate just where it belongs
    chosen: Array  # for each landmark, the rank of the candidate that agrees, or -1


def wide_triangles(points: Array) -> Array:
    """Triplets of landmarks that fix a pose well. Some lie on each half of the face."""
    triplets = np.array(list(combinations(range(len(points)), 3)))
    a, b, c = points[triplets].swapaxes(0, 1)
    longest = np.linalg.norm([a - b, b - c, c - a], axis=-1).max(axis=0)
    heights = np.linalg.norm(np.cross(b - a, c - a), axis=1) / np.maximum(longest, 1e-9)
    wide = triplets[heights >= np.median(heights)]
    return np.random.default_rng(0).permutation(wide)[:_TRIANGLES]


def find_poses(
    mean: Array, normals: Array, triangles: Array, peaks: Peaks, tolerance: float
) -> list[Pose]:
    """The best hypotheses, best first. `peaks` has a row for each landmark of `mean`."""
    landmarks, ranks = _matching_triplets(mean, triangles, peaks)
    if len(landmarks) == 0:
        return []
    fits = fit_similarities(
        _with_normals(mean[landmarks], normals[landmarks]),
        _with_normals(peaks.points[landmarks, ranks], peaks.normals[landmarks, ranks]),
    )
    support = _support(mean, normals, peaks, fits, tolerance)
    support = support[np.argsort(-support.max(axis=2).sum(axis=1))[:_KEPT]]
    everyone = np.arange(len(mean))
    for _ in range(2):
        agreeing = peaks.points[everyone, support.argmax(axis=2)]
        fits = fit_similarities(mean, agreeing, support.max(axis=2) + 1e-12)
        support = _support(mean, normals, peaks, fits, tolerance)
    strongest = support.max(axis=2)
    chosen = np.where(strongest > 0.1, support.argmax(axis=2), -1)
    poses = {
        chosen[i].tobytes(): Pose(
            Similarity(fits[0][i], float(fits[1][i]), fits[2][i]),
            float(strongest[i].mean()),
            chosen[i],
        )
        for i in np.argsort(strongest.mean(axis=1))
        if _SIZES[0] < fits[1][i] < _SIZES[1]
    }
    return sorted(poses.values(), key=lambda pose: -pose.score)


def pose_through(mean: Array, normals: Array, points: Array, their_normals: Array) -> Similarity:
    """From the mean face to a person's points. Normals settle it when the points are in a line."""
    scale = fit_similarity(mean, points).scale
    return fit_similarity(
        _with_normals(mean, normals), _with_normals(points, scale * their_normals)
    )


def _with_normals(points: Array, normals: Array) -> Array:
    return np.concatenate([points, points + _NORMAL_LEVER_MM * normals], axis=-2)


def _matching_triplets(mean: Array, triangles: Array, peaks: Peaks) -> tuple[Array, Array]:
    """(n, 3) landmarks and ranks of candidate triplets that have the shape of their triangle."""
    ratios = []
    for first, second in ((0, 1), (1, 2), (0, 2)):
        a, b = triangles[:, first], triangles[:, second]
        found = np.linalg.norm(peaks.points[a, :, None] - peaks.points[b, None, :], axis=-1)
        ratio = found / np.linalg.norm(mean[a] - mean[b], axis=-1)[:, None, None]
        ratios.append(np.expand_dims(ratio, 4 - first - second))
    least = np.minimum(np.minimum(ratios[0], ratios[1]), ratios[2])
    most = np.maximum(np.maximum(ratios[0], ratios[1]), ratios[2])
    alike = (least > _SIZES[0]) & (most < _SIZES[1]) & (most < _SIDE_MISMATCH * least)
    triangle, *by_corner = np.nonzero(alike)
    landmarks, ranks = triangles[triangle], np.column_stack(by_corner)
    strength = peaks.scores[landmarks, ranks].prod(axis=1)
    best = np.argsort(-strength)[: min(_MOST_HYPOTHESES, np.count_nonzero(strength))]
    return landmarks[best], ranks[best]


def _support(
    mean: Array, normals: Array, peaks: Peaks, fits: tuple[Array, Array, Array], tolerance: float
) -> Array:
    """(hypotheses, landmarks, ranks): how well each candidate agrees in place and direction."""
    rotation, scale, translation = fits
    turned = rotation.swapaxes(-1, -2)
    expected = scale[:, None, None] * mean @ turned + translation[:, None]
    offsets = expected[:, :, None] - peaks.points
    away = (
        np.einsum("hlri,hlri->hlr", offsets, offsets)
        / (tolerance * scale[:, None, None] + 1e-9) ** 2
    )
    facing = np.einsum("hli,lri->hlr", normals @ turned, peaks.normals)
    return np.sqrt(peaks.scores) * np.exp(-away / 2) * np.clip(2.5 * facing - 1, 0, 1)
