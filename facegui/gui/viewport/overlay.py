"""The markers, on a widget of their own, so that moving one never redraws the mesh."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from facegui.gui.viewport import painting
from facegui.gui.viewport.camera import Pixel
from facegui.gui.viewport.marks import WHITE, Drawing, Mark, Stroke

if TYPE_CHECKING:
    from facegui.gui.viewport.viewport import Viewport

_GRAB_RADIUS = 11.0
_HIDDEN_OPACITY = 0.45
# Of the subject's size. A marker in a crease, or on the wing of the nose seen from the front, lies
# this far behind the skin that is in front of it.
_SLACK = 0.06


class Overlay(QWidget):
    def __init__(self, viewport: "Viewport") -> None:
        super().__init__(viewport)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._viewport = viewport
        self.drawings: Sequence[Drawing] = ()
        self.caption = ""
        self.magnification = 1.0
        self.label_boxes: list[QRectF] = []

    def grabbable_at(self, pixel: Pixel) -> Mark | None:
        """Of markers that lie together, the active one is meant."""
        reach = _GRAB_RADIUS * self.magnification
        marks = [each for each in self.drawings if isinstance(each, Mark) and each.handle]
        away = {
            mark: float(np.linalg.norm(self._viewport.project(mark.position) - pixel))
            for mark in marks
        }
        near = [mark for mark in marks if away[mark] <= reach and not self._is_hidden(mark)]
        return min(near, key=lambda mark: away[mark] - 3 * mark.is_active, default=None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font = self.font()
        font.setPixelSize(round(12 * self.magnification))
        painter.setFont(font)
        area, radius = QRectF(self.rect()), painting.RADIUS * self.magnification
        labels: list[tuple[QPointF, str, str]] = []
        markers = []
        for stroke in (each for each in self.drawings if isinstance(each, Stroke)):
            line = self._viewport.project(np.asarray(stroke.points))
            self._paint_stroke(painter, stroke, QPolygonF([QPointF(*at) for at in line.tolist()]))
            if stroke.label:
                labels.append((QPointF(*line.mean(axis=0)), stroke.label, stroke.colour))
        marks = (each for each in self.drawings if isinstance(each, Mark))
        for mark in sorted(marks, key=lambda mark: mark.is_active):
            is_hidden, pixel = self._is_hidden(mark), self._viewport.project(mark.position)
            if (is_hidden and not mark.is_active) or not area.contains(centre := QPointF(*pixel)):
                continue
            painter.setOpacity(mark.opacity * (_HIDDEN_OPACITY if is_hidden else 1))
            painting.paint_shape(painter, centre, mark.shape, mark.colour, radius * mark.size)
            if mark.is_active:
                painter.setPen(QPen(QColor(WHITE), 1.5))
                painter.drawEllipse(centre, 2.1 * radius, 2.1 * radius)
            markers.append(pixel)
            if mark.label:
                text = f"{mark.label} (behind)" if is_hidden else mark.label
                labels.insert(0 if mark.is_active else len(labels), (centre, text, mark.colour))
        painter.setOpacity(1)
        self.label_boxes = painting.paint_labels(
            painter, labels, np.array(markers), area, 2 * radius
        )
        if self._viewport.colouring:
            painting.paint_colour_bar(painter, self._viewport.colouring, area)
        if self.caption:
            font.setPixelSize(round(15 * self.magnification))
            painter.setFont(font)
            painting.paint_caption(painter, self.caption, area)

    def _paint_stroke(self, painter: QPainter, stroke: Stroke, line: QPolygonF) -> None:
        painter.setOpacity(stroke.opacity)
        style = Qt.PenStyle.DashLine if stroke.is_dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(stroke.colour), 1.7 * self.magnification, style))
        painter.drawPolyline(line)

    def _is_hidden(self, mark: Mark) -> bool:
        mesh, towards = self._viewport.shown, self._viewport.view.axes[2]
        slack = _SLACK * self._viewport.subject_size
        return mesh is not None and mesh.picker.hides(mark.position, towards, slack)
