"""Putting refined landmarks on the surface, and gathering the signs that one may be wrong."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.proximity import closest_points
from facegui.geometry.sampling import resample
from facegui.geometry.spin_images import spin_images
from facegui.methods.auto.model import AutoModel
from facegui.methods.auto.refine import Refined
from facegui.methods.auto.saliency import CELL_MM, NORMAL_RADIUS_MM, SPIN_RADIUS_MM
from facegui.methods.auto.views import FRONT

_WIDEST_HOLE_MM = 14.0  # further than this from any surface, the scan does not cover a landmark
_OVER_A_HOLE_MM = 1.3


@dataclass(frozen=True, eq=False)
class Landed:
    """Per landmark, in the frame of the mean face."""

    positions: Array
    gaps: Array  # from where it was regressed to the surface
    covered: Array
    estimate: Array


def land(refined: Refined, shape: Array) -> Landed:
    """A landmark over a hole stays where it is; the hole's rim would be a wrong answer."""
    closest = closest_points(refined.points, refined.triangles, shape, _WIDEST_HOLE_MM)[0]
    gaps = np.nan_to_num(np.linalg.norm(closest - shape, axis=1), nan=_WIDEST_HOLE_MM)
    covered = gaps < _WIDEST_HOLE_MM
    unseen = refined.views[FRONT].missing(shape, 1.5)
    estimate = ~covered | (gaps > _OVER_A_HOLE_MM) & (unseen > 0.4) | (gaps > 4 * _OVER_A_HOLE_MM)
    return Landed(np.where(estimate[:, None], shape, closest), gaps, covered, estimate)


def likeness(model: AutoModel, refined: Refined, landed: Landed) -> Array:
    """Each anchor's saliency where it ended up, at the scale of the mean face."""
    cells, centres = (
        resample(refined.points, refined.triangles, CELL_MM),
        landed.positions[model.anchors],
    )
    if len(cells) == 0:
        return np.zeros(len(centres))
    axes = local_means(cells.points, cells.normals, cells.areas, centres, NORMAL_RADIUS_MM)
    axes = np.nan_to_num(axes)
    if axes[:, 2].sum() < 0:  # wound inside out
        cells, axes = cells.flipped(), -axes
    images = spin_images(cells, centres, unit_vectors(axes), SPIN_RADIUS_MM)
    return model.saliency.probabilities(images)[np.arange(len(centres)), model.classes + 1]


def signs_of_doubt(model: AutoModel, refined: Refined, landed: Landed, alike: Array) -> Array:
    """(landmarks, signs), from which the log of the expected error is a linear function."""
    shape, front = refined.shape, refined.views[FRONT]
    unlike = np.full(len(shape), 1 - alike.mean())
    unlike[model.anchors] = 1 - alike
    lengths = [
        np.sqrt(refined.regressed.var(axis=0).sum(axis=1)),
        np.sqrt(refined.polished.var(axis=0).sum(axis=1)),
        np.linalg.norm(shape - refined.regressed.mean(axis=0), axis=1),
        landed.gaps,
        0.2 * np.linalg.norm(shape - model.mean, axis=1),
    ]
    own = np.column_stack(
        [
            *(np.log(0.25 + length) for length in lengths),
            unlike,
            -np.log(1.01 - unlike) / 4,
            landed.estimate,
            front.missing(shape, 4.0),
            front.missing(shape, 12.0),
        ]
    )
    whole_face = np.broadcast_to(
        own[landed.covered | ~landed.covered.any()].mean(axis=0), own.shape
    )
    return np.column_stack([own, whole_face, np.eye(len(shape))]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Fit:
    """The model's own landmarks on a scan."""

    refined: Refined
    landed: Landed
    alike: Array  # for each anchor
    errors: Array  # expected
