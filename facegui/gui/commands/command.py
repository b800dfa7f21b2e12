"""What a command is."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facegui.gui.window import Window

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


@dataclass(frozen=True)
class Command:
    name: str
    menu: str  # with a slash before a submenu
    title: str
    keys: str  # separated by spaces
    run: Callable[[], object]
    is_enabled: Callable[[], object] = lambda: True
    icon: str = ""
    short: str = ""  # on a button
    is_checked: Callable[[], object] | None = None


def deferred(
    window: "Window", name: str, *arguments: object, **options: object
) -> Callable[[], object]:
    """A function of the bench, whose module is not imported before it is wanted."""
    return lambda: resolve_name(f"facegui.gui.{name}")(window.bench, *arguments, **options)
