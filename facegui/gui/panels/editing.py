"""The editing panel: the landmarks, the active one's definition, and its profile."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QTabWidget, QWidget

from facegui.core.arrays import Array
from facegui.core.units import MM_PER_UNIT, Unit
from facegui.gui.editor import Editor
from facegui.gui.label_view import LabelView
from facegui.gui.panels.guide import GuidePicture
from facegui.gui.panels.landmark_table import LandmarkTable
from facegui.gui.panels.measurements import MeasurementsPane
from facegui.gui.panels.profile import ProfilePane
from facegui.gui.session import Session
from facegui.gui.viewport.marks import look_of
from facegui.gui.viewport.viewport import Viewport
from facegui.gui.widgets import action_button, choice, column, refill, row, text, tip

_OTHER_UNIT = "other…"
_SOURCES = {
    "inferred": "inferred from the face's size",
    "file": "as the file says",
    "user": "set by a person",
    "unknown": "nothing is measured in mm",
}


class EditingPanel(QWidget):
    def __init__(
        self, session: Session, editor: Editor, view: LabelView, viewport: Viewport
    ) -> None:
        super().__init__()
        self._session, self._editor, self._viewport = session, editor, viewport
        self.table, self.guide, self.profile = LandmarkTable(), GuidePicture(), ProfilePane()
        self.measurements = MeasurementsPane(session, view)
        self.title, self.definition, self._source = (
            text(bold=True, scale=1.15),
            text(),
            text(dim=True),
        )
        self.definition.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self.unit = choice()
        self.unit.textActivated.connect(self._set_unit)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.table, "Landmarks")
        self.tabs.addTab(self.measurements, "Measurements")
        self._buttons = column()
        layout = column(
            self.tabs, self.title, self.definition, row(self.guide, self.profile), self._buttons
        )
        units = row("Unit", self.unit, self._source)
        units.setStretch(2, 1)
        layout.addLayout(units)
        layout.setStretch(0, 5)
        layout.setStretch(3, 2)
        self.setLayout(layout)
        self.table.chosen.connect(session.activate)
        view.previewed.connect(self._show_profile)
        for signal in (
            session.scan_opened,
            session.labels_changed,
            session.activated,
            session.detected,
        ):
            signal.connect(self.refresh)

    def add_buttons(self, actions: Mapping[str, QAction]) -> None:
        for names in (("confirm", "confirm all", "refit"), ("occluded", "absent", "restore")):
            self._buttons.addLayout(row(*(action_button(actions[name]) for name in names)))

    def showEvent(self, event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        session, labels = self._session, self._session.labels
        self.table.show_labels(
            labels, session.active, self._editor.misfits, self._viewport.subject_size
        )
        self.tabs.setTabText(
            0,
            f"Landmarks: {labels.checked_count} of {len(labels.landmarks)} checked"
            if labels
            else "Landmarks",
        )
        definition = labels.template[session.active] if labels else None
        self.title.setText((definition.title or definition.name) if definition else "")
        self.definition.setText(definition.definition if definition else "")
        self.definition.setToolTip(tip(self.definition.text()))
        run = session.loaded.run if session.loaded else None
        self.guide.show_place(run.model.places.get(session.active) if run else None)
        unit = labels.unit if labels else Unit()
        refill(
            self.unit, dict.fromkeys([*MM_PER_UNIT, Unit().name, unit.name, _OTHER_UNIT]), unit.name
        )
        self._source.setText(_SOURCES[unit.source] if session.detection or unit.mm_per_unit else "")
        self._show_profile(None)

    def _show_profile(self, dragged: Array | None) -> None:
        session = self._session
        point = session.active_point if dragged is None else dragged
        wanted = (
            (session.loaded.mesh.surface, self._viewport.home, point)
            if session.loaded and point is not None
            else None
        )
        self.profile.show_profile(
            wanted, look_of(session.landmark) if session.landmark else ("dash", "grey")
        )

    def _set_unit(self, name: str) -> None:
        if name in MM_PER_UNIT or name == Unit().name:
            self._editor.set_unit(MM_PER_UNIT.get(name))
        elif name == _OTHER_UNIT:
            mm, is_given = QInputDialog.getDouble(
                self, "Unit", "Millimetres per unit of the scan:", 1, 1e-6, 1e9, 6
            )
            if is_given:
                self._editor.set_unit(mm)
        self.refresh()
