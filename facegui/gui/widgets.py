"""Small widgets and layouts that the panels share."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from facegui.core.errors import FaceguiError
from facegui.gui.theme import TICK_BOXES

Part = QWidget | QLayout | str | None  # text is a label, and None a stretch
Widget = TypeVar("Widget", bound=QWidget)
_PAYLOAD = Qt.ItemDataRole.UserRole


def configured(widget: Widget, **properties: object) -> Widget:
    """Sets Qt properties, which the constructors' type stubs know only some of."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise TypeError(f"{type(widget).__name__} does not take {name}={value!r}")
    return widget


def text(content: str = "", *, scale: float = 1.0, bold: bool = False, dim: bool = False) -> QLabel:
    """Never read as markup, since it may hold a file's name or a person's note."""
    label = QLabel(content, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    label.setFont(font)
    if dim:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def tip(content: str) -> str:
    """Tool tips are always read as markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(content)}</p>" if content else ""


def button(title: str, run: Callable[[], object]) -> QPushButton:
    """It takes no focus, so that Space and Enter keep confirming landmarks."""
    made = configured(
        QPushButton(title.replace("&", "&&")),
        focusPolicy=Qt.FocusPolicy.TabFocus,
        autoDefault=False,
    )
    made.clicked.connect(lambda: run())
    return made


def tick_box(title: str) -> QCheckBox:
    return configured(QCheckBox(title), styleSheet=f"QCheckBox{TICK_BOXES}")


def action_button(action: QAction) -> QToolButton:
    made = configured(QToolButton(), focusPolicy=Qt.FocusPolicy.NoFocus)
    made.setDefaultAction(action)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


def choice(items: Iterable[str] = (), chosen: Callable[[], object] | None = None) -> QComboBox:
    made = configured(QComboBox(), focusPolicy=Qt.FocusPolicy.TabFocus, minimumContentsLength=9)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.addItems(list(items))
    if chosen:
        made.currentIndexChanged.connect(lambda _: chosen())
    return made


def refill(box: QComboBox, items: Iterable[str], current: str | None = None) -> None:
    """Quietly, and keeping the choice where it can."""
    with QSignalBlocker(box):
        current = box.currentText() if current is None else current
        box.clear()
        box.addItems(list(items))
        box.setCurrentText(current)


def slider(low: int, high: int, value: int, moved: Callable[[], object]) -> QSlider:
    made = configured(QSlider(Qt.Orientation.Horizontal), minimum=low, maximum=high, value=value)
    made.valueChanged.connect(lambda _: moved())
    return made


def row(*parts: Part) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def boxed(layout: QLayout, margin: int = 0) -> QWidget:
    widget = QWidget()
    layout.setContentsMargins(*[margin] * 4)
    widget.setLayout(layout)
    return widget


def _filled(layout: QBoxLayout, parts: Iterable[Part]) -> QBoxLayout:
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(QLabel(part) if isinstance(part, str) else part)
    return layout


class Table(QTreeWidget):
    """Rows of plain values, each standing for some object."""

    chosen = Signal(object)

    def __init__(self, *header: str) -> None:
        super().__init__()
        configured(self, rootIsDecorated=False, alternatingRowColors=True, uniformRowHeights=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHeaderLabels(list(header))
        self.header().setMinimumSectionSize(24)
        self._payloads: Sequence[Any] = ()
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def fill(self, rows: Iterable[Sequence[object]], payloads: Sequence[Any] = ()) -> None:
        self.clear()
        self._payloads = payloads
        for index, cells in enumerate(rows):
            shown = [
                "" if c is None else f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells
            ]
            item = QTreeWidgetItem(self, shown)
            item.setData(0, _PAYLOAD, index)
            item.setToolTip(len(shown) - 1, tip(shown[-1]))
        for index in range(self.columnCount() - 1):
            self.resizeColumnToContents(index)
            self.setColumnWidth(index, min(self.columnWidth(index), 190))

    @property
    def current(self) -> Any:
        item = self.currentItem()
        return self._payloads[item.data(0, _PAYLOAD)] if item and self._payloads else None

    def _choose(self, *_: object) -> None:
        if self.current is not None:
            self.chosen.emit(self.current)


class Dialog(QDialog):
    """Opened without blocking. `accepted_by` may raise ValueError to keep it open and say why."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        accepted_by: Callable[[], object],
        *parts: Part,
        size: tuple[int, int] | None = None,
    ) -> None:
        super().__init__(parent)
        configured(self, windowTitle=title, minimumWidth=420)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._accepted_by, self.problem = accepted_by, text(bold=True)
        self.problem.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, self.problem, buttons))
        self.ok.setDefault(True)  # only once it is in the dialog, or Enter would cancel
        if size:
            self.resize(*size)
        self.open()

    def accept(self) -> None:
        try:
            self._accepted_by()
        except (ValueError, FaceguiError) as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            super().accept()
