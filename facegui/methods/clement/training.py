"""Training Clement's method on labelled scans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.progress import Progress, portion, silent
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.learning.shape_model import ShapeModel
from facegui.methods.auto.model import load_model as load_auto
from facegui.methods.clement.detectors import (
    CURVATURE_RADIUS_MM,
    SPINS,
    THESIS_SPIN,
    CurvatureDetectors,
    SpinDetectors,
)
from facegui.methods.clement.model import ClementModel
from facegui.methods.clement.preparation import CELL_MM, Camera, prepare
from facegui.methods.clement.stages import CLEMENT
from facegui.methods.clement.suitability import Sitting, measure_suitability, sit
from facegui.methods.examples import FEWEST_POINTS, Example, Examples
from facegui.methods.mean_face import mean_face
from facegui.methods.pipeline import NoFaceError, Request, Run

FEWEST_SCANS = 3
THESIS_EIGHT = ("en_r", "en_l", "prn", "al_r", "al_l", "ls", "li", "pg")
_MOST_SITTINGS, _MOST_HELD_OUT = 200, 60
_BACKGROUND, _LEAST_BACKGROUND_EACH = 12_000, 20
_NEIGHBOURS = 7  # a vertex and its ring
_UNTESTED_ERROR_MM = 6.5


@dataclass(frozen=True, eq=False)
class Harvest:
    """What one face teaches. Images are by kind of spin image."""

    shape: Array
    seen: Array  # the landmarks that lie on the downsampled face
    own: list[Array]
    around: list[Array]
    background: list[Array]
    curvatures: Array
    sitting: Sitting | None


def train(examples: Examples, progress: Progress = silent) -> tuple[ClementModel, float]:
    """The model, and its mean error on the scans that were held out."""
    if len(examples) < FEWEST_SCANS:
        raise FaceguiError(f"Training needs {FEWEST_SCANS} labelled scans, not {len(examples)}.")
    order = np.random.default_rng(0).permutation(len(examples)).tolist()
    count = min(max(len(order) // 7, 1), _MOST_HELD_OUT)
    mean = examples.upright
    mean = mean_face(examples, portion(progress, 0, 0.2)).mean if mean is None else mean
    background = max(_BACKGROUND // len(order), _LEAST_BACKGROUND_EACH)
    reap = partial(harvest, mean, background, set(order[count:][:_MOST_SITTINGS]))
    harvests = examples.map(reap, order[count:], portion(progress, 0.2, 0.85))
    model = fit(examples.template, mean, [each for each in harvests if each])

    trials = examples.map(partial(_errors, model), order[:count], portion(progress, 0.9, 1))
    errors = np.ma.masked_invalid(list(trials))
    model = replace(model, errors=errors.mean(axis=0).filled(_UNTESTED_ERROR_MM))
    return model, float(errors.mean()) if errors.count() else float("nan")


def camera_for(example: Example, mean: Array) -> Camera:
    frame = example.frame_on(mean)
    return Camera.facing(frame, frame.inverse()(load_auto().places["prn"]), example.mm_per_unit)


def harvest(
    mean: Array, background: int, sitters: set[int], example: Example, index: int
) -> Harvest | None:
    camera = camera_for(example, mean)
    try:
        patch = prepare(example.surface, camera)
    except NoFaceError:
        return None
    shape = camera.view(example.truth)
    away = np.linalg.norm(np.nan_to_num(shape)[:, None] - patch.points, axis=2)
    rings = np.argsort(away, axis=1)[:, :_NEIGHBOURS]
    elsewhere = np.delete(np.arange(len(patch.points)), rings[example.visible, 0])
    rows = np.r_[rings.ravel(), np.random.default_rng(index).permutation(elsewhere)[:background]]
    images = [patch.spin_images(spin, patch.points[rows], patch.normals[rows]) for spin in SPINS]
    near = [each[: rings.size].reshape(*rings.shape, -1) for each in images]
    return Harvest(
        shape,
        example.visible & (away.min(axis=1) < 2 * CELL_MM),
        [each[:, 0].copy() for each in near],
        [each.mean(axis=1) for each in near],
        [each[rings.size :].copy() for each in images],
        patch.curvatures(CURVATURE_RADIUS_MM)[rings[:, 0]],
        sit(patch, shape, mean) if index in sitters else None,
    )


def fit(template: Template, mean: Array, harvests: Sequence[Harvest]) -> ClementModel:
    if len(harvests) < 2:
        raise FaceguiError("The checked landmarks lie on the surface of too few scans.")
    seen, shapes = np.array([h.seen for h in harvests]), np.array([h.shape for h in harvests])
    # A landmark that no frontal crop holds, such as one on the ear, is left to the shape model.
    hidden = seen.sum(axis=0) == 0
    seen[:, hidden] = np.isfinite(shapes[:, hidden, 0])
    if unknown := np.flatnonzero(~seen.any(axis=0)).tolist():
        raise FaceguiError(f"No scan has a checked position for {template.names[unknown[0]]}.")

    def by_landmark(values: Sequence[Array]) -> list[Array]:
        return [own[rows] for own, rows in zip(np.stack(values, axis=1), seen.T, strict=True)]

    spin = {
        kind: SpinDetectors.of(
            by_landmark([each.own[rank] for each in harvests]),
            by_landmark([each.around[rank] for each in harvests]),
            np.concatenate([each.background[rank] for each in harvests]),
        )
        for rank, kind in enumerate(SPINS)
    }
    strong = _strongest(template, spin[THESIS_SPIN], hidden)
    posed = np.isfinite(shapes[:, strong, 0]).sum(axis=1) >= FEWEST_POINTS
    return ClementModel(
        template,
        ShapeModel.of(shapes, mean),
        ShapeModel.of(shapes[posed][:, strong], mean[strong]),
        strong,
        spin,
        CurvatureDetectors.of(by_landmark([each.curvatures for each in harvests])),
        measure_suitability([each.sitting for each in harvests if each.sitting], mean),
        np.full(len(mean), _UNTESTED_ERROR_MM),
    )


def _strongest(template: Template, detectors: SpinDetectors, hidden: Array) -> Array:
    """The thesis's eight, or for another template the eight that LDA tells best from the rest."""
    if set(THESIS_EIGHT) <= set(template.names):
        return np.sort([template.names.index(name) for name in THESIS_EIGHT])
    apart = np.subtract(*detectors.lda.means) / np.hypot(*detectors.lda.deviations)
    return np.sort(np.argsort(-apart * ~hidden)[: len(THESIS_EIGHT)])


def _errors(model: ClementModel, example: Example, index: int) -> Array:
    scan = Scan(example.surface.points, example.surface.triangles)
    found = Run(CLEMENT, model, scan).detect(Request(model.template)).positions
    shape = np.array([found.get(name, [np.nan] * 3) for name in model.template.names])
    errors = np.linalg.norm(shape - example.truth, axis=1) * example.frame_on(model.full.mean).scale
    return np.where(example.visible, errors, np.nan)
