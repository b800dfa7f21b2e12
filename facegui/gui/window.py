"""The main window, which only puts the parts together."""

from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedLayout,
    QStackedWidget,
    QWidget,
)

from facegui.formats.scans import SCAN_SUFFIXES
from facegui.gui import scan_notices
from facegui.gui.bench import Bench, Workspace
from facegui.gui.commands import edit, file, show, study, view
from facegui.gui.editor import Editor
from facegui.gui.label_view import LabelView
from facegui.gui.learner import Learner
from facegui.gui.lookahead import Lookahead
from facegui.gui.menus import Menus
from facegui.gui.notices import Notices
from facegui.gui.panels.scan_list import ScanList
from facegui.gui.panels.welcome import Welcome, note_recent
from facegui.gui.session import Session
from facegui.gui.stage import Stage
from facegui.gui.status import StatusLine
from facegui.gui.theme import apply_theme, icon, preferences
from facegui.gui.widgets import configured
from facegui.gui.workspaces.label import Label

_LATER = {
    "Audit": "audit:AuditPanel",
    "Inspect": "inspect:Inspect",
    "Evaluate": "evaluate:Evaluate",
    "Compare": "compare:Compare",
    "Tour": "tour:Tour",
}
_TYPED_IN = (QLineEdit, QAbstractSpinBox)
_STEERED = (QAbstractItemView, QAbstractSlider, QComboBox, QAbstractButton)
_STEERING = (
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_Space,
    Qt.Key.Key_Return,
)
_LIST_WIDTH, _PRESENTING = 290, 1.7


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True, windowTitle="facegui")
        apply_theme(str(preferences().value("theme", "System")))
        self.setWindowIcon(icon("face-recognition"))
        stage = Stage()
        self.notices = Notices(self, stage)
        session = self.session = Session(self.notices, self)
        editor = Editor(session, stage.main)
        self.bench = Bench(
            self,
            session,
            editor,
            Lookahead(session),
            stage,
            LabelView(session, editor, stage.main),
            self.go_to,
        )
        self.learner, self.status = Learner(session), StatusLine(session)
        self.scan_list, self.label = (
            ScanList(session, editor, self.bench.lookahead),
            Label(self.bench),
        )
        self.workspaces: dict[str, Workspace] = {"Label": self.label}
        self.workspace_name, self.is_presenting = "", False
        commands = (
            each for menu in (file, edit, study, view, show) for each in menu.commands(self)
        )
        self.menus = Menus(self, commands, stage.main.gestures.abandon)
        self.label.panel.add_buttons(self.menus.actions)
        self.welcome, self.toolbar = (
            Welcome(self.menus.actions, self.open_path),
            self.menus.toolbar(self.bench.label_view.surfaces),
        )
        self._lay_out(stage)
        self._connect()
        self.go_to("Label")
        self.show_welcome()

    @property
    def can_edit(self) -> bool:
        """Not while another scan is on its way: the key was meant for that one."""
        is_here = self.session.document is not None and self.session.wanted == self.session.specimen
        return is_here and self.bench.label_view.is_on and not self.welcome.isVisible()

    def allows(self, workspace: str) -> bool:
        return workspace == "Label" or not self.session.is_blind

    def open_path(self, path: Path, labels: Path | None = None) -> None:
        self.session.open_path(path, labels, lambda: note_recent(path))

    def go_to(self, name: str) -> Workspace:
        if name not in self.workspaces:
            self.workspaces[name] = resolve_name(f"facegui.gui.workspaces.{_LATER[name]}")(
                self.bench
            )
        old, new = self.workspaces.get(self.workspace_name), self.workspaces[name]
        if new is not old:
            if old:
                preferences().setValue(f"widths/{self.workspace_name}", self._panels.width())
                old.leave()
                old.is_on = False
            if not (old and old.edits and new.edits):
                self.bench.label_view.leave()
                self.bench.stage.clear()
            self.workspace_name, new.is_on = name, True
            self._show_panel(new)
            if new.edits:
                self.bench.label_view.enter()
            new.enter()
        self.show_welcome(name == "Label" and self.session.study is None)
        return new

    def show_welcome(self, is_shown: bool = True) -> None:
        self.welcome.setVisible(is_shown)
        self.welcome.raise_()
        self.notices.raise_()
        self.bench.stage.main.setFocus()
        self._refresh()

    def save(self) -> None:
        if self.session.document:
            self.session.saver.save(self.session.document, is_asked_for=True)

    def escape(self) -> None:
        gestures = self.bench.stage.main.gestures
        if gestures.is_dragging:
            gestures.abandon()
        elif self.is_presenting:
            self.toggle_presentation()
        elif self.bench.stage.main.hasFocus() and not self.welcome.isVisible():
            self.session.cancel()
        else:
            self.show_welcome(self.session.study is None and self.workspace_name == "Label")

    def toggle_presentation(self) -> None:
        self.is_presenting = not self.is_presenting
        for part in (self.menuBar(), self.toolbar, self.status, self._panels):
            part.setVisible(not self.is_presenting)
        self.bench.stage.magnify(_PRESENTING if self.is_presenting else 1.0)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self._refresh()

    def set_theme(self, name: str) -> None:
        preferences().setValue("theme", name)
        apply_theme(name)

    def show_help(self) -> None:
        self.menus.show_help()

    def event(self, event: QEvent) -> bool:
        """Keys that a field or a list has a use for do not reach the landmarks."""
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and not event.modifiers()
        ):
            focus, key = self.focusWidget(), event.key()
            is_typed = (
                isinstance(focus, _TYPED_IN) and key != Qt.Key.Key_Escape and key < Qt.Key.Key_F1
            )
            if is_typed or (isinstance(focus, _STEERED) and key in _STEERING):
                event.accept()
                return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        from facegui.formats.exchange.files import LANDMARK_SUFFIXES
        from facegui.gui.dialogs.importing import import_for_scan

        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        path = next((each for each in paths if each.name.lower().endswith(SCAN_SUFFIXES)), paths[0])
        if (
            path.name.lower().endswith(LANDMARK_SUFFIXES)
            and self.menus.actions["import"].isEnabled()
        ):
            import_for_scan(self.bench, path)
        else:
            self.open_path(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if lost := self.session.saver.save_now():
            question = (
                f"The labels of {len(lost)} scans could not be saved anywhere. Quit and lose them?"
            )
            buttons = QMessageBox.StandardButton
            if (
                QMessageBox.warning(
                    self, "Not saved", question, buttons.Discard | buttons.Cancel, buttons.Cancel
                )
                != buttons.Discard
            ):
                event.ignore()
                return
        if not self.is_presenting:
            preferences().setValue("geometry", self.saveGeometry())
            preferences().setValue(f"widths/{self.workspace_name}", self._panels.width())
        self.hide()
        self.workspaces[self.workspace_name].leave()
        self.session.stop()
        self.bench.stage.shut_down()
        event.accept()

    def _lay_out(self, stage: Stage) -> None:
        self._panels, self._splitter, middle = (
            QStackedWidget(),
            QSplitter(childrenCollapsible=False),
            QWidget(),
        )
        for part in (self.scan_list, stage, self._panels):
            self._splitter.addWidget(part)
        self._splitter.setStretchFactor(1, 1)
        layers = QStackedLayout(middle, stackingMode=QStackedLayout.StackingMode.StackAll)
        layers.addWidget(self._splitter)
        layers.addWidget(self.welcome)
        self.setCentralWidget(middle)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.resize(1340, 740)
        if isinstance(geometry := preferences().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _connect(self) -> None:
        session, editor = self.session, self.bench.editor
        session.saver.other_choices["Keep labels in another folder…"] = self.menus.actions[
            "labels folder"
        ].trigger
        session.study_opened.connect(
            lambda: self.go_to(self.workspace_name if self.allows(self.workspace_name) else "Label")
        )
        session.scan_opened.connect(lambda: scan_notices.tell_of_scan(session, editor))
        session.detected.connect(lambda: scan_notices.tell_of_detection(session))
        editor.finished_scan.connect(self.bench.lookahead.next_unfinished)
        for field in (self.scan_list.search, self.scan_list.note):
            field.returnPressed.connect(self.bench.stage.main.setFocus)
        for signal in (
            session.scan_opened,
            session.labels_changed,
            session.activated,
            session.detected,
            session.worker.busy_changed,
            session.background.busy_changed,
        ):
            signal.connect(self._refresh)

    def _show_panel(self, panel: Workspace) -> None:
        if shown := self._panels.currentWidget():
            self._panels.removeWidget(shown)  # or the widest panel would set everyone's width
        self._panels.setCurrentIndex(self._panels.addWidget(panel))
        width = int(str(preferences().value(f"widths/{self.workspace_name}", panel.width_hint)))
        listed = _LIST_WIDTH * (self.session.queue is not None)
        self._splitter.setSizes([_LIST_WIDTH, max(self.width() - width - listed, 1), width])

    def _refresh(self) -> None:
        session = self.session
        self.menus.refresh()
        self.scan_list.setVisible(
            session.queue is not None and not self.is_presenting and self.workspace_name != "Tour"
        )
        hint = (
            scan_notices.hint(session, self.bench.editor)
            if self.bench.label_view.is_on
            else "Drag to turn, scroll to zoom. F1 lists every key."
        )
        self.status.hint.setText(hint)
        parts = [
            session.specimen,
            session.study.scans.name if session.study and session.queue else "",
            session.label_set,
            "BLIND" * session.is_blind,
            "facegui",
        ]
        self.setWindowTitle(" - ".join(filter(None, parts)).replace("[*]", "[*][*]"))
