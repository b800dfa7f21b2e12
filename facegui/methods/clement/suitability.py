"""Which places on a face make good landmarks (chapter 4), measured on faces in correspondence.

The thesis took its correspondence from a morphable model. Here a grid on the mean face is warped
to each scan's landmarks, so any labelled scans serve.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import fit_similarity, unit_vectors
from facegui.geometry.range_image import Grid, mesh_of
from facegui.geometry.square_spin_images import standardised
from facegui.geometry.surface import compact
from facegui.learning.roc import roc, separation
from facegui.methods.clement.detectors import CURVATURE_RADIUS_MM, THESIS_SPIN, local_maxima
from facegui.methods.clement.preparation import CELL_MM, Patch

RADII_MM, WIDTHS = (CURVATURE_RADIUS_MM, 20.0, 25.0), (5, 9, 13)
CURVATURES = ("Mean curvature", "Gaussian curvature")
SPIN_DESCRIPTORS = tuple(f"Spin images, {width} bins" for width in WIDTHS)
THESIS_DESCRIPTOR = SPIN_DESCRIPTORS[WIDTHS.index(THESIS_SPIN.width)]
TRUE_POSITIVES = np.linspace(0.01, 1, 100)
_REACH = 30  # cells to each side of the mean face's centre
_USUALLY_SEEN = 0.7
_RIM_MM = 9.0  # images there reach past the edge, and the thesis strikes such a choice out


@dataclass(frozen=True, eq=False)
class Sitting:
    """One face's descriptors at the points of the grid; NaN where the scan has no surface."""

    points: Array  # moved onto the mean face
    curvatures: Array  # (points, radii, 2)
    images: tuple[Array, ...]  # standardised, for each width


@dataclass(frozen=True, eq=False)
class Suitability:
    """Results on the average face. Choices and detectors are by descriptor."""

    points: Array
    triangles: Array
    maps: dict[str, Array]
    chosen: dict[str, Array]  # vertices, best first
    false_positives: dict[str, Array]  # at TRUE_POSITIVES: for chosen, and traditional, landmarks


def grid_on(mean: Array) -> Grid:
    left, bottom = mean[:, :2].mean(axis=0) - _REACH * CELL_MM
    return Grid(left, bottom, CELL_MM, 2 * _REACH + 1, 2 * _REACH + 1)


def sit(patch: Patch, landmarks: Array, mean: Array) -> Sitting:
    from scipy.interpolate import RBFInterpolator

    known, grid = np.isfinite(landmarks[:, 0]), grid_on(mean)
    flat = grid.points(np.zeros((grid.rows, grid.columns))).reshape(-1, 3)
    to_mean = fit_similarity(landmarks[known], mean[known])
    # Only what the similarity leaves is interpolated, since landmarks may be few or in a line.
    slips = landmarks[known, :2] - to_mean.inverse()(mean[known])[:, :2]
    warp = RBFInterpolator(mean[known, :2], slips, kernel="linear", degree=0, smoothing=1.0)
    places = to_mean.inverse()(flat + np.array([0, 0, mean[:, 2].mean()])) * [1, 1, 0]
    places[:, :2] += warp(flat[:, :2])
    values = np.column_stack([patch.points, patch.normals, *map(patch.curvatures, RADII_MM)])
    at = local_means(patch.points * [1, 1, 0], values, np.ones(len(values)), places, 1.2 * CELL_MM)
    seen = np.isfinite(at[:, 0])
    images = tuple(np.full((len(at), width**2), np.nan, np.float16) for width in WIDTHS)
    for width, each in zip(WIDTHS, images, strict=True):
        spin = THESIS_SPIN._replace(width=width)
        each[seen] = standardised(
            patch.spin_images(spin, at[seen, :3], unit_vectors(at[seen, 3:6]))
        )
    return Sitting(to_mean(at[:, :3]), at[:, 6:].reshape(len(at), -1, 2), images)


