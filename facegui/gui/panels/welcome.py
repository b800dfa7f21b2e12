"""What the window shows before anything is open."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QToolButton, QWidget

from facegui.core.locations import resource
from facegui.gui.theme import preferences
from facegui.gui.widgets import Table, action_button, boxed, column, configured, row, text
from facegui.study.samples import sample_scans

_MOST_RECENT = 8


def recent_paths() -> list[Path]:
    listed = preferences().value("recent", [], list)
    return [Path(each) for each in listed] if isinstance(listed, list) else []


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_paths()])
    preferences().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


class Welcome(QWidget):
    def __init__(self, actions: Mapping[str, QAction], open_path: Callable[[Path], None]) -> None:
        super().__init__(autoFillBackground=True)
        self._open_path = open_path
        self.buttons = [action_button(actions[name]) for name in ("open", "open folder", "tour")]
        for each in self.buttons:
            each.setIconSize(QSize(26, 26))
            each.setMinimumHeight(46)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.samples = [self._sample(path) for path in sorted(resource("samples").glob("*.ply"))]
        self.recent, self._recent_title = Table("Name", "Folder"), text("Recent", bold=True)
        self.recent.setHeaderHidden(True)
        self.recent.setMaximumHeight(150)
        self.recent.chosen.connect(open_path)
        middle = column(
            text("facegui", scale=2.6, bold=True),
            text(
                "Landmarks on 3D face scans: proposed for you, checked by you. "
                "Drop a scan or a folder anywhere here.",
                scale=1.15,
                dim=True,
            ),
            row(*self.buttons),
            text("Or try a simulated scan", bold=True),
            row(*self.samples),
            self._recent_title,
            self.recent,
        )
        middle.setSpacing(12)
        self.setLayout(column(None, row(None, boxed(middle), None), None))

    def showEvent(self, event: object) -> None:
        paths = recent_paths()
        self.recent.fill([(path.name, path.parent) for path in paths], paths)
        for widget in (self.recent, self._recent_title):
            widget.setVisible(bool(paths))

    def _sample(self, path: Path) -> QToolButton:
        title = path.stem.partition("-")[2].replace("-", " ").capitalize()
        made = configured(QToolButton(), text=title, iconSize=QSize(112, 137), autoRaise=True)
        made.setIcon(QIcon(str(resource("guide", f"{path.stem}.png"))))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.clicked.connect(partial(self._open_sample, path.name))
        return made

    def _open_sample(self, name: str, *_: object) -> None:
        self._open_path(next(path for path in sample_scans() if path.name == name))
