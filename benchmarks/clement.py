"""Clement's tables and findings on simulated scans, and the shipped model on real ones."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from benchmarks.data import HEAD_MODELS, UNSEEN_SEED, print_table, real_scans
from facegui.core.arrays import Array
from facegui.core.progress import silent
from facegui.evaluation.causes import is_hard_failure
from facegui.learning.roc import RADII_MM, roc, separation
from facegui.learning.shape_model import ShapeFit, ShapeModel, fit_shapes
from facegui.methods.clement import stages, training
from facegui.methods.clement.detectors import THESIS_SPIN
from facegui.methods.clement.model import ClementModel, load_model
from facegui.methods.clement.preparation import prepare
from facegui.methods.clement.selection import DESCRIPTORS
from facegui.methods.clement.suitability import TRUE_POSITIVES
from facegui.methods.clement.triplets import area_and_angle, every_triplet, valid_triplets
from facegui.methods.examples import Example, shape_of
from facegui.methods.pipeline import Request, Run
from facegui.simulation.conditions import PLAIN, Conditions
from facegui.simulation.head_models import landmark_vertices, load_head_models
from facegui.simulation.rebuild_clement import examples_from
from facegui.simulation.studies import Simulator

Settings = Mapping[str, Mapping[str, Any]]
Variant = tuple[ClementModel, Settings]
# Like the thesis's scans: one frontal view of an adult.
NEUTRAL = replace(PLAIN, model="ict", scanner="single", yaw=0, expression="neutral")
EXPRESSIONS = ("neutral", "smile", "open", "frown", "pucker")
TRAINING, TESTS, FEW = 300, 300, 60


@dataclass(frozen=True)
class Trial:
    errors: Array  # NaN where the truth is hidden, and infinite without a result
    is_hard_failure: bool
    to_candidates: Array
    seconds: Array  # of each stage


def simulator(conditions: Conditions, offset: int) -> Simulator:
    return Simulator(HEAD_MODELS, UNSEEN_SEED + offset, conditions=conditions)


def neutral_model() -> ClementModel:
    """The thesis trains on neutral faces alone, and the shipped model does not."""
    examples = examples_from([simulator(NEUTRAL, 1)], TRAINING)
    mean = load_model().full.mean
    harvests = examples.map(partial(training.harvest, mean, 40, {0, 1}), range(TRAINING), silent)
    return training.fit(examples.template, mean, [each for each in harvests if each])


def as_in_the_thesis(least_ratio: float, **fit: Any) -> Settings:
    return {
        "respond": {"root_bins": False},
        "candidates": {"least_ratio": least_ratio},
        "fit": {"most_tilt_degrees": 180.0, "strangeness_cost": 0.0, **fit},
        "propose": {"onto_surface": False},
    }


def run_variants(
    source: Simulator, count: int, variants: Mapping[str, Variant]
) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = {name: [] for name in variants}
    for index in range(count):
        scan, labels = source.scan(index)
        truth, shared = shape_of(labels, source.template), None
        for name, (model, settings) in variants.items():
            run = Run(stages.CLEMENT, model, scan, shared and shared.surface)
            run.reports = shared.reports[:1] if shared else []  # the face is found once
            trials[name].append(trial(run, settings, truth))
            shared = run
    return trials


def trial(run: Run, settings: Settings, truth: Array) -> Trial:
    names, seconds, clock = run.model.template.names, {}, time.thread_time

    def stamp(activity: str, fraction: float) -> None:
        seconds.setdefault(len(run.reports), clock())

    detection = run.detect(Request(run.model.template, settings=settings), stamp)
    found = np.array([detection.positions.get(name, [np.inf] * 3) for name in names])
    errors = np.linalg.norm(found - truth, axis=1)
    pools = {layer.name: layer for layer in detection.layers}
    to_candidates = [
        np.linalg.norm(pool.content.positions - true, axis=1).min(initial=np.inf)
        if (pool := pools.get(f"Candidates: {name}"))
        else np.inf
        for name, true in zip(names, truth, strict=True)
    ]
    both = np.isfinite(errors)
    return Trial(
        errors,
        is_hard_failure(found[both], truth[both]),
        np.where(np.isnan(errors), np.nan, to_candidates),
        np.diff([*seconds.values(), clock()]),
    )


def within(errors: Array, radius: float) -> float:
    return float(np.mean(errors[~np.isnan(errors)] <= radius))


def averages(errors: Array) -> list[float]:
    found = errors[np.isfinite(errors)]
    return [float(np.mean(found)), float(np.median(found))] if len(found) else [np.nan] * 2


def print_overall(title: str, trials: Mapping[str, list[Trial]]) -> None:
    rows = []
    for name, own in trials.items():
        errors = np.array([each.errors for each in own])
        none = np.mean(~np.isfinite(errors).any(axis=1))
        hard = np.mean([each.is_hard_failure for each in own])
        rows.append([name, *averages(errors), f"{hard:.1%}", f"{none:.1%}"])
    print_table(title, ["", "Mean mm", "Median mm", "Hard failures", "No result"], rows)


def fits_to_candidates(model: ClementModel) -> None:
    variants = {
        "Reduced, as in the thesis": (model, as_in_the_thesis(1.5, landmarks="reduced")),
        "Full, as in the thesis": (model, as_in_the_thesis(2.0)),
        "Shipped model, defaults": (load_model(), {}),
        "Shipped model, reduced": (load_model(), {"fit": {"landmarks": "reduced"}}),
    }
    trials = run_variants(simulator(NEUTRAL, 0), TESTS, variants)
    print_overall(f"{TESTS} simulated neutral frontal scans", trials)
    reduced, full, *_ = trials.values()
    names = model.template.names

    def columns(own: Sequence[Trial], part: str) -> Iterator[Array]:
        return iter(np.array([getattr(each, part) for each in own]).T)

    rows = zip(
        names, columns(reduced, "to_candidates"), columns(full, "to_candidates"), strict=True
    )
    print_table(
        "Table 6.4: candidates retrieved",
        ["", *(f"{ratio}: {radius} mm" for ratio in (1.5, 2) for radius in (5, 10, 15))],
        ([name, *(within(e, r) for e in both for r in (5, 10, 15))] for name, *both in rows),
    )
    rows = zip(names, columns(full, "errors"), columns(reduced, "errors"), strict=True)
    measures = ("10 mm", "20 mm", "mean", "median")
    print_table(
        "Table 6.5: fits",
        ["", *(f"{kind} {each}" for kind in ("Full", "Reduced") for each in measures)],
        (
            [name, *(x for e in both for x in (within(e, 10), within(e, 20), *averages(e)))]
            for name, *both in rows
        ),
    )
    times = {name: [each.seconds[-5:].sum() for each in own] for name, own in trials.items()}
    times["Finding the face beforehand"] = [each.seconds[0] for each in reduced]
    print_table(
        "Seconds of one core for downsampling, candidates and fit",
        ["", "Median", "95th percentile"],
        (
            [name, *(f"{x:.3f}" for x in np.percentile(own, [50, 95]))]
            for name, own in times.items()
        ),
    )


def detectors(model: ClementModel) -> None:
    learned = model.spin[THESIS_SPIN]
    scorers: dict[str, Callable[[Array], Array]] = {
        "LDA": partial(learned.log_ratios, root_bins=False),
        "LDA on square roots": partial(learned.log_ratios, root_bins=True),
        "Cross-correlation": partial(learned.correlate, with_neighbours=False),
        "Cross-correlation with neighbours": partial(learned.correlate, with_neighbours=True),
    }

    def measure(example: Example, index: int) -> list[list[Any]]:
        camera = training.camera_for(example, model.full.mean)
        patch = prepare(example.surface, camera)
        images = patch.spin_images(THESIS_SPIN, patch.points, patch.normals)
        away = np.linalg.norm(camera.view(example.truth)[:, None] - patch.points, axis=2)
        seen = example.visible
        return [list(map(separation, s(images).T[seen], away[seen])) for s in scorers.values()]

    rows = []
    for expression in EXPRESSIONS:
        # The same people throughout, so that only the expression differs.
        examples = examples_from([simulator(replace(NEUTRAL, expression=expression), 2)], FEW)
        measured = zip(*examples.map(measure, range(FEW), silent), strict=True)
        for name, scans in zip(scorers, measured, strict=True):
            if expression == "neutral" or name == "LDA":
                pooled = [each for scan in scans for each in scan]
                rates = (roc(pooled, radius).false_positives_at(0.9) for radius in RADII_MM)
                rows.append([name, expression, *(f"{rate:.3f}" for rate in rates)])
    header = ["Detector", "Expression", *(f"{radius:g} mm" for radius in RADII_MM)]
    print_table("False positives at 0.9 recall", header, rows)


def fits_to_the_truth(model: ClementModel) -> None:
    source, names = simulator(NEUTRAL, 3), model.template.names
    shapes = np.array(
        [shape_of(source.scan(i)[1], model.template, use_occluded=True) for i in range(100)]
    )
    errors = {how: fit_and_prediction(model.full, shapes, how) for how in get_args(ShapeFit)}
    print_table(
        "Median mm over all landmarks",
        ["", "Fit", "Prediction"],
        ([how, *np.median(each, axis=(1, 2))] for how, each in errors.items()),
    )
    shown = ("scaled", "iterative search", "bounded least squares")
    medians = np.concatenate([np.median(errors[how], axis=1) for how in shown]).T
    header = ["", *(f"{how}: {kind}" for how in shown for kind in ("fit", "prediction"))]
    print_table("Table 6.2", header, ([n, *row] for n, row in zip(names, medians, strict=True)))
    triplets(model, shapes)


def fit_and_prediction(model: ShapeModel, shapes: Array, how: ShapeFit) -> Array:
    """(2, shapes, landmarks) errors: with every landmark given, and with that one left out."""
    errors = np.empty((2, *shapes.shape[:2]))
    errors[0] = np.linalg.norm(fit_shapes(model, shapes, how).points - shapes, axis=2)
    for left_out in range(shapes.shape[1]):
        given = shapes.copy()
        given[:, left_out] = np.nan
        gaps = fit_shapes(model, given, how).points - shapes
        errors[1, :, left_out] = np.linalg.norm(gaps[:, left_out], axis=1)
    return errors


def triplets(model: ClementModel, shapes: Array) -> None:
    every, medians = every_triplet(shapes.shape[1]), []
    for triplet in every:
        given = np.full_like(shapes, np.nan)
        given[:, triplet] = shapes[:, triplet]
        gaps = fit_shapes(model.full, given, "iterative search").points - shapes
        medians.append(np.median(np.linalg.norm(np.delete(gaps, triplet, axis=1), axis=2)))
    area, angle = area_and_angle(model.full.mean[every])
    rows = []
    for unit, values, edges in (
        ("mm²", area, (0, 250, 500, 1000, 2000, np.inf)),
        ("degrees", angle, (0, 10, 20, 30, 45, 60)),
    ):
        for low, high in pairwise(edges):
            own = np.array(medians)[(values >= low) & (values < high)]
            rows.append([f"{low} to {high} {unit}", len(own), float(np.median(own))])
    print_table("Figure 6.8", ["Area or smallest angle", "Triplets", "Median prediction mm"], rows)
    vertices = landmark_vertices("ict")
    head = load_head_models(HEAD_MODELS)["ict"].upright[[vertices[n] for n in model.template.names]]
    shipped = load_model()
    means = {"ICT's mean head": head, "Shipped": shipped.full.mean, "Reduced": shipped.reduced.mean}
    print_table(
        "Triplets that pass",
        ["", "Pass", "Of"],
        ([n, len(valid_triplets(m)), len(every_triplet(len(m)))] for n, m in means.items()),
    )


def shipped_variants() -> None:
    changes: dict[str, Settings] = {
        "Defaults": {},
        "Reduced model": {"fit": {"landmarks": "reduced"}},
        "Basic RANSAC": {"fit": {"ransac": "basic"}},
        **{
            name: {"respond": {"detector": name}}
            for name in ("cross-correlation", "mean curvature", "Gaussian curvature")
        },
    }
    variants = {name: (load_model(), settings) for name, settings in changes.items()}
    print_overall("100 simulated everyday scans", run_variants(simulator(PLAIN, 4), 100, variants))


def mean_and_missing(errors: Array) -> str:
    missing = np.count_nonzero(np.isinf(errors))
    if missing == len(errors):
        return "no result"
    return f"{averages(errors)[0]:.2f}" + f", {missing} not found" * bool(missing)


def on_real_scans() -> None:
    model, rows = load_model(), []
    variants = ({}, {"fit": {"landmarks": "reduced"}}, as_in_the_thesis(1.5, landmarks="reduced"))
    pooled: dict[bool, list[Array]] = {True: [], False: []}
    for real in real_scans():
        run = Run(stages.CLEMENT, model, real.scan)
        found = (
            real.errors(run.detect(Request(model.template, settings=s)).positions) for s in variants
        )
        errors = np.array([[each.get(name, np.inf) for name in real.labels] for each in found])
        pooled[real.is_reference].append(errors)
        source = "its source's" if real.is_reference else "model-labelled"
        rows.append([real.name, f"{len(real.labels)}, {source}", *map(mean_and_missing, errors)])
    for is_reference, title in ((True, "All sources' labels"), (False, "All model-labelled")):
        errors = np.hstack(pooled[is_reference])
        rows.append([title, errors.shape[1], *map(mean_and_missing, errors)])
    header = ["", "Labels", "Defaults", "Reduced", "Reduced, as in the thesis"]
    print_table("Real scans: mean mm", header, rows)


def selection() -> None:
    found, at = load_model().suitability, np.searchsorted(TRUE_POSITIVES, 0.9 - 1e-9)
    print_table(
        "Landmark selection: false positives at 0.9 recall",
        ["", "Points chosen", "Chosen", "Traditional"],
        ([n, len(found.chosen[n]), *found.false_positives[n][:, at]] for n in DESCRIPTORS),
    )


def main() -> None:
    on_real_scans()
    selection()
    shipped_variants()
    model = neutral_model()
    detectors(model)
    fits_to_the_truth(model)
    fits_to_candidates(model)


if __name__ == "__main__":
    main()
