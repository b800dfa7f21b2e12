"""A method is a list of stages. A run keeps their outputs, and reruns only what a change affects.

A stage is a function of a `Job`. Its keyword arguments, with their defaults, are its parameters.
The last stage returns an `Answer`.
"""

import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError, MalformedError
from facegui.core.landmarks import Point, Proposal
from facegui.core.layers import Layer
from facegui.core.progress import Progress, portion, silent
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.core.units import Unit
from facegui.geometry.procrustes import Similarity
from facegui.geometry.surface import Surface

Output = TypeVar("Output")
Stage = Callable[..., Any]


class NoFaceError(FaceguiError):
    """Raised by a stage that cannot go on. The message says why."""


@dataclass(frozen=True)
class Method:
    name: str
    stages: Sequence[Stage]
    load_model: Callable[[Path | None], Any] = lambda path: None  # None asks for the shipped one
    # "module:function" from (Examples, Progress) to a model with `save(path)` and its held-out
    # error. It is named so that detecting never imports what only training needs.
    trainer: str | None = None


@dataclass(frozen=True)
class Request:
    template: Template
    held: Mapping[str, Point] = field(default_factory=dict)  # a person's points
    mm_per_unit: float | None = None  # None: find out
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by stage name


@dataclass(frozen=True, eq=False)
class Answer:
    proposals: Mapping[str, Proposal]
    unit: Unit = field(default_factory=Unit)
    # From the scan to an average adult's face in mm: +x the subject's left, +y up, +z forward.
    frame: Similarity | None = None


@dataclass(eq=False)
class StageReport:
    name: str
    parameters: dict[str, Any]
    layers: list[Layer] = field(default_factory=list)
    seconds: float = 0.0
    output: Any = None
    failure: str | None = None
    consulted: dict[str, Any] = field(default_factory=dict)  # the parts of the request it read


@dataclass(frozen=True, eq=False)
class Detection(Answer):
    failure: str | None = None  # why no face was found
    stages: tuple[StageReport, ...] = ()

    @property
    def positions(self) -> dict[str, Array]:
        """Found points only, in the scan's frame and units."""
        return {name: np.array(proposal.position) for name, proposal in self.proposals.items()}

    @property
    def layers(self) -> list[Layer]:
        """Where two stages show a layer of one name, the later one stands."""
        return list({layer.name: layer for stage in self.stages for layer in stage.layers}.values())


class Run:
    """One method and model on one scan."""

    def __init__(
        self, method: Method, model: Any, scan: Scan, surface: Surface | None = None
    ) -> None:
        self.method, self.model, self.scan, self._surface = method, model, scan, surface
        self.reports: list[StageReport] = []

    @property
    def surface(self) -> Surface:
        if self._surface is None:
            try:
                self._surface = Surface.of(self.scan)
            except MalformedError as error:
                raise NoFaceError(str(error)) from error
        return self._surface

    def detect(self, request: Request, progress: Progress = silent) -> Detection:
        stages = self.method.stages
        _check_settings(stages, request.settings)
        for index, stage in enumerate(stages):
            parameters = parameters_of(stage) | dict(request.settings.get(stage.__name__, {}))
            if not self._still_holds(index, parameters, request):
                del self.reports[index:]
                report = StageReport(stage.__name__, parameters)
                share = portion(progress, index / len(stages), (index + 1) / len(stages))
                self._run(stage, Job(self, request, report, share), report)
            if failure := self.reports[index].failure:
                return Detection({}, failure=failure, stages=tuple(self.reports))
        answer = self.reports[-1].output
        return Detection(answer.proposals, answer.unit, answer.frame, stages=tuple(self.reports))

    def report_of(self, stage: Stage) -> StageReport:
        return self.reports[self.method.stages.index(stage)]

    def output_of(self, stage: Callable[..., Output]) -> Output:
        return self.report_of(stage).output

    def _still_holds(self, index: int, parameters: dict[str, Any], request: Request) -> bool:
        if index >= len(self.reports) or self.reports[index].parameters != parameters:
            return False
        consulted = self.reports[index].consulted
        return all(getattr(request, part) == value for part, value in consulted.items())

    def _run(self, stage: Stage, job: "Job", report: StageReport) -> None:
        job.progress(summary_of(stage), 0.0)
        started = time.perf_counter()
        try:
            report.output = stage(job, **report.parameters)
        except NoFaceError as error:
            report.failure = str(error)
        report.seconds = time.perf_counter() - started
        self.reports.append(report)


class Job:
    """What a stage works with. Reading a part of the request makes the stage depend on it."""

    def __init__(self, run: Run, request: Request, report: StageReport, progress: Progress) -> None:
        self._run, self._request, self._report = run, request, report
        self.scan, self.model, self.progress = run.scan, run.model, progress

    @property
    def surface(self) -> Surface:
        return self._run.surface

    @property
    def template(self) -> Template:
        return self._consult("template")

    @property
    def held(self) -> Mapping[str, Point]:
        return self._consult("held")

    @property
    def mm_per_unit(self) -> float | None:
        return self._consult("mm_per_unit")

    def output_of(self, stage: Callable[..., Output]) -> Output:
        return self._run.output_of(stage)

    def parameters_of(self, stage: Stage) -> dict[str, Any]:
        return self._run.report_of(stage).parameters

    def show(self, *layers: Layer) -> None:
        self._report.layers.extend(layers)

    def _consult(self, part: str) -> Any:
        return self._report.consulted.setdefault(part, getattr(self._request, part))


def parameters_of(stage: Stage) -> dict[str, Any]:
    _job, *parameters = inspect.signature(stage).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters}


def summary_of(stage: Stage) -> str:
    """The first line of the stage's docstring."""
    return (inspect.getdoc(stage) or stage.__name__).splitlines()[0].rstrip(".")


def _check_settings(stages: Sequence[Stage], settings: Mapping[str, Mapping[str, Any]]) -> None:
    if settings:
        known = {f"{each.__name__}.{name}" for each in stages for name in parameters_of(each)}
        given = {f"{stage}.{name}" for stage, values in settings.items() for name in values}
        if unknown := sorted(given - known):
            raise FaceguiError(f"{unknown[0]} is not one of: {', '.join(sorted(known))}")
