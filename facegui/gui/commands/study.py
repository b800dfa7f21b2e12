"""The Study menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from facegui.gui.commands.command import Command, deferred

if TYPE_CHECKING:
    from facegui.gui.window import Window


def commands(window: "Window") -> Iterator[Command]:
    session, bench, later = window.session, window.bench, partial(deferred, window)

    def in_folder() -> bool:
        return session.queue is not None

    def has_scan() -> bool:
        return session.document is not None

    def skip() -> None:
        if session.labels:
            bench.editor.review("Skip", skipped=not session.labels.review.skipped)
            if session.labels.review.skipped:
                bench.lookahead.next_unfinished()

    def is_flagged() -> bool:
        return bool(session.labels and session.labels.review.flagged)

    yield Command(
        "next unfinished",
        "&Study",
        "Next unfinished scan",
        "N",
        bench.lookahead.next_unfinished,
        in_folder,
        "skip-next",
    )
    yield Command(
        "next", "&Study", "Next scan", "PgDown", partial(bench.lookahead.go, 1), in_folder
    )
    yield Command(
        "previous", "&Study", "Previous scan", "PgUp", partial(bench.lookahead.go, -1), in_folder
    )
    yield Command(
        "skip",
        "&Study",
        "Skip this scan",
        "Shift+N",
        skip,
        has_scan,
        is_checked=lambda: session.labels and session.labels.review.skipped,
    )
    yield Command(
        "flag",
        "&Study",
        "Flag this scan",
        "G",
        lambda: bench.editor.review("Flag", flagged=not is_flagged()),
        has_scan,
        "flag-outline",
        is_checked=is_flagged,
    )
    yield Command(
        "note", "&Study", "Write a note", "Ctrl+N", window.scan_list.note.setFocus, in_folder
    )
    yield Command(
        "search", "&Study", "Search", "Ctrl+F", window.scan_list.search.setFocus, in_folder
    )
    yield Command(
        "blind",
        "&Study",
        "Blind mode",
        "Ctrl+B",
        later("dialogs.study:toggle_blind"),
        has_scan,
        is_checked=lambda: session.is_blind,
    )
    yield Command(
        "pass", "&Study", "Start a rater's pass…", "", later("dialogs.study:start_pass"), has_scan
    )
    yield Command(
        "template",
        "&Study",
        "Template…",
        "Ctrl+T",
        later("dialogs.study:change_template"),
        has_scan,
    )
    yield Command(
        "accept",
        "&Study",
        "Switch to the learned model",
        "Ctrl+L",
        window.learner.accept,
        lambda: window.learner.has_offer,
    )
    yield Command(
        "settings", "&Study", "Settings…", "Ctrl+,", later("dialogs.study:edit_settings"), has_scan
    )
    yield Command(
        "subjects",
        "&Study",
        "Import subjects and groups…",
        "",
        later("dialogs.study:import_subjects"),
        in_folder,
    )
    yield Command(
        "labels folder",
        "&Study",
        "Keep labels in another folder…",
        "",
        later("dialogs.study:choose_labels_folder"),
        has_scan,
    )
    yield Command(
        "report",
        "&Study",
        "Report and measurements…",
        "",
        later("dialogs.files:write_study_report"),
        in_folder,
    )
