"""One method on the open scan: its stages, their parameters and layers, and its errors."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QScrollArea, QTabWidget

from facegui.core.layers import Layer, Probe
from facegui.core.progress import Progress
from facegui.evaluation.cases import is_own_proposal
from facegui.evaluation.causes import MISS_MM, causes_of_misses
from facegui.gui.loading import reporting_compilation
from facegui.gui.panels.layer_board import LayerBoard
from facegui.gui.panels.parameter_form import ParameterForm
from facegui.gui.session import Session
from facegui.gui.viewport import marks
from facegui.gui.viewport.marks import Drawing, Mark, Stroke
from facegui.gui.viewport.viewport import Viewport
from facegui.gui.widgets import Table, boxed, button, choice, column, configured, row, text
from facegui.gui.worker import Lane
from facegui.methods.pipeline import Detection, Request, Run, parameters_of, summary_of
from facegui.methods.registry import DEFAULT_METHOD, find_method, method_names

LOADED = "loaded layers"


class MethodPanel(QScrollArea):
    """Its results are only looked at. They never reach the labels."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__()
        configured(self, widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        self._session, self._viewport, self._lane = session, viewport, Lane(session.worker)
        self.run: Run | None = None
        self.detection: Detection | None = None
        self.model_path: Path | None = None
        self.settings: dict[str, dict[str, Any]] = {}
        self.loaded_layers: list[Layer] = []
        self._stage = ""
        self.method = choice(method_names(), self._change_method)
        self.stages, self.errors = (
            Table("Stage", "ms", "What it does"),
            Table("Point", "Error", "Expected", "Missed because"),
        )
        self.verdict, self.form, self.board = (
            text(),
            ParameterForm(),
            LayerBoard(viewport, session.worker),
        )
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.stages, "Stages")
        self.tabs.addTab(self.errors, "Errors")
        self.tabs.setFixedHeight(8 * self.fontMetrics().lineSpacing() + 46)
        self.stages.chosen.connect(self.select_stage)
        self.errors.chosen.connect(self.board.landmark.setCurrentText)
        self.form.changed.connect(self._set_parameter)
        top = row("Method", self.method, button("Reset parameters", self._reset))
        top.setStretch(1, 1)
        self.setWidget(boxed(column(top, self.verdict, self.tabs, self.form, self.board), 4))

    def start(self) -> None:
        session, loaded, name = self._session, self._session.loaded, self.method.currentText()
        if not (loaded and session.study and session.labels):
            self.verdict.setText("Open a scan to see how a method works on it.")
            return
        if self.board.mesh is not loaded.mesh:
            self.board.stop()
            self._viewport.set_mesh(loaded.mesh)
            self._viewport.draw([])
        run = (
            self.run
            if self.run and self.run.scan is loaded.scan and self.run.method.name == name
            else None
        )
        path = self.model_path or (session.study.model_path if name == DEFAULT_METHOD else None)
        unit = session.labels.unit
        settings = {stage: dict(values) for stage, values in self.settings.items()}
        request = Request(
            session.labels.template,
            {},
            unit.mm_per_unit if unit.source == "user" else None,
            settings,
        )

        def work(progress: Progress) -> tuple[Run, Detection]:
            method = find_method(name)
            own = run or Run(method, method.load_model(path), loaded.scan, loaded.mesh.surface)
            with reporting_compilation(progress):
                return own, own.detect(request, progress)

        def show(result: tuple[Run, Detection]) -> None:
            self.board.mesh = loaded.mesh
            self._show(*result)

        self._lane.submit(f"Running {name}", work, show)

    def stop(self) -> None:
        self._lane.cancel()
        self.board.stop()

    def use_model(self, path: Path | None) -> None:
        self.model_path, self.run = path, None
        self.start()

    def add_layers(self, layers: list[Layer]) -> None:
        self.loaded_layers += layers
        self._stage = LOADED
        self.start()

    def select_stage(self, name: str) -> None:
        assert self.run and self.detection
        is_new, self._stage = name != self._stage or not self.form.fields, name
        stage = next((each for each in self.run.method.stages if each.__name__ == name), None)
        if is_new:
            self.form.show_stage(
                stage, parameters_of(stage) | self.settings.get(name, {}) if stage else {}
            )
        layers = next(
            (report.layers for report in self.detection.stages if report.name == name), []
        )
        names = [
            *self.detection.positions,
            *(getattr(each, "landmark", None) for each in self.detection.layers),
        ]
        self.board.show_layers(
            self.loaded_layers if name == LOADED else layers,
            list(dict.fromkeys(filter(None, names))),
        )

    def _show(self, run: Run, detection: Detection) -> None:
        self.run, self.detection = run, detection
        reports = {report.name: report for report in detection.stages}
        rows = []
        for stage in run.method.stages:
            report = reports.get(stage.__name__)
            about = f"Failed: {report.failure}" if report and report.failure else summary_of(stage)
            rows.append(
                (stage.__name__, f"{1000 * report.seconds:.0f}" if report else "not run", about)
            )
        rows += [(LOADED, "", "From files or Python")] * bool(self.loaded_layers)
        names = [each[0] for each in rows]
        self.stages.fill(rows, names)
        self.board.probe = next(
            (
                each
                for each in reversed([*detection.layers, *self.loaded_layers])
                if isinstance(each, Probe)
            ),
            None,
        )
        self.board.beneath = list(self._results(detection))
        self._show_errors(detection)
        self._viewport.set_caption(run.method.name)
        with_layers = [
            report.name for report in detection.stages if report.layers or report.failure
        ]
        stage_name = self._stage if self._stage in names else (with_layers or names)[-1]
        if item := self.stages.topLevelItem(names.index(stage_name)):
            self.stages.setCurrentItem(item)
        self.select_stage(stage_name)

    def _show_errors(self, detection: Detection) -> None:
        labels, frame = self._session.labels, detection.frame or self._session.frame
        truth, found = labels.ground_truth() if labels else {}, detection.positions
        known = (labels.unit.mm_per_unit if labels else None) or detection.unit.mm_per_unit
        scale, unit = known or (frame.scale if frame else 1.0), "mm" if known else "(no unit)"
        causes = causes_of_misses(detection, truth, MISS_MM / scale)
        errors = {
            n: float(np.linalg.norm(found[n] - at)) * scale for n, at in truth.items() if n in found
        }
        expected = {
            n: p.expected_error * scale for n, p in detection.proposals.items() if p.expected_error
        }
        worst_first = sorted(truth, key=lambda name: -errors.get(name, np.inf))
        self.errors.fill(
            [(n, errors.get(n), expected.get(n), causes.get(n)) for n in worst_first], worst_first
        )
        if detection.failure:
            self.verdict.setText(f"No face: {detection.failure}.")
        elif errors and labels:
            method = self.method.currentText()
            own = sum(is_own_proposal(labels[name], method, None) for name in errors)
            caveat = f" {own} are its own proposals, only confirmed." if own else ""
            self.verdict.setText(
                f"Mean error {np.mean(list(errors.values())):.2f} {unit} "
                f"over {len(errors)} checked points; {len(causes)} missed.{caveat}"
            )
        else:
            self.verdict.setText(
                f"{len(found)} landmarks. Check some under Label to see the errors."
            )

    def _results(self, detection: Detection) -> Iterator[Drawing]:
        found = detection.positions
        yield from (Mark(position, "ring", marks.AMBER, size=0.8) for position in found.values())
        for name, true in (
            self._session.labels.ground_truth() if self._session.labels else {}
        ).items():
            yield Mark(true, "dot", marks.GREEN, size=1.3)
            yield Stroke([true, found.get(name, true)], marks.RED)

    def _set_parameter(self, name: str, value: object) -> None:
        self.settings.setdefault(self._stage, {})[name] = value
        self.start()

    def _change_method(self) -> None:
        self.model_path, self._stage = None, ""
        self._reset()

    def _reset(self) -> None:
        self.settings = {}
        self.form.show_stage(None, {})
        self.start()
