"""Outliers across the study, and how well its raters agree. A click goes to the point."""

import numpy as np
from PySide6.QtWidgets import QTabWidget

from facegui.core.progress import Progress
from facegui.gui.bench import Bench, Workspace
from facegui.gui.dialogs.files import write_study_report
from facegui.gui.widgets import Table, boxed, button, column, row, text
from facegui.gui.worker import Lane
from facegui.study.agreement import CONSENSUS_SET, Agreement, agreement, write_consensus
from facegui.study.audit import Audit, audit
from facegui.study.label_sets import name_set
from facegui.study.records import Records

_MOST_ROWS = 500


class AuditPanel(Workspace):
    edits = True
    width_hint = 480

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._lane = Lane(self.session.background, rank=-1)
        self.summary, self.counted = text(), text()
        self.findings = Table("Scan", "Point", "Why")
        self.scans = Table("Scan", "Procrustes distance, %", "Furthest point")
        self.landmarks = Table("Point", "Mean residual, %", "Worst, %", "In")
        self.raters = Table("Point", "Scans", "Mean, mm", "ICC", "Worst, mm", "In")
        raters = column(
            self.counted, self.raters, row(button("Write a consensus", self.make_consensus), None)
        )
        self.tabs = QTabWidget(documentMode=True)
        for title, page in (
            ("Outliers", self.findings),
            ("By scan", self.scans),
            ("By landmark", self.landmarks),
            ("Raters", boxed(raters, 4)),
        ):
            self.tabs.addTab(page, title)
        for table in (self.findings, self.scans, self.landmarks, self.raters):
            table.chosen.connect(lambda place: self.session.open_specimen(*place))
        self.tabs.currentChanged.connect(self._show_raters)
        buttons = row(
            button("Audit again", self.run),
            button("Report…", lambda: write_study_report(bench)),
            None,
        )
        self.setLayout(column(self.summary, self.tabs, buttons))
        self.while_on(self.session.study_opened, self.run)

    def enter(self) -> None:
        self._show_raters()
        self.run()

    def leave(self) -> None:
        self._lane.cancel()

    def run(self) -> None:
        """Shapes first, which is instant; then each point against its scan."""
        study, label_set = self.session.study, self.session.label_set
        if study is None or not study.is_folder:
            self.summary.setText("An audit compares the scans of a study. Open a folder first.")
            return
        self.session.saver.save_now()
        self.summary.setText("Reading the labels…")

        def quick(progress: Progress) -> tuple[Records, Audit, Agreement]:
            records = Records.of(study, progress)
            return records, audit(records, label_set, open_scans=False), agreement(records)

        def go_on(result: tuple[Records, Audit, Agreement]) -> None:
            records, first, agreed = result
            self._show_agreement(agreed)
            self._show(first, records, "Checking each point against its scan…")
            self._lane.submit(
                "Auditing",
                lambda progress: audit(records, label_set, progress=progress),
                lambda full: self._show(full, records, ""),
            )

        self._lane.submit("Auditing", quick, go_on)

    def make_consensus(self) -> None:
        if not (study := self.session.study):
            return

        def work(progress: Progress) -> int:
            if count := write_consensus(Records.of(study), progress):
                name_set(study, CONSENSUS_SET)
            return count

        def done(count: int) -> None:
            message = f"The consensus of {count} scans is in the label set “{CONSENSUS_SET}”."
            choices = {"Open it": lambda: self.session.switch_set(CONSENSUS_SET)} if count else None
            self.session.notices.post(
                "study consensus",
                message if count else "No scan is checked in two sets.",
                choices=choices,
            )

        self.session.worker.submit("Writing the consensus", work, done)

    def _show(self, result: Audit, records: Records, pending: str) -> None:
        findings = result.findings[:_MOST_ROWS]
        self.findings.fill(
            [(f.specimen, f.landmark, f.reason) for f in findings],
            [(f.specimen, f.landmark) for f in findings],
        )
        few = "" if result.statistics else " Too few scans are checked to compare their shapes."
        unread = "".join(f"\n{problem}" for problem in records.problems[:3])
        self.summary.setText(
            f"{len(result.findings)} checked points deserve a second look.{few} {pending}{unread}"
        )
        scans, landmarks = [], []
        if statistics := result.statistics:
            residuals, distances = 100 * statistics.residuals, 100 * statistics.distances
            for index in np.argsort(-distances)[:_MOST_ROWS]:
                scans.append(
                    (
                        result.specimens[index],
                        distances[index],
                        result.names[np.nanargmax(residuals[index])],
                    )
                )
            for name, own in zip(result.names, residuals.T, strict=True):
                if np.isfinite(own).any():
                    landmarks.append(
                        (name, np.nanmean(own), np.nanmax(own), result.specimens[np.nanargmax(own)])
                    )
        self.scans.fill(scans, [(each[0], each[-1]) for each in scans])
        self.landmarks.fill(landmarks, [(each[-1], each[0]) for each in landmarks])

    def _show_agreement(self, agreed: Agreement) -> None:
        self.counted.setText(
            f"{agreed.counted} independently placed points count. "
            f"{agreed.not_independent} that were accepted from a proposal or copied do not."
            + f" {agreed.without_unit} scans of unknown scale are left out."
            * bool(agreed.without_unit)
        )
        rows = [
            (a.name, a.scans, a.mean_mm, a.icc, a.worst_mm, a.worst_specimen)
            for a in agreed.landmarks
        ]
        self.raters.fill(rows, [(each[-1], each[0]) for each in rows])

    def _show_raters(self) -> None:
        if self.tabs.currentIndex() == self.tabs.count() - 1:
            self.bench.label_view.show_part("other raters", True)
