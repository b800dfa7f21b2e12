"""The menus, the toolbar and the help sheet, made from the table of commands."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QMainWindow, QMenu, QToolBar, QToolButton

from facegui.gui.commands.command import Command
from facegui.gui.commands.view import WORKSPACES
from facegui.gui.surface_views import SURFACES, SurfaceViews
from facegui.gui.theme import icon
from facegui.gui.widgets import Table, choice, column, configured

_MOUSE = (
    ("Place the active landmark", "Click"),
    ("Move a landmark", "Drag its marker"),
    ("Turn", "Drag elsewhere"),
    ("Pan", "Shift+drag, or drag with the right button"),
    ("Roll", "Ctrl+drag"),
    ("Zoom", "Wheel, two-finger scroll, or pinch"),
)
_TOOLS = (
    "open",
    "open folder",
    "save",
    None,
    "undo",
    "redo",
    None,
    "Front",
    "Three-quarter",
    "Side",
    "close up",
)


class Menus:
    def __init__(
        self, window: QMainWindow, commands: Iterable[Command], before: Callable[[], None]
    ) -> None:
        """`before` runs ahead of every command but Esc."""
        self._window, self._before, self.commands = window, before, list(commands)
        self.actions: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        for command in self.commands:
            action = self.actions[command.name] = QAction(
                command.title, window, checkable=bool(command.is_checked)
            )
            action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
            action.setIconText(command.short or command.title.rstrip("…"))
            action.setToolTip(
                f"{command.title} ({_keys(action)})" if command.keys else command.title
            )
            # Holding a key down must not confirm scan after scan unseen.
            action.setAutoRepeat(command.name not in ("confirm", "confirm all", "skip"))
            if command.icon:
                action.setIcon(icon(command.icon))
            action.triggered.connect(partial(self._run, command))
            self._menu(command.menu).addAction(action)
            window.addAction(action)  # so that its keys work while the menu bar is hidden

    def refresh(self) -> None:
        for command in self.commands:
            self.actions[command.name].setEnabled(bool(command.is_enabled()))
            if command.is_checked:
                self.actions[command.name].setChecked(bool(command.is_checked()))

    def toolbar(self, surfaces: SurfaceViews) -> QToolBar:
        bar = configured(QToolBar("Tools"), movable=False, objectName="tools")
        bar.toggleViewAction().setVisible(False)
        for name in (*WORKSPACES, None, *_TOOLS, None):
            bar.addAction(self.actions[name]) if name else bar.addSeparator()
        for name in WORKSPACES:
            if isinstance(tab := bar.widgetForAction(self.actions[name]), QToolButton):
                tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        surface = choice(SURFACES)
        surface.setMinimumContentsLength(18)
        surface.setToolTip("What the skin shows (T, H)")
        surface.textActivated.connect(surfaces.choose)
        radius = configured(
            QDoubleSpinBox(),
            minimum=2,
            maximum=30,
            value=surfaces.radius_mm,
            decimals=0,
            keyboardTracking=False,
        )
        radius.setPrefix("radius ")
        radius.setSuffix(" mm")
        radius.valueChanged.connect(surfaces.set_radius)
        bar.addWidget(surface)
        radius_action = bar.addWidget(radius)

        def follow() -> None:
            surface.setCurrentText(surfaces.name)
            surface.setEnabled(self.actions["clay"].isEnabled())
            radius_action.setVisible(surfaces.is_curvature)

        surfaces.changed.connect(follow)
        self.actions["clay"].enabledChanged.connect(lambda _: follow())
        follow()
        return bar

    def show_help(self) -> None:
        table = Table("Where", "To do this", "Press")
        keyed = [
            (c.menu.replace("&", "").replace("/", " ▸ "), c.title, _keys(self.actions[c.name]))
            for c in self.commands
        ]
        table.fill([*(("Mouse", *each) for each in _MOUSE), *keyed])
        table.setColumnWidth(1, 300)
        sheet = configured(QDialog(self._window), windowTitle="Keys and mouse")
        sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        sheet.setLayout(column(table))
        sheet.resize(800, 640)
        sheet.show()

    def _run(self, command: Command, *_: object) -> None:
        if command.name != "escape":
            self._before()
        try:
            command.run()
        finally:
            self.refresh()

    def _menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = (self._menu(parent) if parent else self._window.menuBar()).addMenu(
                title
            )
        return self._menus[path]


def _keys(action: QAction) -> str:
    return " or ".join(
        dict.fromkeys(
            key.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")
            for key in action.shortcuts()
        )
    )
