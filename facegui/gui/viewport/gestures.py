"""What the mouse means. A press decides, once and for all, between the camera and a marker."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QWheelEvent

from facegui.core.arrays import Array

if TYPE_CHECKING:
    from facegui.gui.viewport.viewport import Viewport

_CLICK_PIXELS = 4.0
_DEGREES_PER_PIXEL = 0.35
_Button, _Modifier = Qt.MouseButton, Qt.KeyboardModifier


@dataclass
class _Press:
    button: Qt.MouseButton
    modifiers: Qt.KeyboardModifier
    start: Array
    last: Array
    pivot: Array
    handle: str | None = None
    grip: Array | None = None  # from the pointer to the marker, so that it does not jump
    point: Array | None = None  # the last place on the surface
    has_moved: bool = False


class Gestures(QObject):
    clicked = Signal(object)  # a point of the surface
    grabbed = Signal(str)
    dragged = Signal(str, object)
    dropped = Signal(str, object)
    abandoned = Signal()
    hovered = Signal(object)  # a Hit, or None
    camera_moved = Signal()

    def __init__(self, viewport: "Viewport") -> None:
        super().__init__(viewport)
        self._viewport = viewport
        self._press: _Press | None = None

    @property
    def is_dragging(self) -> bool:
        return bool(self._press and self._press.handle)

    def abandon(self) -> None:
        was_dragging, self._press = self.is_dragging, None
        if was_dragging:
            self.abandoned.emit()

    def handle(self, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QWheelEvent):
            self._zoom(1.0015 ** event.angleDelta().y(), _pixel(event))
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._zoom(1 + event.value(), _pixel(event))
        elif not isinstance(event, QMouseEvent):
            return False
        elif kind == QEvent.Type.MouseMove:
            self._move(_pixel(event))
        elif kind == QEvent.Type.MouseButtonRelease:
            self._release(event)
        elif self._press is None or event.buttons() == event.button():
            self._begin(event)
        else:  # a second button calls the gesture off
            self.abandon()
        return True

    def _begin(self, event: QMouseEvent) -> None:
        viewport, pixel = self._viewport, _pixel(event)
        viewport.setFocus()
        viewport.stop_gliding()
        hit = viewport.pick(pixel)
        pivot = hit.point if hit else viewport.view.centre
        press = self._press = _Press(event.button(), event.modifiers(), pixel, pixel, pivot)
        if self._is_plain(press) and (mark := viewport.overlay.grabbable_at(tuple(pixel))):
            press.handle, press.grip = mark.handle, viewport.project(mark.position) - pixel
            self.grabbed.emit(mark.handle)

    def _move(self, pixel: Array) -> None:
        viewport, press = self._viewport, self._press
        if press is None:
            over = viewport.overlay.grabbable_at(tuple(pixel))
            viewport.setCursor(
                Qt.CursorShape.OpenHandCursor if over else Qt.CursorShape.CrossCursor
            )
            self.hovered.emit(viewport.pick(pixel))
            return
        press.has_moved |= bool(np.linalg.norm(pixel - press.start) >= _CLICK_PIXELS)
        if not press.has_moved:
            return
        (right, down), press.last = pixel - press.last, pixel
        if press.handle:
            if hit := viewport.pick(pixel + press.grip):
                press.point = hit.point
                self.dragged.emit(press.handle, hit.point)
            return
        if press.button != _Button.LeftButton or press.modifiers & _Modifier.ShiftModifier:
            view = viewport.view.panned(right, down, viewport.extent)
        elif press.modifiers & _Modifier.ControlModifier:
            view = viewport.view.rolled(-right * _DEGREES_PER_PIXEL)
        else:
            view = viewport.view.orbited(
                right * _DEGREES_PER_PIXEL, down * _DEGREES_PER_PIXEL, press.pivot
            )
        viewport.look(view, is_moving=True)
        self.camera_moved.emit()

    def _release(self, event: QMouseEvent) -> None:
        if self._press is None or event.button() != self._press.button:
            return
        self._move(_pixel(event))
        press, self._press = self._press, None
        if press.handle and press.point is not None:
            self.dropped.emit(press.handle, press.point)
        is_click = not (press.handle or press.has_moved) and self._is_plain(press)
        if is_click and (hit := self._viewport.pick(press.start)):
            self.clicked.emit(hit.point)

    def _zoom(self, factor: float, pixel: Array) -> None:
        viewport = self._viewport
        if self._press:
            if self.is_dragging:
                return
            self._press.has_moved = True
        viewport.stop_gliding()
        if 1e-3 < viewport.view.reach / factor / viewport.subject_size < 1e2:
            fixed = viewport.view.unproject(tuple(pixel), viewport.extent)
            viewport.look(viewport.view.zoomed(factor, fixed), is_moving=True)
            self.camera_moved.emit()

    @staticmethod
    def _is_plain(press: _Press) -> bool:
        return press.button == _Button.LeftButton and press.modifiers == _Modifier.NoModifier


def _pixel(event: QMouseEvent | QWheelEvent | QNativeGestureEvent) -> Array:
    return np.array([event.position().x(), event.position().y()])
