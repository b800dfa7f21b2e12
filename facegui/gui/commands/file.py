"""The File menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from facegui.gui.commands.command import Command, deferred
from facegui.gui.dialogs.choosing import choose_folder, choose_scan

if TYPE_CHECKING:
    from facegui.gui.window import Window


def commands(window: "Window") -> Iterator[Command]:
    session, later = window.session, partial(deferred, window)

    def has_scan() -> bool:
        return session.document is not None

    def can_import() -> bool:
        return has_scan() and not session.is_blind

    def in_study() -> bool:
        return session.queue is not None and not session.is_blind

    yield Command(
        "open",
        "&File",
        "Open a scan…",
        "Ctrl+O",
        lambda: choose_scan(window, window.open_path),
        icon="file-outline",
    )
    yield Command(
        "open folder",
        "&File",
        "Open a folder…",
        "Ctrl+Shift+O",
        lambda: choose_folder(window, "Open a folder of scans", window.open_path),
        icon="folder-outline",
    )
    yield Command("welcome", "&File", "Samples and recent files", "Ctrl+H", window.show_welcome)
    yield Command("save", "&File", "Save", "Ctrl+S", window.save, has_scan, "content-save-outline")
    yield Command(
        "history",
        "&File",
        "Earlier states…",
        "Ctrl+Shift+H",
        later("dialogs.files:restore_earlier"),
        has_scan,
    )
    yield Command(
        "import",
        "&File/Import landmarks",
        "For this scan…",
        "Ctrl+I",
        later("dialogs.importing:choose_for_scan"),
        can_import,
    )
    yield Command(
        "import table",
        "&File/Import landmarks",
        "For the study, from one file…",
        "",
        later("dialogs.importing:choose_for_study", is_folder=False),
        in_study,
    )
    yield Command(
        "import folder",
        "&File/Import landmarks",
        "For the study, from a folder…",
        "",
        later("dialogs.importing:choose_for_study", is_folder=True),
        in_study,
    )
    yield Command(
        "export",
        "&File",
        "Export landmarks…",
        "Ctrl+E",
        later("dialogs.files:export_landmarks"),
        has_scan,
    )
    yield Command("quit", "&File", "Quit", "Ctrl+Q", window.close)
