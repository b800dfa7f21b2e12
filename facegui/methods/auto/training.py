"""Training the `auto` method on labelled scans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.progress import Progress, portion, silent
from facegui.learning.perceptron import Perceptron, fit_classifier, fit_regressor
from facegui.learning.ridge import fit_ridge
from facegui.methods.auto.features import (
    CASCADE,
    FRONTAL_STEPS,
    cascade_features,
    mirrored_shapes,
    mirrored_views,
    polish_features,
)
from facegui.methods.auto.harvest import Harvest, Sitting, harvest
from facegui.methods.auto.landing import land, likeness, signs_of_doubt
from facegui.methods.auto.model import AutoModel, Face
from facegui.methods.auto.refine import RUNS, refine_landmarks
from facegui.methods.auto.views import View
from facegui.methods.examples import Example, Examples
from facegui.methods.mean_face import mean_face

FEWEST_SCANS = 5
_WANTED_SITTINGS, _MOST_REPEATS = 600, 20
_FEWEST_SCANS_TO_POLISH = 400
_POLISH_JITTERS_MM = np.array([0.3, 0.5, 0.7, 0.9, 1.1, 1.4])
_FURTHEST_POLISH_MM = 2.5
_MOST_HELD_OUT = 700


def train(examples: Examples, progress: Progress = silent) -> tuple[AutoModel, float]:
    """The model, and its mean error on the scans that were held out to calibrate its doubt."""
    if len(examples) < FEWEST_SCANS:
        raise FaceguiError(f"Training needs {FEWEST_SCANS} labelled scans, not {len(examples)}.")
    order = np.random.default_rng(0).permutation(len(examples)).tolist()
    held_out = min(max(len(order) // 7, 1), _MOST_HELD_OUT)
    repeats = int(np.clip(_WANTED_SITTINGS // len(order), 1, _MOST_REPEATS))
    face = mean_face(examples, portion(progress, 0, 0.03))
    reap = partial(harvest, face, repeats)
    harvests = list(examples.map(reap, order[held_out:], portion(progress, 0.03, 0.6)))
    model = fit(face, harvests, portion(progress, 0.6, 0.95))
    return calibrated(model, examples, order[:held_out], portion(progress, 0.95, 1))


def fit(face: Face, harvests: Sequence[Harvest], progress: Progress) -> AutoModel:
    descriptors = np.concatenate([each.descriptors for each in harvests])
    classes = np.concatenate([each.classes for each in harvests])
    if unseen := [face.anchor_names[i] for i, c in enumerate(face.classes) if c + 1 not in classes]:
        raise FaceguiError(f"In no training scan does {unseen[0]} lie on the surface.")
    saliency = fit_classifier(descriptors, classes, (128, 64), 14, portion(progress, 0, 0.3))

    sittings = [sitting for each in harvests for sitting in each.sittings]
    if face.can_mirror:
        sittings += [_mirrored(face, sitting) for sitting in sittings]
    cascade, sittings, guesses = _fit_cascade(face, sittings, portion(progress, 0.3, 0.6))
    polishers: tuple[Perceptron, ...] = ()
    if len(harvests) >= _FEWEST_SCANS_TO_POLISH:
        polishers = tuple(_fit_polishers(face, sittings, guesses, portion(progress, 0.6, 1)))
    kinds = np.unique(face.classes) + 1
    typical = np.array([descriptors[classes == kind].mean(axis=0, dtype=float) for kind in kinds])
    shape = (face.template, face.mean, face.normals, face.anchors)
    return AutoModel(*shape, saliency, typical, cascade, polishers, doubt=Perceptron((), ()))


def calibrated(
    model: AutoModel, examples: Examples, indices: Sequence[int], progress: Progress
) -> tuple[AutoModel, float]:
    from sklearn.linear_model import GammaRegressor

    trials = list(examples.map(partial(_trial, model), indices, progress))
    signs, errors, visible = (np.concatenate(each) for each in zip(*trials, strict=True))
    fitted = GammaRegressor(alpha=3 / len(errors), max_iter=1000).fit(
        signs.astype(float), errors + 0.01
    )
    doubt = Perceptron((fitted.coef_[:, None],), (np.array([fitted.intercept_]),))
    return replace(model, doubt=doubt), float(errors[visible].mean())


def _trial(model: AutoModel, example: Example, index: int) -> tuple[Array, Array, Array]:
    refined = refine_landmarks(model, example.surface, example.frame_on(model.mean), RUNS)
    landed = land(refined, refined.shape)
    signs = signs_of_doubt(model, refined, landed, likeness(model, refined, landed))
    errors = np.linalg.norm(landed.positions - refined.frame(example.truth), axis=1)
    counted = np.isfinite(errors) & (landed.covered | example.visible)
    return signs[counted], errors[counted], example.visible[counted]


def _mirrored(face: Face, sitting: Sitting) -> Sitting:
    return replace(
        sitting,
        views=mirrored_views(sitting.views),
        truth=mirrored_shapes(face, sitting.truth),
        known=sitting.known[face.template.mirror_order],
    )


def _fresh(sitting: Sitting) -> list[View]:
    """Copies of the views, so that their running sums are not kept for thousands of scans."""
    return [View(view.direction, view.grid, view.depth) for view in sitting.views]


def _fit_cascade(
    face: Face, sittings: list[Sitting], progress: Progress
) -> tuple[tuple[Perceptron, ...], list[Sitting], Array]:
    """Also the sittings with all views, and where the cascade puts their landmarks unseen."""
    shapes = face.mean + np.random.default_rng(0).normal(0, 1.2, (len(sittings), 1, 3))
    scans = {scan: rank for rank, scan in enumerate({sitting.scan for sitting in sittings})}
    cascade = []
    for step in range(len(CASCADE)):
        progress("Fitting the cascade", step / len(CASCADE))
        if step == FRONTAL_STEPS:
            rows = [row for row, sitting in enumerate(sittings) if len(sitting.views) > 1]
            sittings, shapes = [sittings[row] for row in rows], shapes[rows]
        pairs = list(zip(sittings, shapes, strict=True))
        features = np.array([cascade_features(face, _fresh(s), shape, step) for s, shape in pairs])
        targets = np.array([np.r_[(s.truth - shape).ravel(), s.log_size] for s, shape in pairs])
        folds = np.array([scans[sitting.scan] % 4 for sitting in sittings])
        regressor, moves = fit_ridge(features, targets, folds)
        cascade.append(regressor)
        shapes = shapes + moves[:, :-1].reshape(shapes.shape)
    return tuple(cascade), sittings, shapes


def _fit_polishers(
    face: Face, sittings: list[Sitting], guesses: Array, progress: Progress
) -> Iterator[Perceptron]:
    truth = np.array([sitting.truth for sitting in sittings])[:, None]
    known = np.array([sitting.known for sitting in sittings])
    size = (len(guesses), len(_POLISH_JITTERS_MM), *face.mean.shape)
    jitter = _POLISH_JITTERS_MM[:, None, None] * np.random.default_rng(0).normal(size=size)
    rows = (
        polish_features(face, _fresh(sitting), guess + offsets, guess)
        for sitting, offsets, guess in zip(sittings, jitter, guesses, strict=True)
    )
    first = next(rows)  # a list of all rows would double the peak memory
    features = np.fromiter(chain([first], rows), (np.float16, first.shape), len(guesses))
    # A landmark that the cascade missed by far cannot be seen in the patch, and would add noise.
    moves = np.clip(truth - guesses[:, None], -_FURTHEST_POLISH_MM, _FURTHEST_POLISH_MM) - jitter
    for landmark, seen in enumerate(known.T):
        progress("Training a network for each landmark", landmark / len(face.mean))
        own = features[seen, :, landmark].reshape(-1, features.shape[-1])
        yield fit_regressor(own, moves[seen, :, landmark].reshape(-1, 3), (192, 96, 48), 14)
