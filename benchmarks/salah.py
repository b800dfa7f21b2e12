"""The `salah` method on simulated and real scans, in the form of the thesis's tables."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from benchmarks.data import HEAD_MODELS, UNSEEN_SEED, print_table, real_scans
from benchmarks.objects import faceless_objects
from benchmarks.salah_learning import PATCH_MODELS, report_waveforms
from facegui.core.arrays import Array
from facegui.core.progress import silent
from facegui.geometry.procrustes import fit_similarity
from facegui.learning.gollum import pooled_places, search
from facegui.methods.pipeline import Request, Run
from facegui.methods.salah.maps import CONTRAST, measure_saliency
from facegui.methods.salah.model import SalahModel, load_model
from facegui.methods.salah.preparation import Prepared
from facegui.methods.salah.stages import SALAH, prepare, structure
from facegui.methods.salah.training import fit_mixtures, harvested
from facegui.simulation.conditions import PLAIN
from facegui.simulation.rebuild_salah import simulated_examples
from facegui.simulation.studies import Simulator

_TOLERANCE_MM, _PLANTED_MM = 16.0, 53.0  # 3 and 10 of his coarse pixels
_GROUPS = {"Outer eye": [0, 3], "Inner eye": [1, 2], "Nose": [4], "Mouth": [5, 6]}
_FEATURES = {"2D": "gabor", "3D": "depth", "Albedo": "albedo"}


def _settings(feature: str = "depth", fine: str = "none", **structure: object) -> dict:
    return {"saliency": {"feature": feature}, "structure": structure, "localise": {"fine": fine}}


def _by_channel() -> dict[str, dict]:
    return {
        f"{name} + {correction}".removesuffix(" + none"): _settings(feature, correction=correction)
        for name, feature in _FEATURES.items()
        for correction in ("none", "BILBO", "GOLLUM")
    }


_FIRST = {"search": "first accepted"}
TABLES = {
    "Coarse localisation (table 5.3)": _by_channel()
    | {name: _settings(name, correction="none") for name in ("jets", "jets with phase")}
    | {"3D, no contrast": _settings(correction="none") | {"saliency": {"contrast": 0.0}}}
    | {"3D + GOLLUM, no contrast": _settings() | {"saliency": {"contrast": 0.0}}},
    "GOLLUM's variants with depth (tables 5.6 and 5.8)": {
        f"{support}, {name}": _settings(support=support, **choice)
        for support in ("3 in 3D", "3 in 2D", "2 in 2D")
        for name, choice in {
            **{f"first with {votes}": _FIRST | {"votes": votes} for votes in (0, 1, 2)},
            "best subset": {},
        }.items()
    }
    | {f"Local search {side}": _settings(local_search=side) for side in (1, 3, 5, 9)}
    | {"No rotation refinement": _settings(refine_rotation=False)}
    | {"Not pooled": _settings(pooled=False)}
    | {"Symmetry": _settings(symmetry=True)},
    "Fine localisation": {
        "Gradients (default)": {},
        "Gradients, the peak of 2 kernels": {"localise": {"kernels": 2, "soft": False}},
        **{f"IMoFA, {f}": _settings(fine=f) for f in ("depth", "gabor", "depth+gabor")},
        "depth+gabor at both levels": _settings("depth+gabor", "depth+gabor"),
    },
}


def _runs(model: SalahModel, seed: int, count: int, **conditions: str) -> Iterator[tuple]:
    simulator = Simulator(HEAD_MODELS, seed, conditions=replace(PLAIN, **conditions))
    for index in range(count):
        scan, labels = simulator.scan(index)
        known = labels.ground_truth()
        truth = np.array([known.get(name, [np.nan] * 3) for name in model.names])
        yield Run(SALAH, model, scan), truth


def _errors(run: Run, truth: Array, settings: dict) -> Array:
    """In mm; infinite for a landmark that was not found, NaN for one that the scan lacks."""
    found = run.detect(Request(run.model.template, settings=settings)).positions
    positions = [found.get(name, np.full(3, np.inf)) for name in run.model.names]
    return np.linalg.norm(positions - truth, axis=1)


def _print(title: str, errors: dict[str, list], tried: dict[str, list] | None = None) -> None:
    rows = []
    for name, each in errors.items():
        table = np.array(each)
        groups = [table[:, columns][~np.isnan(table[:, columns])] for columns in _GROUPS.values()]
        found = table[np.isfinite(table)]
        rows.append([name, *(f"{100 * np.mean(g <= _TOLERANCE_MM):.1f}" for g in groups)])
        rows[-1] += [float(found.mean()), float(np.median(found))]
        rows[-1] += [f"{np.mean(tried[name]):.1f}"] if tried else []
    header = ["Method", *_GROUPS, "Mean mm", "Median mm", *["Sets tried"] * bool(tried)]
    print_table(title, header, rows)


def _patch_models(model: SalahModel, scans: int) -> dict[str, SalahModel]:
    examples = simulated_examples(HEAD_MODELS, scans)
    harvests = harvested(examples, model.mean, range(scans), silent)
    return {
        name: replace(model, mixtures={"depth": fit_mixtures("depth", harvests, None, fit=fit)})
        for name, fit in PATCH_MODELS.items()
    }


def _recoveries(
    model: SalahModel, shape: Array, prepared: Prepared, random: np.random.Generator
) -> Iterator:
    """(how many errors were planted, whether one of them was put right), as in table 5.7."""
    for pair in combinations_with_replacement(range(len(shape)), 2):
        wrong, planted = sorted(set(pair)), shape.copy()
        for i in wrong:
            far = np.linalg.norm(prepared.coarse_pixels - shape[i, :2], axis=1) >= _PLANTED_MM
            planted[i] = prepared.lifted(random.choice(prepared.coarse_pixels[far], 1) + 0.0)[0]
        verdicts = model.gollums["3 in 3D", True].verdicts(planted)
        if verdict := search(verdicts, 0, best=True)[0]:
            places = pooled_places(verdicts, verdict.inliers)
            planted = np.where(verdict.inliers[:, None], planted, places)
        for i in wrong:
            yield len(wrong), np.linalg.norm((planted - shape)[i, :2]) <= _TOLERANCE_MM


def report_simulated(model: SalahModel, seed: int, count: int, training_scans: int) -> None:
    rivals = _patch_models(model, training_scans) if training_scans else {}
    errors: dict = defaultdict(lambda: defaultdict(list))
    tried, recovered, times = defaultdict(list), defaultdict(list), []
    random = np.random.default_rng(seed)
    for run, truth in _runs(model, seed, count):
        started = time.process_time()
        run.detect(Request(model.template))
        times.append(time.process_time() - started)
        for title, variants in TABLES.items():
            for name, settings in variants.items():
                errors[title][name].append(_errors(run, truth, settings))
                if not run.reports[-1].failure:
                    tried[name].append(run.output_of(structure).sets_tried)
        if len(run.reports) < 3:
            continue
        prepared, known = run.output_of(prepare), np.isfinite(truth[:, 0])
        shapes = {"posed by auto's coarse pose": prepared.view.frame.inverse()(model.mean)}
        shapes["posed by auto's coarse pose"] += run.surface.origin
        if known.all():
            shapes["fitted to the true landmarks"] = fit_similarity(model.mean, truth)(model.mean)
            for planted, is_right in _recoveries(
                model, prepared.view.pixels(truth), prepared, random
            ):
                recovered[planted].append(is_right)
        for name, shape in shapes.items():
            away = np.linalg.norm(shape - truth, axis=1)
            errors["Fine localisation"][f"Mean shape, {name}"].append(away)
        for name, rival in rivals.items():
            peaks = measure_saliency(rival, prepared, "depth", contrast=CONTRAST).peaks
            away = np.linalg.norm(prepared.view.in_scan(peaks) - truth, axis=1)
            errors["Models of depth patches (5.8.1)"][name].append(away)
    for title, table in errors.items():
        _print(title, table, tried if title.startswith("GOLLUM") else None)
    rows = [(n, len(each), 100 * np.mean(each)) for n, each in recovered.items()]
    print_table("Planted errors (table 5.7)", ["At once", "Points", "% recovered"], rows)
    print(f"\nSeconds a scan: median {np.median(times):.2f}, 95% {np.percentile(times, 95):.2f}")


def report_lighting(model: SalahModel, seed: int, count: int) -> None:
    errors = defaultdict(list)
    for run, truth in _runs(model, seed, count, lighting="side"):
        for name, settings in _by_channel().items():
            errors[name].append(_errors(run, truth, settings))
    _print("Light from the side (table 5.4)", errors)


def report_real(model: SalahModel) -> None:
    channels = {
        "Depth": {},
        "Gabor": _settings("gabor", "gabor"),
        "Albedo": _settings("albedo", "gabor"),
        "Depth and Gabor": _settings("depth+gabor", "depth+gabor"),
    }
    rows = []
    for real in real_scans():
        run, cells = Run(SALAH, model, real.scan), []
        started = time.process_time()
        run.detect(Request(model.template))
        spent = time.process_time() - started
        for name, settings in channels.items():
            errors = real.errors(run.detect(Request(model.template, settings=settings)).positions)
            if name != "Depth" and (not errors or run.output_of(prepare).view.intensity is None):
                cells.append("no colour" if errors else "no face")
            else:
                cells.append(float(np.mean([*errors.values()])) if errors else "no face")
        rows.append([real.name, "source's" if real.is_reference else "model", *cells, spent])
    print_table("Real scans, mean mm", ["Scan", "Labels", *channels, "Seconds"], rows)


def report_faceless(model: SalahModel) -> None:
    found = {
        name: bool(Run(SALAH, model, scan).detect(Request(model.template)).proposals)
        for name, scan in faceless_objects(HEAD_MODELS)
    }
    print(f"\nFaces found in {len(found)} things with none: {[n for n in found if found[n]]}")


def main() -> None:
    model = load_model()
    report_waveforms()
    report_simulated(model, UNSEEN_SEED, count=150, training_scans=160)
    report_lighting(model, UNSEEN_SEED, count=60)
    report_real(model)
    report_faceless(model)


if __name__ == "__main__":
    main()
