"""The Show and Help menus."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from facegui.gui.commands.command import Command, deferred
from facegui.gui.dialogs.choosing import choose_new_file

if TYPE_CHECKING:
    from facegui.gui.window import Window


def commands(window: "Window") -> Iterator[Command]:
    def on_tour() -> bool:
        return window.workspace_name == "Tour"

    def tour(method: str, *arguments: object) -> Callable[[], object]:
        return lambda: getattr(window.go_to("Tour"), method)(*arguments)

    def export(title: str, name: str, function: str, *more: object) -> Callable[[], object]:
        return lambda: choose_new_file(
            window,
            title,
            name,
            lambda path: deferred(window, f"recording:{function}", path, *more)(),
        )

    def has_mesh() -> bool:
        return window.bench.stage.main.shown is not None

    yield Command(
        "tour",
        "S&how",
        "Take the tour",
        "",
        tour("enter"),
        partial(window.allows, "Tour"),
        "play-circle-outline",
    )
    yield Command("pause", "S&how", "Pause or play", "Space", tour("toggle_pause"), on_tour)
    yield Command("forward", "S&how", "Next stop", "Right", tour("step", 1), on_tour)
    yield Command("back", "S&how", "Previous stop", "Left", tour("step", -1), on_tour)
    for key, name in enumerate(("Spin it", "Add noise", "Cut half away", None), 1):
        yield Command(
            f"treat {key}",
            "S&how/Rough treatment",
            name or "Undo the damage",
            str(key),
            tour("treat", name),
            on_tour,
        )
    yield Command(
        "present",
        "S&how",
        "Presentation mode",
        "F11",
        window.toggle_presentation,
        is_checked=lambda: window.is_presenting,
    )
    yield Command(
        "picture",
        "S&how",
        "Export a picture…",
        "Ctrl+P",
        export("Picture", "face.png", "save_picture"),
        has_mesh,
    )
    yield Command(
        "turntable",
        "S&how",
        "Export a turntable…",
        "",
        export("Animation (.gif or .webp)", "turntable.gif", "save_turntable"),
        has_mesh,
    )
    yield Command(
        "film",
        "S&how",
        "Export the tour…",
        "",
        export("Animation (.gif or .webp)", "tour.gif", "save_tour"),
        lambda: on_tour() and has_mesh(),
    )
    yield Command(
        "help", "Hel&p", "Keys and mouse", "F1", window.show_help, icon="help-circle-outline"
    )
