"""The profile through the active landmark, seen from the side."""

import time

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from facegui.core.arrays import Array
from facegui.geometry.proximity import section
from facegui.geometry.surface import Surface
from facegui.gui.panels.guide import PANE_BACKGROUND
from facegui.gui.viewport.camera import Camera
from facegui.gui.viewport.marks import Shape
from facegui.gui.viewport.painting import paint_shape

_REACH = 0.2  # of the subject's size: about 22 mm above and below
_MOST_SEGMENTS = 1500
_SHARE_OF_TIME = 0.15  # on a huge mesh the profile lags, so that the drag does not


class ProfilePane(QWidget):
    def __init__(self) -> None:
        super().__init__(
            minimumHeight=120, minimumWidth=120, toolTip="The profile through it, from the side"
        )
        self._wanted: tuple[Surface, Camera, Array] | None = None
        self._look: tuple[Shape, str] = ("ring", "white")
        self.segments = np.empty((0, 2, 2))  # forward and up from the point, within -1 to 1
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._cut)

    def show_profile(
        self, wanted: tuple[Surface, Camera, Array] | None, look: tuple[Shape, str]
    ) -> None:
        """`wanted` is the surface, its view from the front, and the point."""
        self._wanted, self._look = wanted, look
        if not self._timer.isActive():
            self._timer.start()

    def _cut(self) -> None:
        started, self.segments = time.perf_counter(), np.empty((0, 2, 2))
        if self._wanted and self.isVisible():
            surface, front, point = self._wanted
            through, reach = point - surface.origin, _REACH * front.reach
            cut = section(surface.points, surface.triangles, through, front.axes[0], 1.4 * reach)
            self.segments = ((cut - through) @ front.axes[[2, 1]].T / reach)[:_MOST_SEGMENTS]
        self._timer.setInterval(int(1000 * (time.perf_counter() - started) / _SHARE_OF_TIME))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), PANE_BACKGROUND)
            painter.setPen(QColor("#98a1ad"))
            painter.drawText(self.rect().adjusted(6, 3, 0, 0), "Profile")
            if self._wanted is None:
                return
            middle, zoom = (
                np.array([self.width(), self.height()]) / 2,
                min(self.width(), self.height()) / 2,
            )
            painter.setPen(QPen(QColor("#59626e"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(middle[0], 0, middle[0], self.height()))
            painter.setPen(QPen(QColor("#e6e9ee"), 1.6))
            lines = (middle + self.segments * [zoom, -zoom]).reshape(-1, 4)
            painter.drawLines([QLineF(*line) for line in lines.tolist()])
            paint_shape(painter, QPointF(*middle), *self._look, 4.5)
