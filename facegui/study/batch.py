"""Landmarking many scans without the window."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError
from facegui.core.landmarks import Labels
from facegui.core.template import Template
from facegui.core.units import Unit
from facegui.formats.landmark_json import labels_path
from facegui.formats.scans import read_scan
from facegui.methods.pipeline import Request, Run
from facegui.methods.registry import DEFAULT_METHOD, find_method, template_for
from facegui.study.discovery import find_scans
from facegui.study.store import LabelStore
from facegui.study.study import Study

_SCANS_PER_PROCESS = 24  # fewer do not repay starting one


class SharedOutputError(FaceguiError):
    """Two scans would be written to one file."""


@dataclass(frozen=True)
class Task:
    scan: Path
    output: Path
    method: str = DEFAULT_METHOD
    model: Path | None = None
    template: Template | None = None  # None: that of the existing file, or else the model's
    mm_per_unit: float | None = None
    study_mm_per_unit: float | None = None  # a person's word on one scan outranks it


@dataclass(frozen=True)
class Outcome:
    task: Task
    error: str | None = None
    proposed: int = 0
    kept: int = 0  # a person's points


def plan(
    inputs: Sequence[Path], out: Path | None, wanted: Task, report: Callable[[FileError], None]
) -> list[Task]:
    """What is not set in `wanted` comes from each scan's study file, if it has one.

    An input that cannot be used goes to `report`.
    """
    tasks: dict[str, Task] = {}
    for given in inputs:
        try:
            planned = list(_tasks(given, out, wanted))
        except FileError as error:
            report(error)
            continue
        for task in planned:
            # Some drives ignore letter case.
            other = tasks.setdefault(os.path.realpath(task.output).casefold(), task)
            if os.path.realpath(other.scan) != os.path.realpath(task.scan):
                raise SharedOutputError(
                    f"{other.scan} and {task.scan} would both be written to {task.output}"
                )
    return list(tasks.values())


def run_all(tasks: Sequence[Task], jobs: int | None = None) -> Iterator[Outcome]:
    """In the order given. `jobs` defaults to as many cores as the work can keep busy."""
    from joblib import Parallel, cpu_count, delayed
    from threadpoolctl import threadpool_limits

    jobs = min(jobs or cpu_count(), len(tasks))
    # Threads start at once and the kernels release the GIL; processes scale further.
    prefer = "processes" if len(tasks) >= jobs * _SCANS_PER_PROCESS else "threads"
    with threadpool_limits(1):
        yield from Parallel(max(jobs, 1), prefer=prefer, return_as="generator")(
            map(delayed(run_one), tasks)
        )


def run_one(task: Task) -> Outcome:
    try:
        return _run(task)
    except FaceguiError as error:
        return Outcome(task, str(error))
    except Exception as error:  # a fault in one method or file must not end the batch
        return Outcome(task, f"{task.scan}: {type(error).__name__}: {error}")


def _tasks(given: Path, out: Path | None, wanted: Task) -> Iterator[Task]:
    root, names = (given, find_scans(given)) if given.is_dir() else (given.parent, [given.name])
    if not names:
        root = Study.open(given).scans
        names = find_scans(root)
    if not names:
        raise FileError(given, "it holds no scans")
    studies: dict[Path, Study] = {}
    for name in names:
        scan = root / name
        if scan.parent not in studies:
            studies[scan.parent] = Study.around(scan)
        yield _task(scan, out and labels_path(out / name), studies[scan.parent], wanted)


def _task(scan: Path, output: Path | None, study: Study, wanted: Task) -> Task:
    if output is None:
        output = (
            labels_path(scan)
            if study.labels == study.scans
            else study.label_path(study.specimen(scan))
        )
    task = replace(wanted, scan=scan, output=output)
    if not study.is_pinned:
        return task
    return replace(
        task,
        model=wanted.model or (study.model_path if wanted.method == DEFAULT_METHOD else None),
        template=wanted.template or study.template(),
        study_mm_per_unit=study.settings.mm_per_unit,
    )


def _run(task: Task) -> Outcome:
    scan, store = read_scan(task.scan), LabelStore(task.output)
    method = find_method(task.method)
    model = method.load_model(task.model)
    stored = store.load()
    if stored and stored.checked_count and not stored.belongs_to(scan):
        raise FileError(task.output, "it holds a person's points for another version of the scan")
    labels = (stored or Labels.blank(template_for(model, None), scan)).for_scan(scan)
    labels = labels.with_template(task.template) if task.template else labels
    if task.mm_per_unit and not labels.checked_count:
        labels = replace(labels, unit=Unit(task.mm_per_unit, "user"))
    corrected = labels.unit.mm_per_unit if labels.unit.source == "user" else None
    known = corrected or task.mm_per_unit or task.study_mm_per_unit
    request = Request(labels.template, labels.held, known)
    detection = Run(method, model, scan).detect(request)
    if detection.failure:
        raise FileError(task.scan, f"no face was found: {detection.failure}")
    if not detection.proposals:
        raise FileError(task.scan, f"the model knows no landmark of {labels.template.name}")
    # The unit that a finished scan was measured in is part of its ground truth.
    unit = labels.unit if labels.checked_count and labels.unit.mm_per_unit else detection.unit
    labels = labels.with_proposals(detection.proposals, unit)
    if labels != stored:
        store.save(labels)
    proposed = sum(not labels[name].status.is_checked for name in detection.proposals)
    return Outcome(task, None, proposed, labels.checked_count)
