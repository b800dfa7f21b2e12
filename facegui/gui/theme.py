"""One look, in light and dark; icons; and the user's remembered preferences."""

import qtawesome
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from facegui.core.locations import user_folder

THEMES = ("System", "Light", "Dark")
_Role = QPalette.ColorRole
# Roles: (light, dark)
_COLOURS = {
    (_Role.Window,): ("#f2f4f7", "#2a2f37"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#20242b"),
    (_Role.AlternateBase,): ("#f6f8fa", "#252a32"),
    (_Role.Button,): ("#fbfcfd", "#39404a"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1d232b", "#e6e9ee"),
    (_Role.PlaceholderText,): ("#6b7480", "#98a1ad"),
    (_Role.Mid,): ("#cfd5dc", "#454d58"),
    (_Role.Highlight, _Role.Accent): ("#2f6fc0", "#33619c"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1f5fb0", "#7db8ff"),
}
# Fusion outlines a tick box in a darker window colour, which a dark window swallows.
TICK_BOXES = "::indicator:unchecked {border: 1px solid #7f8893; width: 11px; height: 11px}"


def preferences() -> QSettings:
    return QSettings(str(user_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def apply_theme(name: str) -> None:
    system_is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    is_dark = name == "Dark" or (name != "Light" and not system_is_light)
    palette = QPalette(*(QColor(_COLOURS[role,][is_dark]) for role in (_Role.Button, _Role.Window)))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[is_dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#7f8893"))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)


def icon(name: str) -> QIcon:
    """In a blue that reads on both backgrounds, so that it outlives a change of theme."""
    return qtawesome.icon(
        f"mdi6.{name}", color="#5590d9", color_on="#5590d9", color_disabled="#7f8893"
    )
