"""Asking for a file or a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from facegui.core.errors import FileError
from facegui.formats.landmark_json import SUFFIX
from facegui.formats.scans import SCAN_SUFFIXES
from facegui.gui.theme import preferences

Chosen = Callable[[Path], object]


def name_filter(title: str, suffixes: Sequence[str]) -> str:
    return f"{title} ({' '.join(f'*{each}' for each in suffixes)})"


def choose_scan(parent: QWidget, chosen: Chosen) -> None:
    choose_file(parent, "Open a scan", name_filter("Scans", SCAN_SUFFIXES), chosen)


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, chosen, QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter(kinds)
    dialog.open()


def choose_folder(parent: QWidget, title: str, chosen: Chosen) -> None:
    _dialog(parent, title, chosen, QFileDialog.FileMode.Directory).open()


def choose_new_file(parent: QWidget, title: str, name: str, chosen: Chosen) -> None:
    def checked(path: Path) -> None:
        if path.name.lower().endswith((*SCAN_SUFFIXES, SUFFIX)) and path.exists():
            raise FileError(path, "scans and their labels are never replaced")
        chosen(path)

    dialog = _dialog(parent, title, checked, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _dialog(parent: QWidget, title: str, chosen: Chosen, mode: QFileDialog.FileMode) -> QFileDialog:
    def take(name: str) -> None:
        preferences().setValue("folder", str(Path(name).parent))
        chosen(Path(name))

    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.fileSelected.connect(take)
    return dialog
