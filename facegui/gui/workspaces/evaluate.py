"""A method's errors over a whole study. A click on any point opens that scan in the inspector."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QSpinBox

from facegui.core.progress import Progress
from facegui.evaluation import summaries
from facegui.evaluation.plots import PLOTS, picked_record
from facegui.evaluation.records import Evaluation
from facegui.evaluation.report import write_report
from facegui.evaluation.running import evaluate_method, evaluate_results
from facegui.gui.bench import Bench, Workspace
from facegui.gui.dialogs.choosing import choose_folder
from facegui.gui.panels.plot import Plot
from facegui.gui.widgets import Table, button, choice, column, configured, refill, row, text
from facegui.gui.worker import Lane
from facegui.methods.registry import method_names
from facegui.study.samples import sample_study

_NO_GROUP = "By landmark"
_MOST_ROWS = 1000


class Evaluate(Workspace):
    edits = True
    width_hint = 640

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._lane = Lane(self.session.background, rank=-1)
        self.evaluation: Evaluation | None = None
        self._evaluated_method: str | None = None
        self._tables: list[summaries.Table] = []
        self.method = choice(method_names())
        self.folds = configured(
            QSpinBox(), minimum=1, maximum=20, specialValueText="as trained", suffix=" folds"
        )
        self.folds.setToolTip("Train and test in folds of subjects")
        self.headline = text(
            "Compare a method, or another program's results, with the checked points."
        )
        self.plots, self.groups = choice(PLOTS, self._draw), choice([_NO_GROUP], self._summarise)
        self.which, self.table, self.plot = choice((), self._fill_table), Table(), Plot(230)
        self.table.setHeaderHidden(True)
        self.plot.mpl_connect("pick_event", self._picked)
        self.table.chosen.connect(lambda specimen: self.open(specimen, None))
        self.run_button = button("Evaluate", self.run)
        self.setLayout(
            column(
                row(
                    self.method,
                    self.folds,
                    self.run_button,
                    button("Results folder…", self._choose_results),
                    button("Sample study", self.run_sample),
                ),
                self.headline,
                row(self.plots, self.groups),
                self.plot,
                row(self.which, button("Save tables and plots…", self._save)),
                self.table,
            )
        )
        self.session.study_opened.connect(self._forget)

    def run(self) -> None:
        study, label_set, method = (
            self.session.study,
            self.session.label_set,
            self.method.currentText(),
        )
        if study is None:
            self.run_sample()
            return
        folds = self.folds.value() if self.folds.value() > 1 else None
        self._submit(
            method,
            lambda progress: evaluate_method(
                study, method, label_set=label_set, hold_out=folds, progress=progress
            ),
        )

    def run_results(self, folder: Path) -> None:
        if study := self.session.study:
            label_set = self.session.label_set
            self._submit(
                None,
                lambda progress: evaluate_results(
                    study, folder, label_set=label_set, progress=progress
                ),
            )

    def run_sample(self) -> None:
        self.session.open_path(sample_study(), then=self.run)

    def open(self, specimen: str, landmark: str | None) -> None:
        self.session.open_specimen(specimen, landmark)
        self.bench.go_to("Inspect").focus_on(self._evaluated_method, landmark)  # type: ignore[attr-defined]

    def _submit(self, method: str | None, work: Callable[[Progress], Evaluation]) -> None:
        def show(evaluation: Evaluation) -> None:
            self.evaluation, self._evaluated_method = evaluation, method
            self.headline.setText(
                "\n".join([summaries.headline(evaluation), *evaluation.problems[:3]])
            )
            refill(self.groups, [_NO_GROUP, *evaluation.group_columns])
            self._summarise()

        self.session.saver.save_now()
        self._lane.submit("Evaluating", work, show)

    @property
    def _group(self) -> str | None:
        return self.groups.currentText() if self.groups.currentIndex() > 0 else None

    def _summarise(self) -> None:
        if self.evaluation:
            self._tables = [
                *summaries.tables(self.evaluation, self._group).values(),
                summaries.scan_table(self.evaluation),
            ]
            refill(self.which, [table.title for table in self._tables])
            self._fill_table()
            self._draw()

    def _fill_table(self) -> None:
        table = self._tables[self.which.currentIndex()]
        self.table.setColumnCount(len(table.header))
        self.table.setHeaderLabels(table.header)
        self.table.setHeaderHidden(False)
        rows = table.rows[:_MOST_ROWS]
        self.table.fill(rows, [each[0] for each in rows] if table is self._tables[-1] else ())

    def _draw(self) -> None:
        if self.evaluation:
            PLOTS[self.plots.currentText()](self.plot.fresh(), self.evaluation, self._group)

    def _picked(self, event: Any) -> None:
        if record := picked_record(event):
            self.open(record.specimen, record.landmark)

    def _choose_results(self) -> None:
        choose_folder(self, "Another program's landmark files", self.run_results)

    def _save(self) -> None:
        if evaluation := self.evaluation:
            group, worker = self._group, self.session.worker
            choose_folder(
                self,
                "Where to save",
                lambda folder: worker.submit(
                    "Saving", lambda _: write_report(folder, evaluation, group)
                ),
            )

    def _forget(self) -> None:
        self.evaluation = None
        self.plot.fresh()
        self.table.fill([])
        refill(self.which, [])
