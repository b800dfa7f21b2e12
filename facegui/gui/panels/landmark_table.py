"""Each landmark's status, doubt and coordinates."""

import math
from collections.abc import Collection
from functools import cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView

from facegui.core.landmarks import Labels, Landmark
from facegui.gui.viewport.marks import Shape, look_of
from facegui.gui.viewport.painting import paint_shape
from facegui.gui.widgets import Table, tip

_DOUBT = 2
_DOUBTFUL_MM = 1.5
_WARNING = QColor("#e0622b")


class LandmarkTable(Table):
    def __init__(self) -> None:
        super().__init__("Point", "Status", "Doubt", "x", "y", "z")
        self.setAccessibleName("Landmarks")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.headerItem().setToolTip(_DOUBT, "The detector's expected error")
        self.header().setStretchLastSection(False)
        self._names: tuple[str, ...] = ()
        self._rows: dict[str, tuple[object, ...]] = {}
        for index, sample in enumerate(("0000000000", "confirmed_", "0.0 mm_")):
            self.setColumnWidth(index, self.fontMetrics().horizontalAdvance(sample) + 4)
        for index in range(_DOUBT + 1, self.columnCount()):
            self.header().setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)

    def show_labels(
        self, labels: Labels | None, active: str, misfits: Collection[str], size: float
    ) -> None:
        """`size` is the subject's, and decides how many decimals mean anything."""
        names = labels.template.names if labels else ()
        if names != self._names:
            widths = [self.columnWidth(index) for index in range(_DOUBT + 1)]
            self.fill([[name] for name in names], names)
            for index, width in enumerate(widths):
                self.setColumnWidth(index, width)
            self._names, self._rows = names, {}
        for index, landmark in enumerate(labels.landmarks if labels else ()):
            state = (landmark, labels and labels.unit, landmark.name in misfits, size)
            if labels and self._rows.get(landmark.name) != state:
                self._rows[landmark.name] = state
                self._fill_row(index, labels, landmark, landmark.name in misfits, size)
        if active in names and (item := self.topLevelItem(names.index(active))):
            self.setCurrentItem(item)

    def _fill_row(
        self, index: int, labels: Labels, landmark: Landmark, is_misfit: bool, size: float
    ) -> None:
        item = self.topLevelItem(index)
        assert item is not None
        doubt, decimals = (
            labels.unit.to_mm(landmark.expected_error),
            max(3 - round(math.log10(size)), 0),
        )
        cells = [
            "estimate" if landmark.is_estimate else str(landmark.status),
            "misfit" if is_misfit else _doubt_text(doubt, landmark.expected_error, size),
            *(
                [f"{value:.{decimals}f}" for value in landmark.position]
                if landmark.position
                else [""] * 3
            ),
        ]
        for column, cell in enumerate(cells, 1):
            item.setText(column, cell)
            if column >= _DOUBT:
                item.setTextAlignment(
                    column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                )
        is_doubtful = is_misfit or (not landmark.status.is_checked and (doubt or 0) > _DOUBTFUL_MM)
        item.setForeground(_DOUBT, QBrush(_WARNING) if is_doubtful else QBrush())
        item.setIcon(0, _icon(*look_of(landmark)))
        item.setToolTip(0, tip(labels.template[landmark.name].title or landmark.name))


def _doubt_text(mm: float | None, error: float | None, size: float) -> str:
    """At an unknown scale it is a share of the face's size."""
    return f"{mm:.1f} mm" if mm is not None else "" if error is None else f"{error / size:.1%}"


@cache
def _icon(shape: Shape, colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_shape(painter, QPointF(24, 24), shape, colour, 14)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
