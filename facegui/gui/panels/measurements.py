"""Distances, angles and ratios, kept up as points move."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from facegui.core.measurements import POINT_COUNTS, Measurement
from facegui.gui.label_view import LabelView
from facegui.gui.session import Session
from facegui.gui.viewport.marks import measurement_text
from facegui.gui.widgets import Dialog, Table, button, choice, column, row, text


class MeasurementsPane(QWidget):
    def __init__(self, session: Session, view: LabelView) -> None:
        super().__init__()
        self._session, self._view = session, view
        self.table, self._note = Table("Measurement", "Value", "Points"), text(dim=True)
        self._listed: list[Measurement] = []
        self.table.chosen.connect(self._draw)
        buttons = row(button("Add…", self.add), button("Remove", self._remove), None)
        self.setLayout(column(self.table, self._note, buttons))
        for signal in (session.scan_opened, session.labels_changed, view.previewed):
            signal.connect(lambda *_: self.refresh() if self.isVisible() else None)

    def showEvent(self, event: object) -> None:
        self.refresh()

    def hideEvent(self, event: object) -> None:
        self._draw(None)

    def refresh(self) -> None:
        study, labels = self._session.study, self._session.labels
        listed = study.measurements(labels.template) if study and labels else []
        if listed != self._listed:
            self._listed = listed
            self.table.fill(
                [(each.name, "000.0 mm*", " ".join(each.landmarks)) for each in listed], listed
            )
        if not labels:
            return
        truth = labels.ground_truth()
        positions = {
            each.name: np.array(each.position) for each in labels.landmarks if each.position
        }
        positions |= (
            {} if self._view.dragged is None else {self._session.active: self._view.dragged}
        )
        for index, measurement in enumerate(listed):
            value = measurement_text(
                measurement, measurement.of(positions, labels.unit.mm_per_unit)
            )
            is_unchecked = value and not set(measurement.landmarks) <= set(truth)
            if item := self.table.topLevelItem(index):
                item.setText(1, value + "*" * bool(is_unchecked))
        unknown = (
            "" if labels.unit.mm_per_unit else " The scale is unknown, so there are no distances."
        )
        self._note.setText(f"* rests on a proposal or an estimate, and is not exported.{unknown}")

    def add(self) -> None:
        study, labels = self._session.study, self._session.labels
        if not (study and labels):
            return
        name, kinds = QLineEdit(placeholderText="Name"), list(POINT_COUNTS)
        points = [choice(labels.template.names) for _ in range(4)]

        def show_points() -> None:
            for index, box in enumerate(points):
                box.setEnabled(index < POINT_COUNTS[kinds[kind.currentIndex()]])

        def keep() -> None:
            chosen = tuple(box.currentText() for box in points if box.isEnabled())
            made = Measurement(
                name.text().strip() or "-".join(chosen), kinds[kind.currentIndex()], chosen
            )
            study.change(
                lambda settings: replace(settings, measurements=(*settings.measurements, made))
            )
            self.refresh()

        kind = choice(kinds, show_points)
        show_points()
        about = text(
            "An angle is at the middle point. A ratio divides the first pair by the second.",
            dim=True,
        )
        Dialog(self, "Add a measurement", "Add", keep, row(name, kind), row(*points), about)

    def _remove(self) -> None:
        if (study := self._session.study) and (unwanted := self.table.current):
            study.change(
                lambda old: replace(
                    old, measurements=tuple(m for m in old.measurements if m != unwanted)
                )
            )
            self.refresh()

    def _draw(self, measurement: Measurement | None) -> None:
        self._view.measurement = measurement
        self._view.redraw()
