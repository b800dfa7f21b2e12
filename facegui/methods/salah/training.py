"""Training the `salah` method on labelled scans."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.progress import Progress, portion, silent
from facegui.core.template import Template
from facegui.learning.bilbo import Bilbo
from facegui.learning.factor_mixture import FactorMixture
from facegui.learning.gollum import Gollum
from facegui.learning.imofa import IMoFA
from facegui.methods.auto.model import is_symmetric
from facegui.methods.examples import Example, Examples
from facegui.methods.mean_face import mean_face
from facegui.methods.pipeline import Request, Run
from facegui.methods.salah.harvest import Harvest, harvest
from facegui.methods.salah.kernels import learn_cascade
from facegui.methods.salah.model import GOLLUMS, SUPPORTS, SalahModel, Support
from facegui.methods.salah.patches import PATCHINGS, Mixtures, Patching
from facegui.methods.salah.stages import SALAH, saliency

FEWEST_SCANS, FEWEST_LANDMARKS = 5, 4
_WANTED_VIEWS, _MOST_VIEWS, _MOST_HELD_OUT = 120, 8, 60
_FEWEST_VIEWS = 4
_BUNCH, _MOST_WINDOWS, _MOST_SHAPES = 70, 1200, 900
_FOUND_MM = 16.0

Fitter = Callable[[Patching, Array, Array], FactorMixture]  # given training and validation patches


def train(examples: Examples, progress: Progress = silent) -> tuple[SalahModel, float]:
    """A model of all the template's landmarks, and its mean error on held-out scans."""
    if len(examples) < FEWEST_SCANS:
        raise FaceguiError(f"Training needs {FEWEST_SCANS} labelled scans, not {len(examples)}.")
    if len(examples.template.names) < FEWEST_LANDMARKS:
        raise FaceguiError(f"GOLLUM needs a template of {FEWEST_LANDMARKS} landmarks or more.")
    order = np.random.default_rng(0).permutation(len(examples)).tolist()
    held_out = min(max(len(order) // 8, 1), _MOST_HELD_OUT)
    mean = examples.upright
    if mean is None:
        mean = mean_face(examples, portion(progress, 0, 0.05)).mean
    harvests = harvested(examples, mean, order[held_out:], portion(progress, 0.05, 0.5))
    model = _fit(examples.template, mean, harvests, portion(progress, 0.5, 0.9))
    trials = examples.map(partial(_trial, model), order[:held_out], portion(progress, 0.9, 1))
    coarse, fine = np.ma.masked_invalid(list(trials)).swapaxes(0, 1)
    if fine.count() == 0:
        raise FaceguiError("The trained model finds no face in the held-out scans; label more.")
    gollums = _gollums(harvests, (coarse < _FOUND_MM).mean(axis=0).filled(1))
    errors = fine.mean(axis=0).filled(fine.mean())
    return replace(model, gollums=gollums, errors=errors), float(fine.mean())


def harvested(
    examples: Examples, mean: Array, indices: Sequence[int], progress: Progress
) -> list[Harvest]:
    """Few scans are each seen from several directions."""
    views = int(np.clip(_WANTED_VIEWS // len(indices), 1, _MOST_VIEWS))
    scans = examples.map(partial(harvest, mean, views), indices, progress)
    return [each for scan in scans for each in scan]


def fit_imofa(patching: Patching, training: Array, validation: Array) -> FactorMixture:
    if patching.feature == "depth":
        estimator = IMoFA(tolerance=0.05, noise_floor=5e-4)
    else:  # eight of these vote together, so each can be smaller
        estimator = IMoFA(tolerance=0.1, noise_floor=0.02, most_steps=14)
    return estimator.fit(training, validation).mixture_


def fit_mixtures(
    name: str,
    harvests: Sequence[Harvest],
    partners: Sequence[int] | None,
    progress: Progress = silent,
    fit: Fitter = fit_imofa,
) -> list[Mixtures]:
    """For each landmark, then the background. Mirror images share what they teach."""
    patching = PATCHINGS[name]
    channels, samples = patching.mirror
    harvests = [each for each in harvests if name in each.patches]

    def fitted(views: list[Array]) -> Mixtures:
        cut = len(views) * 3 // 4  # in order, so that a scan's views mostly stay on one side
        training, validation = (np.concatenate(part, axis=1) for part in (views[:cut], views[cut:]))
        return [fit(patching, *pair) for pair in zip(training, validation, strict=True)]

    rows: list[Mixtures] = []
    count = len(harvests[0].visible)
    for landmark in range(count):
        progress(f"Fitting mixtures to {name} patches", landmark / count)
        if partners and partners[landmark] < landmark:
            rows.append([rows[partners[landmark]][c].permuted(samples) for c in channels])
        else:
            patches = [each.patches[name] for each in harvests]
            views = _pooled(
                harvests, patches, landmark, partners, lambda p: p[channels][..., samples]
            )
            rows.append(fitted(views))
    if patching.is_coarse:
        rows.append(fitted([each.background[name] for each in harvests]))
    return rows


def _fit(
    template: Template, mean: Array, harvests: list[Harvest], progress: Progress
) -> SalahModel:
    landmarks = range(len(mean))
    for name, i in zip(template.names, landmarks, strict=True):
        if sum(each.visible[i] for each in harvests) < _FEWEST_VIEWS:
            raise FaceguiError(f"Too few scans show {name} from the front, as this method needs.")
    partners = template.mirror_order if is_symmetric(template, mean) else None
    bunches = [
        np.array([each.jets[i] for each in harvests if each.jets is not None and each.visible[i]])
        for i in landmarks
    ]
    has_colour = min(map(len, bunches)) >= _FEWEST_VIEWS
    names = [name for name, each in PATCHINGS.items() if has_colour or each.feature == "depth"]
    share = 1 / (len(names) + 1)
    mixtures = {
        name: fit_mixtures(name, harvests, partners, portion(progress, i * share, (i + 1) * share))
        for i, name in enumerate(names)
    }
    cascades = []
    for i in landmarks:
        progress("Choosing gradient kernels", 1 - share + share * i / len(mean))
        windows = _pooled(harvests, [each.windows for each in harvests], i, partners, np.fliplr)
        cascades.append(learn_cascade(np.array(windows[:_MOST_WINDOWS])))
    return SalahModel(
        template,
        template.names,
        mean,
        mixtures,
        [bunch[:_BUNCH] for bunch in bunches] if has_colour else [],
        cascades,
        _gollums(harvests, None),
        Bilbo.fit(_shapes(harvests)[..., :2]),
        errors=np.ones(len(mean)),
    )


def _pooled(
    harvests: Sequence[Harvest],
    parts: Sequence[Array],
    landmark: int,
    partners: Sequence[int] | None,
    mirror: Callable[[Array], Array],
) -> list[Array]:
    """A landmark's row of each view that shows it, and its partner's row, mirrored."""
    pooled = []
    for each, part in zip(harvests, parts, strict=True):
        if each.visible[landmark]:
            pooled.append(part[landmark])
        if partners and each.visible[partners[landmark]]:
            pooled.append(mirror(part[partners[landmark]]))
    return pooled


def _shapes(harvests: Sequence[Harvest]) -> Array:
    return np.stack([each.shapes for each in harvests], axis=1).reshape(
        -1, *harvests[0].shapes.shape[1:]
    )[:_MOST_SHAPES]


def _gollums(
    harvests: Sequence[Harvest], trust: Array | None
) -> dict[tuple[Support, bool], Gollum]:
    shapes, gollums = _shapes(harvests), {}
    for support, refines in GOLLUMS:
        size, dimensions = SUPPORTS[support]
        own = shapes[..., :dimensions]
        gollums[support, refines] = Gollum.fit(own, size, refines=refines, trust=trust)
    return gollums


def _trial(model: SalahModel, example: Example, index: int) -> Array:
    """Each landmark's coarse and final error at an adult's size; NaN where there is none."""
    run = Run(SALAH, model, example.scan, example.surface)
    detection = run.detect(Request(model.template))
    if detection.failure:
        return np.full((2, len(model.names)), np.nan)
    found = run.output_of(saliency)
    placed = [detection.positions.get(name, np.full(3, np.nan)) for name in model.names]
    both = np.array([found.prepared.view.in_scan(found.peaks), placed]) - example.surface.origin
    errors = np.linalg.norm(both - example.truth, axis=2) * example.frame_on(model.mean).scale
    return np.where(example.visible, errors, np.nan)
