"""The Edit menu."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from facegui.gui.commands.command import ARROWS, Command

if TYPE_CHECKING:
    from facegui.gui.window import Window

_FAR_NUDGE = 5


def commands(window: "Window") -> Iterator[Command]:
    session, editor = window.session, window.bench.editor

    def edit(
        name: str,
        title: str,
        keys: str,
        run: Callable[[], object],
        icon: str = "",
        short: str = "",
        menu: str = "&Edit",
        when: Callable[[], object] = lambda: True,
    ) -> Command:
        return Command(
            name, menu, title, keys, run, lambda: window.can_edit and when(), icon, short
        )

    def has_hints() -> bool:
        return not session.is_blind

    yield edit(
        "undo",
        "Undo",
        "Ctrl+Z",
        editor.undo,
        "undo",
        when=lambda: session.document and session.document.undo_title,
    )
    yield edit(
        "redo",
        "Redo",
        "Ctrl+Shift+Z Ctrl+Y",
        editor.redo,
        "redo",
        when=lambda: session.document and session.document.redo_title,
    )
    yield edit(
        "confirm", "Confirm and go on", "Return Enter Space", editor.confirm, "check", "Confirm"
    )
    yield edit(
        "confirm all",
        "Confirm all, and go to the next scan",
        "A",
        editor.confirm_all,
        "check-all",
        "Confirm all",
    )
    yield edit(
        "occluded", "Mark occluded", "O", editor.toggle_occluded, "eye-off-outline", "Occluded"
    )
    yield edit("absent", "Mark absent", "X", editor.toggle_absent, "close", "Absent")
    yield edit("rest absent", "Mark all unplaced points absent", "Shift+X", editor.mark_rest_absent)
    yield edit("restore", "Restore the proposal", "R", editor.restore, "restore", "Restore")
    yield edit(
        "refit",
        "Refit the unchecked points",
        "Ctrl+R",
        partial(session.detect, "Refit"),
        "auto-fix",
        "Refit",
        when=has_hints,
    )
    yield edit(
        "expected",
        "Move a misfit to its expected place",
        "E",
        editor.take_expected,
        when=lambda: session.active in editor.misfits,
    )
    yield edit("next point", "Next landmark", "J Ctrl+Down", partial(editor.step, 1))
    yield edit("previous point", "Previous landmark", "K Ctrl+Up", partial(editor.step, -1))
    yield edit("doubtful", "Most doubtful landmark", "D", editor.most_doubtful, when=has_hints)
    yield edit("centre", "Place it in the middle of the view", "P", editor.place_at_centre)
    for rank in range(1, 7):
        yield edit(
            f"candidate {rank}",
            f"Candidate {rank}",
            str(rank),
            partial(editor.take_candidate, rank - 1),
            menu="&Edit/Take a candidate",
            when=has_hints,
        )
    for key, (right, up) in ARROWS.items():
        yield edit(
            f"nudge {key}",
            f"Nudge {key.lower()}",
            key,
            partial(editor.nudge, right, up),
            menu="&Edit/Nudge",
        )
        yield edit(
            f"push {key}",
            f"Nudge far {key.lower()}",
            f"Shift+{key}",
            partial(editor.nudge, _FAR_NUDGE * right, _FAR_NUDGE * up),
            menu="&Edit/Nudge",
        )
    yield Command("escape", "&Edit", "Abandon the drag, or cancel", "Esc", window.escape)