def measure_suitability(sittings: Sequence[Sitting], mean: Array) -> Suitability:
    points, triangles, rows, inner = _average_face(sittings, grid_on(mean))
    traditional = np.linalg.norm(points[:, None] - mean, axis=2).argmin(axis=0)
    maps, chosen, false_positives = {}, {}, {}

    def choose(name: str, merit: Array, percentile: float, radius: float) -> None:
        best = merit >= np.nanpercentile(merit[inner], percentile)
        chosen[name] = local_maxima(points, merit, best & inner, radius)

    def test(name: str, scores: Array, others: Array, least: float) -> None:
        """Scores are (faces, points, landmarks), for the chosen and the traditional landmarks."""
        passing = np.where(np.isnan(scores[..., 0]), np.nan, (scores >= least).any(axis=2))
        maps[f"{name}: detection rate"] = np.nanmean(passing, axis=0)
        rates = _false_positives(scores, chosen[name]), _false_positives(others, traditional)
        false_positives[name] = np.array(rates)

    strengths = abs(np.array([each.curvatures[rows] for each in sittings]))
    for (scale, radius), (kind, name) in product(enumerate(RADII_MM), enumerate(CURVATURES)):
        ranks = _percentile_ranks(own := strengths[:, :, scale, kind])
        maps[f"{name}, {radius:g} mm: percentile"] = merit = np.nanmean(ranks, axis=0)
        maps[f"{name}, {radius:g} mm: variance of the percentile"] = np.nanvar(ranks, axis=0)
        if radius == CURVATURE_RADIUS_MM:
            choose(name, merit, 90, radius)
            least = float(np.nanpercentile(own[:, chosen[name]], 25))
            test(name, own[..., None], own[..., None], least)

    for rank, (width, name) in enumerate(zip(WIDTHS, SPIN_DESCRIPTORS, strict=True)):
        faces = [each.images[rank][rows] for each in sittings]
        between, within, typical = _correlations(faces)
        maps[f"{name}: inter-face correlation"] = between
        maps[f"{name}: intra-face correlation"] = within
        maps[f"{name}: suitability"] = between - within
        choose(name, between - within, 95, width * THESIS_SPIN.bin_mm)
        scores, others = (
            np.array([face.astype(np.float32) @ typical[marks].T for face in faces])
            for marks in (chosen[name], traditional)
        )
        at_chosen = scores[:, chosen[name], np.arange(len(chosen[name]))]
        test(name, scores, others, float(np.nanpercentile(at_chosen, 20)))
    return Suitability(points, triangles, maps, chosen, false_positives)


def _average_face(sittings: Sequence[Sitting], grid: Grid) -> tuple[Array, Array, Array, Array]:
    """Its points and triangles, their rows in the grid, and which lie away from its rim."""
    from scipy.ndimage import distance_transform_edt

    every = np.array([each.points for each in sittings])
    counts = np.isfinite(every[..., 0]).sum(axis=0)
    seen = counts >= max(_USUALLY_SEEN * counts.max(), 2)
    points = np.nansum(every, axis=0) / np.where(seen, counts, np.nan)[:, None]
    triangles = mesh_of(points[:, 2].reshape(grid.rows, -1), grid, np.inf)[1]
    rows = np.unique(triangles)
    inset = distance_transform_edt(np.pad(seen.reshape(grid.rows, -1), 1))[1:-1, 1:-1].ravel()[rows]
    return *compact(points, triangles), rows, inset >= min(_RIM_MM / grid.pitch, inset.max())


def _percentile_ranks(values: Array) -> Array:
    from scipy.stats import rankdata

    counts = np.maximum(np.isfinite(values).sum(axis=1, keepdims=True), 1)
    return 100 * rankdata(values, axis=1, nan_policy="omit") / counts


def _correlations(faces: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Equations 4.10 and 4.9, and the mean images. Sums over pairs come from sums of images."""
    total, (counts, squares, within) = np.zeros(faces[0].shape), np.zeros((3, len(faces[0])))
    for face in faces:
        seen, images = np.isfinite(face[:, 0]), np.nan_to_num(face.astype(np.float32))
        own = (images**2).sum(axis=1)
        total, counts, squares = total + images, counts + seen, squares + own
        within += (images @ images.sum(axis=0) - own) / max(seen.sum() - 1, 1)
    between = ((total**2).sum(axis=1) - squares) / (counts * (counts - 1))
    return between, within / counts, unit_vectors(total).astype(np.float32)


def _false_positives(scores: Array, marks: Array) -> Array:
    separations = [
        separation(column, (np.arange(len(column)) != mark) * np.float32(1e3))
        for face in np.broadcast_to(scores, (*scores.shape[:2], len(marks)))
        for column, mark in zip(face.T, marks, strict=True)
        if np.isfinite(column[mark])
    ]
    curve = roc(separations)
    return np.array([curve.false_positives_at(recall) for recall in TRUE_POSITIVES])
