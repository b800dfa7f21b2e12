"""How near the `auto` method comes on real, simulated and hard scans, and whether it knows."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyvista as pv
from joblib import Parallel, delayed

from benchmarks.data import HEAD_MODELS, print_table, real_scans, run_parts, tumbled, unseen
from benchmarks.objects import faceless_objects
from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.evaluation.causes import is_hard_failure
from facegui.methods.auto.model import load_model
from facegui.methods.auto.training import train
from facegui.methods.examples import Examples
from facegui.methods.registry import detect
from facegui.simulation.conditions import KINDS, Conditions
from facegui.simulation.studies import Simulator

_EVERYDAY = ("any", "plain")
_FOUND_MM, _GROSS_MM, _CHECKED_SHARE = 6.0, 4.0, 0.2
_TUMBLES = 10
_COLUMNS = (
    "Scans", "Mean, mm", "Median", "95th percentile", "Stated / actual", "Not proposed",
    "Hard failures",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Result:
    """Of one simulated scan, for its visible landmarks."""

    errors: Array
    stated: Array
    missed: int
    failed: bool
    groups: dict[str, str]


def real() -> None:
    random, scans = np.random.default_rng(0), real_scans()
    rows, reference = [], {}
    for each in scans:
        errors = each.errors(detect(each.scan).positions)
        means = []
        for scan, move in (tumbled(each.scan, random) for _ in range(_TUMBLES)):
            back = {name: move.inverse()(at) for name, at in detect(scan).positions.items()}
            means.append(_mean(each.errors(back).values()))
        found = f"{sum(mean < _FOUND_MM for mean in means)} of {_TUMBLES}"
        source = "its source's" if each.is_reference else "model-labelled"
        rows.append([each.name, source, _mean(errors.values()), found, max(means)])
        if each.is_reference:
            reference[each.name] = errors
    header = ["Scan", "Labels", "Mean, mm", "Found when rotated and rescaled", "Worst mean then"]
    print_table("Real scans", header, rows)
    names = [n for n in load_model().template.names if any(n in e for e in reference.values())]
    by_point = [
        [scan, *(f"{e[n]:.1f}" if n in e else "" for n in names), _mean(e.values())]
        for scan, e in reference.items()
    ]
    by_point.append(
        ["all", *[""] * len(names), _mean(_mean(e.values()) for e in reference.values())]
    )
    print_table("Each point of the reference scans, mm", ["Scan", *names, "Mean"], by_point)


def simulated(everyday_count: int, hard_count: int) -> None:
    results = {
        kind: _results(unseen(kind), everyday_count if kind in _EVERYDAY else hard_count)
        for kind in KINDS
    }
    rows = [[kind, *_summary(each)] for kind, each in results.items()]
    print_table("Unseen simulated scans, by kind", ["Kind", *_COLUMNS], rows)
    everyday = [result for kind in _EVERYDAY for result in results[kind]]
    rows = _by_group(everyday, ("model", "age", "ancestry"))
    print_table("Kinds any and plain, by person", ["Group", *_COLUMNS], rows)
    hard = [result for kind in KINDS if kind not in _EVERYDAY for result in results[kind]]
    print_table(
        "Checking the most doubtful 20% of points",
        ["Scans", "Errors over 4 mm", "Caught"],
        [["any and plain", *_caught(everyday)], ["hard kinds", *_caught(hard)]],
    )


def invariance(count: int) -> None:
    moves = np.array(_each(partial(_moves, unseen("plain")), range(count)))
    changes = ("rotated", "rotated and rescaled", "half the triangles")
    print_table(
        f"How far landmarks move, on {count} simulated scans",
        ["Change", "Mean, mm", "Worst scan"],
        [[name, mm.mean(), mm.max()] for name, mm in zip(changes, moves.T, strict=True)],
    )


def faceless() -> None:
    names, scans = zip(*faceless_objects(HEAD_MODELS), strict=True)
    faces = _each(_claims_a_face, scans)
    claimed = ", ".join(name for name, is_face in zip(names, faces, strict=True) if is_face)
    print_table("Objects with no face", ["Objects", "Claimed"], [[len(names), claimed or "none"]])


def across_head_models(training_count: int, count: int) -> None:
    ict = Simulator(HEAD_MODELS, 0, conditions=Conditions(model="ict", colour=False))
    loaders = [partial(ict.scan, index) for index in range(training_count)]
    model = train(Examples(loaders, ict.template, upright=load_model().mean))[0]
    with TemporaryDirectory() as scratch:
        model.save(path := Path(scratch, "ict.npz"))
        own = _results(unseen("plain", model="ict"), count // 2, path)
        other = _results(unseen("plain", model="makehuman"), count, path)
    rows = [["ICT", *_summary(own)], ["MakeHuman", *_summary(other)], *_by_group(other, ["age"])]
    print_table(f"Trained on {training_count} ICT scans alone", ["Tested on", *_COLUMNS], rows)


def _each(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    return Parallel(-1)(map(delayed(work), items))


def _mean(values: Iterable[float]) -> float:
    """Infinite where nothing was found."""
    return float(np.mean(list(values) or [np.inf]))


def _results(simulator: Simulator, count: int, model: Path | None = None) -> list[Result]:
    return _each(partial(_result, simulator, model), range(count))


def _result(simulator: Simulator, model: Path | None, index: int) -> Result:
    scan, labels = simulator.scan(index)
    truth, proposals = labels.ground_truth(), detect(scan, model=model).proposals
    names = [name for name in truth if name in proposals]
    found = np.reshape([proposals[name].position for name in names], (-1, 3))
    true = np.reshape([truth[name] for name in names], (-1, 3))
    return Result(
        np.linalg.norm(found - true, axis=1),
        np.array([proposals[name].expected_error for name in names], float),
        len(truth) - len(names),
        is_hard_failure(found, true),
        labels.extras["simulated"],
    )


def _pooled(results: Sequence[Result]) -> tuple[Array, Array]:
    return np.hstack([r.errors for r in results]), np.hstack([r.stated for r in results])


def _summary(results: Sequence[Result]) -> list[object]:
    errors, stated = _pooled(results)
    missed = sum(result.missed for result in results)
    return [
        len(results),
        errors.mean(),
        *np.percentile(errors if len(errors) else [np.nan], [50, 95]),
        stated.mean() / errors.mean(),
        f"{missed / (missed + len(errors)):.1%}",
        sum(result.failed for result in results),
    ]


def _by_group(results: Sequence[Result], columns: Sequence[str]) -> list[list[object]]:
    return [
        [f"{column}: {value}", *_summary([r for r in results if r.groups.get(column) == value])]
        for column in columns
        for value in sorted({r.groups[column] for r in results if column in r.groups})
    ]


def _caught(results: Sequence[Result]) -> list[object]:
    errors, stated = _pooled(results)
    checked = stated[errors > _GROSS_MM] >= np.quantile(stated, 1 - _CHECKED_SHARE)
    return [len(checked), f"{checked.mean():.0%}" if len(checked) else ""]


def _moves(simulator: Simulator, index: int) -> list[float]:
    scan, labels = simulator.scan(index)
    random, before = np.random.default_rng(index), detect(scan).positions
    mesh = pv.PolyData.from_regular_faces(scan.vertices, scan.triangles).decimate(0.5)
    halved = replace(scan, vertices=np.asarray(mesh.points), triangles=mesh.regular_faces)
    afters = [
        {name: move.inverse()(at) for name, at in detect(changed).positions.items()}
        for changed, move in (tumbled(scan, random, 1.0), tumbled(scan, random))
    ]
    afters.append(detect(halved).positions)
    names = [name for name in labels.ground_truth() if name in before]
    return [
        _mean(float(np.linalg.norm(after[name] - before[name])) for name in names if name in after)
        for after in afters
    ]


def _claims_a_face(scan: Scan) -> bool:
    return bool(detect(scan).proposals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="real, simulated, invariance, faceless or ict-only"
    )
    parser.add_argument("--scans", type=int, default=200, help="of kinds any and plain, each")
    parser.add_argument("--hard-scans", type=int, default=100, help="of each hard kind")
    parser.add_argument("--training-scans", type=int, default=1000, help="for ict-only")
    given = parser.parse_args()
    usual: dict[str, Callable[[], None]] = {
        "real": real,
        "simulated": partial(simulated, given.scans, given.hard_scans),
        "invariance": partial(invariance, max(given.scans // 5, 1)),
        "faceless": faceless,
    }
    parts = usual | {"ict-only": partial(across_head_models, given.training_scans, given.scans)}
    run_parts(parts, given.parts or usual)


if __name__ == "__main__":
    main()
