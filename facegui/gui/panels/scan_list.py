"""A study's scans, with each one's state, progress and doubt."""

from collections import Counter
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QProgressBar, QTableView, QWidget

from facegui.gui.editor import Editor
from facegui.gui.lookahead import Lookahead
from facegui.gui.session import Session
from facegui.gui.widgets import choice, column, refill, row, tip
from facegui.study.queue import FILTERS, NO_FACE, Phase, ScanState
from facegui.study.study import MAIN_SET

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_MAIN = "Main labels"
_COLOURS = {Phase.DONE: "#2a9d63", Phase.PROBLEM: "#e0622b", Phase.SKIPPED: "#7f8893"}
_REFRESH_MS = 300


class _Model(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.specimens: list[str] = []

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.specimens)

    def columnCount(self, parent: _Index | None = None) -> int:
        return 3

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ("Scan", "State", "Doubt")[section] if is_title else None

    def data(self, index: _Index, role: int = 0) -> Any:
        if role not in (_Role.DisplayRole, _Role.ForegroundRole, _Role.ToolTipRole):
            return None
        specimen, queue = self.specimens[index.row()], self._session.queue
        state = queue.states.get(specimen, ScanState()) if queue else ScanState()
        if role == _Role.ToolTipRole:
            return tip("\n".join(filter(None, [specimen, state.review.note, state.problem])))
        if role == _Role.ForegroundRole:
            return (
                QColor(_COLOURS[state.phase])
                if index.column() == 1 and state.phase in _COLOURS
                else None
            )
        if index.column() == 0:
            return "⚑ " * state.review.flagged + "✎ " * bool(state.review.note) + specimen
        if index.column() == 1:
            return (
                f"{state.checked}/{state.total}"
                if state.phase is Phase.STARTED
                else str(state.phase)
            )
        if state.doubt is None or self._session.is_blind or not state.is_unfinished:
            return ""
        return "no face" if state.doubt == NO_FACE else f"{state.doubt:.1f}"


class ScanList(QWidget):
    def __init__(self, session: Session, editor: Editor, lookahead: Lookahead) -> None:
        super().__init__()
        self._session, self._lookahead = session, lookahead
        self.sets = choice()
        self.sets.textActivated.connect(self._switch_set)
        self.search = QLineEdit(
            placeholderText="Search names, notes and groups", clearButtonEnabled=True
        )
        self.search.textChanged.connect(lambda _: self.relist())
        self.filter = choice(FILTERS, self.relist)
        self.order = choice(["By name", "Most doubtful first"], self.relist)
        self._model, self.table = _Model(session), QTableView(showGrid=False, wordWrap=False)
        self._set_up_table()
        self.progress = QProgressBar()
        self.note = QLineEdit(placeholderText="Note on this scan")
        self.note.textEdited.connect(lambda note: editor.review("Write a note", note=note))
        self.setLayout(
            column(
                self.sets,
                self.search,
                row(self.filter, self.order),
                self.table,
                self.note,
                self.progress,
            )
        )
        self._soon = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._soon.timeout.connect(self.relist)
        lookahead.states_changed.connect(lambda: self._soon.isActive() or self._soon.start())
        session.study_opened.connect(self._show_study)
        session.scan_opened.connect(self._show_scan)
        session.labels_changed.connect(self._show_note)

    def relist(self) -> None:
        queue = self._session.queue
        by_doubt = self.order.currentIndex() == 1 and not self._session.is_blind
        listed = (
            queue.listed(self.search.text(), self.filter.currentText(), by_doubt=by_doubt)
            if queue
            else []
        )
        self._lookahead.order, self._lookahead.is_ranked = listed, by_doubt
        if listed != self._model.specimens:
            self._model.beginResetModel()
            self._model.specimens = listed
            self._model.endResetModel()
            self._select()
        self.table.viewport().update()
        if queue:
            phases = Counter(state.phase for state in queue.states.values())
            self.progress.setRange(0, max(len(queue.states), 1))
            self.progress.setValue(phases[Phase.DONE] + phases[Phase.SKIPPED])
            skipped = f", {phases[Phase.SKIPPED]} skipped" * bool(phases[Phase.SKIPPED])
            self.progress.setFormat(f"{phases[Phase.DONE]} of {len(queue.states)} done{skipped}")

    def _set_up_table(self) -> None:
        table = self.table
        table.setModel(self._model)
        table.setAccessibleName("Scans")
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setDefaultSectionSize(
            self.fontMetrics().horizontalAdvance("problem") + 10
        )
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.clicked.connect(
            lambda index: self._session.open_specimen(self._model.specimens[index.row()])
        )

    def _show_study(self) -> None:
        if study := self._session.study:
            refill(self.sets, [_MAIN, *study.settings.sets], self._session.label_set or _MAIN)
            self.sets.setVisible(bool(study.settings.sets))
        self.order.setEnabled(not self._session.is_blind)
        self.relist()

    def _switch_set(self, name: str) -> None:
        self._session.switch_set(MAIN_SET if name == _MAIN else name)

    def _show_scan(self) -> None:
        self._select()
        self._show_note()

    def _select(self) -> None:
        if self._session.specimen in self._model.specimens:
            self.table.selectRow(self._model.specimens.index(self._session.specimen))

    def _show_note(self) -> None:
        labels = self._session.labels
        self.note.setEnabled(labels is not None)
        if (note := labels.review.note if labels else "") != self.note.text():
            self.note.setText(note)
