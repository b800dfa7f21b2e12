"""Where the active landmark belongs, shown on an average face."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facegui.core.arrays import Array
from facegui.core.locations import resource
from facegui.geometry.portrait import GUIDE, GUIDE_YAWS
from facegui.geometry.procrustes import turn
from facegui.gui.viewport.marks import RED
from facegui.gui.viewport.painting import paint_shape

PANE_BACKGROUND = QColor("#20242b")
_SHOWN_MM = 96.0


class GuidePicture(QWidget):
    def __init__(self) -> None:
        super().__init__(
            minimumHeight=120, minimumWidth=120, toolTip="Where it belongs, on an average face"
        )
        self._place: Array | None = None

    def show_place(self, place: Array | None) -> None:
        self._place = place
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), PANE_BACKGROUND)
            if (place := self._place) is None:
                painter.setPen(QColor("#98a1ad"))
                painter.drawText(
                    self.rect(),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    "A picture comes once a scan has this point",
                )
                return
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            yaw = _best_yaw(place)
            column, row = GUIDE.pixels(turn(yaw) @ place)
            point, zoom = (
                QPointF(column, GUIDE.rows - row),
                min(self.width(), self.height()) * GUIDE.pitch / _SHOWN_MM,
            )
            middle = QPointF(GUIDE.columns, GUIDE.rows) / 2
            corner = QRectF(self.rect()).center() - (point * 0.75 + middle * 0.25) * zoom
            painter.drawImage(QRectF(corner, corner + middle * (2 * zoom)), _picture(yaw))
            paint_shape(painter, corner + point * zoom, "disc", RED, 4.5)


def _best_yaw(place: Array) -> int:
    """The midline is judged from the side, and so is whatever lies far round the head."""
    wanted = 50 if abs(place[0]) < 2 else -50 * np.sign(place[0]) * (place[2] < -35)
    return min(GUIDE_YAWS, key=lambda yaw: abs(yaw - wanted))


@cache
def _picture(yaw: int) -> QImage:
    return QImage(str(resource("guide", f"face{yaw:+d}.png")))
