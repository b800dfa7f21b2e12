"""Evaluating a method, or another program's results, on a study. Nothing is written."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError, FileError
from facegui.core.landmarks import Labels
from facegui.core.progress import Progress, portion, silent
from facegui.core.scan import Scan
from facegui.core.threads import in_threads
from facegui.evaluation.cases import Case, Cases, find_cases
from facegui.evaluation.causes import MISS_MM, causes_of_misses
from facegui.evaluation.heatmaps import separations_of
from facegui.evaluation.records import Evaluation, ScanResult
from facegui.geometry.surface import Surface
from facegui.methods.examples import Examples, fixes_a_pose, shape_of
from facegui.methods.pipeline import Detection, Method, Request, Run
from facegui.methods.registry import DEFAULT_METHOD, find_method
from facegui.study.importing import plan_points
from facegui.study.point_matching import link_points
from facegui.study.specimen_matching import Found, find_study_points
from facegui.study.study import MAIN_SET, Study

Settings = Mapping[str, Mapping[str, Any]]
Outcome = ScanResult | str  # the text says why a scan could not be used


def evaluate_method(
    study: Study,
    method: str | Method = DEFAULT_METHOD,
    *,
    model: Path | None = None,
    settings: Settings | None = None,
    label_set: str = MAIN_SET,
    hold_out: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """The method sees none of a person's points.

    With `hold_out`, the subjects are dealt into that many folds, and each fold is landmarked by a
    model that was trained on the others.
    """
    method = find_method(method) if isinstance(method, str) else method
    found = find_cases(study, label_set)
    if hold_out is None:
        own = study.model_path if method.name == DEFAULT_METHOD else None
        trial = partial(_try_method, method, method.load_model(model or own), settings or {})
        return _gathered(method.name, found, _each(trial, found.cases, jobs, progress))

    if method.trainer is None:
        raise FaceguiError(f"The method {method.name} cannot be trained.")
    template = study.template(label_set) if study.is_pinned else found.cases[0].labels.template
    loaded = _each(_check, found.cases, jobs, portion(progress, 0, 0.05))
    usable = [case for case, problem in zip(found.cases, loaded, strict=True) if not problem]
    outcomes: list[Outcome] = [problem for problem in loaded if problem]
    for rank, fold in enumerate(subject_folds(usable, hold_out)):
        share = portion(portion(progress, 0.05, 1), rank / hold_out, (rank + 1) / hold_out)
        others = (case for case in usable if case not in fold)
        loaders = [case.load for case in others if fixes_a_pose(shape_of(case.labels, template))]
        examples = Examples(loaders, template, jobs=jobs or -1)
        trained, _ = resolve_name(method.trainer)(examples, portion(share, 0, 0.8))
        trial = partial(_try_method, method, trained, settings or {})
        outcomes += _each(trial, fold, jobs, portion(share, 0.8, 1))
    return _gathered(f"{method.name}, {hold_out}-fold hold-out by subject", found, outcomes)


def evaluate_results(
    study: Study,
    results: Path,
    *,
    label_set: str = MAIN_SET,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """`results` is a folder of landmark files, or one file of many specimens, in any format."""
    found = find_cases(study, label_set)
    points = find_study_points(results, found.specimens, portion(progress, 0, 0.2))
    if not points.by_scan:
        cause = "it holds no landmarks that are named after a scan of the study"
        raise FileError(results, "\n".join([cause, *map(str, points.failures)]))
    for specimen, each in points.by_scan.items():
        if each.path.resolve() == study.label_path(specimen, label_set).resolve():
            raise FileError(results, "it holds the labels themselves; results are kept apart")
    trial = partial(_try_result, points.by_scan)
    outcomes = _each(trial, found.cases, jobs, portion(progress, 0.2, 1))
    return _gathered(results.absolute().name, found, [*map(str, points.failures), *outcomes])


def subject_folds(cases: Sequence[Case], count: int) -> list[list[Case]]:
    """Folds of about one size. All the scans of a subject are in the same one."""
    subjects = Counter(case.subject for case in cases)
    if not 2 <= count <= len(subjects):
        raise FaceguiError(f"{len(subjects)} subjects cannot be dealt into {count} folds.")
    fold_of, sizes = {}, [0] * count
    for subject, scans in subjects.most_common():
        fold_of[subject] = sizes.index(min(sizes))
        sizes[fold_of[subject]] += scans
    return [[case for case in cases if fold_of[case.subject] == fold] for fold in range(count)]


def _each(
    work: Callable[[Case], Outcome], cases: Sequence[Case], jobs: int | None, progress: Progress
) -> list[Outcome]:
    def guarded(case: Case) -> Outcome:
        try:
            return work(case)
        except FileError as error:
            return str(error)

    outcomes: list[Outcome] = []
    progress("Evaluating", 0)
    # Threads, since a method or a model that exists only in this process must work too.
    for outcome in in_threads(guarded, cases, jobs):
        outcomes.append(outcome)
        progress(f"Evaluated {len(outcomes)} of {len(cases)}", len(outcomes) / len(cases))
    return outcomes


def _gathered(title: str, found: Cases, outcomes: Sequence[Outcome]) -> Evaluation:
    results = {each.specimen: each for each in outcomes if isinstance(each, ScanResult)}
    scans = tuple(results[name] for name in found.specimens if name in results)
    problems = (*found.problems, *(each for each in outcomes if isinstance(each, str)))
    return Evaluation(title, scans, problems, found.unlabelled)


def _check(case: Case) -> str:
    case.load()
    return ""


def _try_method(method: Method, model: Any, settings: Settings, case: Case) -> ScanResult:
    scan, labels = case.load()
    truth, mm_per_unit = labels.ground_truth(), case.mm_per_unit(scan)
    given = labels.unit.mm_per_unit if labels.unit.source == "user" else None
    try:
        detection = Run(method, model, scan).detect(Request(labels.template, {}, given, settings))
        causes = causes_of_misses(detection, truth, MISS_MM / mm_per_unit)
        separations = separations_of(detection, scan, truth, mm_per_unit)
    except FaceguiError:
        raise
    except Exception as error:  # a method that crashes has failed on this scan, and only on it
        detection = Detection({}, failure=f"{type(error).__name__}: {error}")
        causes, separations = {}, {}
    result = case.scored(detection.positions, mm_per_unit, method.name)
    records = tuple(
        replace(each, cause=causes.get(each.landmark), separation=separations.get(each.landmark))
        for each in result.records
    )
    seconds = sum(stage.seconds for stage in detection.stages)
    failure = detection.failure or result.failure
    return replace(result, records=records, failure=failure, seconds=seconds)


def _try_result(by_scan: Mapping[str, Found], case: Case) -> ScanResult:
    scan, labels = case.load()
    mm_per_unit = case.mm_per_unit(scan)
    if (found := by_scan.get(case.specimen)) is None:
        return replace(case.scored({}, mm_per_unit, ""), failure="it has no result")
    # Points are matched against blank labels, so that the truth cannot help to name them.
    blank = replace(Labels.blank(labels.template, scan), unit=labels.unit)
    own = found.specimen.labels.landmarks if found.specimen.labels else ()
    source = next((each.proposal.model for each in own if each.proposal), "").partition(":")[0]
    return case.scored(_positions(found, scan, blank, mm_per_unit), mm_per_unit, source)


def _positions(found: Found, scan: Scan, blank: Labels, mm_per_unit: float) -> dict[str, Array]:
    try:
        matches = plan_points(found, scan, Surface.of(scan), blank).matches
        named = [(match.name, match.position) for match in matches]
        scale = 1.0
    except FaceguiError:  # they lie nowhere on the scan, which is a result like any other
        links = link_points(found.specimen, blank, 0.0)
        named = [(link.name, found.specimen.slots[slot].position) for slot, link in links.items()]
        scale = (found.specimen.mm_per_unit or mm_per_unit) / mm_per_unit
    return {name: scale * np.array(position) for name, position in named if position}
