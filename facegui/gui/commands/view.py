"""The View menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from facegui.gui.commands.command import ARROWS, Command
from facegui.gui.surface_views import CLAY, SURFACES, TEXTURE
from facegui.gui.theme import THEMES, preferences

if TYPE_CHECKING:
    from facegui.gui.window import Window

WORKSPACES = {
    "Label": "map-marker-check",
    "Audit": "clipboard-check-outline",
    "Inspect": "magnify-scan",
    "Evaluate": "chart-box-outline",
    "Compare": "compare",
    "Tour": "play-circle-outline",
}


def commands(window: "Window") -> Iterator[Command]:
    viewport, view = window.bench.stage.main, window.bench.label_view
    surfaces = view.surfaces

    def is_labelling() -> bool:
        return view.is_on

    for index, (name, icon) in enumerate(WORKSPACES.items(), 1):
        yield Command(
            name,
            "&View",
            name,
            f"Ctrl+{index}",
            partial(window.go_to, name),
            partial(window.allows, name),
            icon,
            is_checked=partial(lambda own: window.workspace_name == own, name),
        )
    for name, key, yaw, pitch, icon in (
        ("Front", "F", 0, 0, "face-man-outline"),
        ("Three-quarter", "Q", 40, 0, "rotate-3d-variant"),
        ("Side", "S", 90, 0, "head-outline"),
        ("From below", "B", 0, -50, ""),
    ):
        yield Command(
            name, "&View/Camera", name, key, partial(viewport.turn_to, yaw, pitch), icon=icon
        )
    yield Command(
        "close up",
        "&View/Camera",
        "Close up on the landmark",
        "Z",
        view.close_up,
        is_labelling,
        "magnify-plus-outline",
    )
    for key, factor in (("+ =", 1.4), ("-", 1 / 1.4)):
        yield Command(
            f"zoom {key}",
            "&View/Camera",
            "Zoom in" if factor > 1 else "Zoom out",
            key,
            partial(viewport.zoom, factor),
        )
    for key, (right, up) in ARROWS.items():
        yield Command(
            f"turn {key}",
            "&View/Camera",
            f"Turn {key.lower()}",
            f"Alt+{key}",
            partial(viewport.orbit, 10 * right, -10 * up),
        )
    for name in SURFACES:
        yield Command(
            name,
            "&View/Surface",
            name,
            "",
            partial(surfaces.choose, name),
            is_labelling,
            is_checked=partial(lambda own: surfaces.name == own, name),
        )
    yield Command(
        "clay",
        "&View",
        "Texture or clay",
        "T",
        lambda: surfaces.choose(CLAY if surfaces.name == TEXTURE else TEXTURE),
        is_labelling,
    )
    yield Command("heatmap", "&View", "Next heatmap", "H", surfaces.cycle, is_labelling)
    for part, key in (("candidates", "C"), ("names", "L"), ("other raters", "Shift+R")):
        yield Command(
            part,
            "&View",
            f"Show {part}",
            key,
            partial(view.toggle, part),
            is_labelling,
            is_checked=partial(view.shows.get, part),
        )
    for name in THEMES:
        yield Command(
            name,
            "&View/Look",
            name,
            "",
            partial(window.set_theme, name),
            is_checked=partial(lambda own: preferences().value("theme", "System") == own, name),
        )
