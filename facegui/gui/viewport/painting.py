"""Painting markers, labels and the colour bar, for the screen and for exported pictures."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from facegui.core.arrays import Array
from facegui.gui.viewport.colouring import Colouring
from facegui.gui.viewport.marks import Shape

RADIUS = 5.5
_INK, _PLATE = QColor("#f4f6f8"), QColor(16, 19, 24, 205)
_CORNERS: dict[str, list[tuple[float, float]]] = {
    "diamond": [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)],
    "square": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "triangle": [(0, -1.35), (1.25, 0.9), (-1.25, 0.9)],
}
_STROKES: dict[str, list[tuple[float, ...]]] = {
    "cross": [(-1, -1, 1, 1), (-1, 1, 1, -1)],
    "dash": [(-0.8, 0, 0.8, 0)],
}
_LABEL_PLACES = [(1, -1), (-1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1)]


def paint_shape(
    painter: QPainter, centre: QPointF, shape: Shape, colour: str, radius: float
) -> None:
    """A dark rim keeps it visible on any skin and any heatmap."""
    path = QPainterPath()
    if shape in _CORNERS:
        path.addPolygon(QPolygonF([centre + QPointF(x, y) * radius for x, y in _CORNERS[shape]]))
        path.closeSubpath()
    elif shape in _STROKES:
        for x1, y1, x2, y2 in _STROKES[shape]:
            path.moveTo(centre + QPointF(x1, y1) * radius)
            path.lineTo(centre + QPointF(x2, y2) * radius)
    else:
        path.addEllipse(centre, *[radius * (0.45 if shape == "dot" else 1)] * 2)
    is_solid = shape in ("disc", "diamond", "dot")
    painter.strokePath(path, QPen(_PLATE, radius * (0.4 if is_solid else 0.7)))
    if is_solid:
        painter.fillPath(path, QColor(colour))
    else:
        painter.strokePath(path, QPen(QColor(colour), radius * 0.36))


def paint_labels(
    painter: QPainter,
    labels: Iterable[tuple[QPointF, str, str]],
    markers: Array,
    area: QRectF,
    gap: float,
) -> list[QRectF]:
    """Each (point, text, colour) takes the first free place around its point, or is left out."""
    taken = [
        QRectF(x - gap * 0.7, y - gap * 0.7, gap * 1.4, gap * 1.4) for x, y in markers.tolist()
    ]
    metrics = painter.fontMetrics()
    for point, text, colour in labels:
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1)
        outward = 1 if point.x() >= area.center().x() - 2 * gap else -1
        for across, down in _LABEL_PLACES:
            reach = gap * (0.75 if across and down else 1.1)
            offset = QPointF(
                outward * across * (reach + box.width() / 2), down * (reach + box.height() / 2)
            )
            box.moveCenter(point + offset)
            if area.contains(box) and not any(map(box.intersects, taken)):
                taken.append(QRectF(box))
                _plate(painter, box)
                painter.setPen(QColor(colour).lighter(135))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                break
    return taken[len(markers) :]


def paint_colour_bar(painter: QPainter, colouring: Colouring, area: QRectF) -> None:
    layer, line = colouring.layer, painter.fontMetrics().height() + 3
    title = f"{layer.name} ({layer.unit})" if layer.unit else layer.name
    low, high = colouring.limits
    ticks = layer.classes or [f"{value:.3g}" for value in np.linspace(high, low, 5)]
    height = line * (len(ticks) if layer.classes else 9)
    widths = [painter.fontMetrics().horizontalAdvance(text) for text in (title, *ticks)]
    plate = QRectF(
        10,
        area.height() - height - line - 34,
        max(widths[0], max(widths[1:]) + 22) + 20,
        height + line + 24,
    )
    _plate(painter, plate)
    painter.setPen(_INK)
    painter.drawText(plate.adjusted(10, 6, 0, 0), title)
    bar = QRectF(plate.left() + 10, plate.top() + line + 12, 14, height)
    painter.drawImage(bar, as_qimage(colouring.table[:: 1 if layer.classes else -1, None]))
    for index, text in enumerate(ticks):
        share = (index + 0.5) / len(ticks) if layer.classes else index / (len(ticks) - 1)
        place = QRectF(bar.right() + 8, bar.top() + share * height - line / 2, plate.width(), line)
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)


def paint_caption(painter: QPainter, text: str, area: QRectF) -> None:
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    width = min(area.width() - 60, 62 * painter.fontMetrics().averageCharWidth())
    box = painter.boundingRect(
        QRectF((area.width() - width) / 2, 18, width, area.height()), flags, text
    )
    _plate(painter, box.adjusted(-12, -7, 12, 7))
    painter.setPen(_INK)
    painter.drawText(box, flags, text)


def as_qimage(pixels: Array) -> QImage:
    """From (rows, columns, 3) uint8, top row first."""
    rows, columns = pixels.shape[:2]
    return QImage(pixels.tobytes(), columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()


def _plate(painter: QPainter, box: QRectF) -> None:
    path = QPainterPath()
    path.addRoundedRect(box, 4, 4)
    painter.fillPath(path, _PLATE)
