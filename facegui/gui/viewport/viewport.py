"""The 3D view. Its callers speak in the scan's own frame, and never to VTK."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.vtkRenderingCore import vtkLight

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity, turn
from facegui.gui.viewport.actors import MeshActors
from facegui.gui.viewport.camera import Camera, Size
from facegui.gui.viewport.colouring import Colouring
from facegui.gui.viewport.gestures import Gestures
from facegui.gui.viewport.marks import Drawing
from facegui.gui.viewport.mesh import DisplayMesh
from facegui.gui.viewport.overlay import Overlay
from facegui.gui.viewport.picking import Hit

_BACKGROUND = "#20242b"
_SMOOTH_FRAME_S = 0.035
_HUGE = 300_000  # triangles; such a mesh is always shown rough first
_AT_REST_MS = 220
_IGNORED = (QEvent.Type.KeyPress, QEvent.Type.KeyRelease, QEvent.Type.Drop, QEvent.Type.DragEnter)
_WOULD_REDRAW = (QEvent.Type.FocusIn, QEvent.Type.FocusOut, QEvent.Type.Enter, QEvent.Type.Leave)


class Viewport(QtInteractor):
    view_changed = Signal()
    frame_drawn = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, multi_samples=0, auto_update=False, lighting="none")
        self.setAcceptDrops(False)
        self.setMinimumSize(260, 260)
        self.setAccessibleName("3D view")
        self.set_background(_BACKGROUND)
        light = vtkLight()
        light.SetLightTypeToCameraLight()
        light.SetPosition(-0.3, 0.45, 1)  # from above the left shoulder, as relief is best read
        self.renderer.AddLight(light)
        self.renderer.GetActiveCamera().ParallelProjectionOn()
        self._actors, self._ghost = MeshActors(self.renderer), MeshActors(self.renderer)
        self._full_frame_s, self._is_rough = 0.0, False
        self._rest = QTimer(self, singleShot=True, interval=_AT_REST_MS)
        self._rest.timeout.connect(self._come_to_rest)
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._glide.valueChanged.connect(self._glide_step)
        self.shown: DisplayMesh | None = None
        self._ghost_mesh: DisplayMesh | None = None
        self.colouring: Colouring | None = None
        self.is_natural = True
        self.is_held_rough = False  # while set, no mesh stalls the window to sharpen
        self.view = self.home = Camera(np.eye(3), np.zeros(3), 1.0)
        self._route = (self.view, self.view)
        self.overlay = Overlay(self)
        self.gestures = Gestures(self)

    @property
    def extent(self) -> Size:
        return self.width(), self.height()

    @property
    def subject_size(self) -> float:
        """About half the height of a head, in the scan's units."""
        return self.home.reach

    def set_mesh(self, mesh: DisplayMesh | None, colouring: Colouring | None = None) -> None:
        if mesh is not self.shown:
            self.gestures.abandon()
            self._ghost.dress(None, None, is_natural=False)
            self._ghost_mesh = None
        self.shown = mesh
        self.set_colouring(colouring)

    def set_colouring(self, colouring: Colouring | None) -> None:
        self.colouring = colouring
        colours = colouring.colours if colouring else None
        self._actors.dress(self.shown, colours, is_natural=self.is_natural and colouring is None)
        self._redraw(is_moving=False)

    def set_ghost(
        self, mesh: DisplayMesh, tint: tuple[int, int, int], move: Similarity | None = None
    ) -> None:
        """A second mesh, seen through, after an optional move into the first one's frame."""
        assert self.shown is not None
        if mesh is not self._ghost_mesh:
            self._ghost.dress(
                mesh, np.full((len(mesh.surface.points), 3), tint, np.uint8), is_natural=False
            )
        self._ghost_mesh = mesh
        placed = mesh.from_unit_ball.then(move) if move else mesh.from_unit_ball
        self._ghost.place(placed.then(self.shown.from_unit_ball.inverse()), 0.55)
        self._redraw(is_moving=False)

    def draw(self, drawings: Sequence[Drawing]) -> None:
        self.overlay.drawings = drawings
        self.overlay.update()

    def set_caption(self, text: str) -> None:
        self.overlay.caption = text
        self.overlay.update()

    def look(self, view: Camera, *, is_moving: bool = False) -> None:
        self.view = view
        self._redraw(is_moving=is_moving)
        self.view_changed.emit()

    def set_home(self, view: Camera, *, go: bool = True) -> None:
        """The subject from the front."""
        self.home = view
        if go:
            self.stop_gliding()
            self.look(view)

    def turn_to(self, yaw: float, pitch: float = 0.0) -> None:
        """In the subject's own axes. Asked twice, it goes to the other side. A close-up stays."""
        if np.allclose(
            self._route[1].axes if self.is_gliding else self.view.axes,
            turn(yaw, pitch) @ self.home.axes,
        ):
            yaw = -yaw
        is_close = self.view.reach < 0.6 * self.subject_size
        self.glide(
            replace(self.view if is_close else self.home, axes=turn(yaw, pitch) @ self.home.axes)
        )

    def orbit(self, yaw: float, pitch: float) -> None:
        self.look(self.view.orbited(yaw, pitch, self.view.centre), is_moving=True)

    def zoom(self, factor: float) -> None:
        self.look(self.view.zoomed(factor, self.view.centre), is_moving=True)

    def glide(self, view: Camera, milliseconds: int = 280) -> None:
        self.stop_gliding()
        self._route = (self.view, view)
        self._glide.setDuration(milliseconds)
        self._glide.start()

    @property
    def is_gliding(self) -> bool:
        return self._glide.state() == QVariantAnimation.State.Running

    def stop_gliding(self) -> None:
        self._glide.stop()

    def project(self, points: Array) -> Array:
        return self.view.project(points, self.extent)

    def pick(self, pixel: Array) -> Hit | None:
        """Always on the full mesh, whichever is drawn."""
        through = self.view.unproject(tuple(pixel), self.extent)
        return self.shown.picker.first_hit(through, self.view.axes[2]) if self.shown else None

    def picture(self, tiles: int = 1) -> QImage:
        """The view with its markers, `tiles` times as wide and high as on screen."""
        view, (width, height), parts = self.view, self.extent, []
        for row, column in np.ndindex(tiles, tiles):
            middle = view.unproject(
                ((column + 0.5) * width / tiles, (row + 0.5) * height / tiles), self.extent
            )
            self._aim(Camera(view.axes, middle, view.reach / tiles), rough=False)
            parts.append(self.grabFramebuffer())
        self._redraw(is_moving=False)
        across, down = parts[0].width(), parts[0].height()
        image = QImage(across * tiles, down * tiles, QImage.Format.Format_RGB888)
        with QPainter(image) as painter:
            for index, part in enumerate(parts):
                part.setDevicePixelRatio(1)
                painter.drawImage(index % tiles * across, index // tiles * down, part)
            painter.scale(image.width() / width, image.height() / height)
            self.overlay.paint(painter)
        return image

    def event(self, event: QEvent) -> bool:
        """VTK never sees the mouse or the keyboard; it has bindings of its own."""
        if event.type() in _IGNORED:
            event.ignore()
            return False
        if event.type() in _WOULD_REDRAW:
            return True
        gestures = vars(self).get("gestures")  # Qt sends events while this is being built
        return bool(gestures and gestures.handle(event)) or super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overlay.resize(event.size())
        self._redraw(is_moving=True)
        super().resizeEvent(event)

    def paintGL(self) -> None:
        started = time.perf_counter()
        super().paintGL()
        if not self._is_rough and self.shown:
            self._full_frame_s = time.perf_counter() - started
        self.frame_drawn.emit()

    def _glide_step(self, share: float) -> None:
        if self.is_gliding:
            self.look(self._route[0].towards(self._route[1], share), is_moving=True)

    def _redraw(self, *, is_moving: bool) -> None:
        is_huge = self.shown is not None and len(self.shown.surface.triangles) > _HUGE
        is_slow = self._full_frame_s > _SMOOTH_FRAME_S
        is_waiting = self.is_held_rough or (is_huge and not is_moving)
        self._aim(self.view, rough=is_waiting or (is_slow and (is_moving or is_huge)))
        if self._is_rough:
            self._rest.start()
        self.update()
        self.overlay.update()  # Qt does not repaint it along with what lies beneath

    def _come_to_rest(self) -> None:
        if self.is_held_rough or self.gestures.is_dragging:
            self._rest.start()
        elif self._is_rough:
            self._aim(self.view, rough=False)
            self.update()

    def _aim(self, view: Camera, *, rough: bool) -> None:
        self._is_rough = rough and bool(self.shown and self.shown.rough)
        self._actors.choose(rough=rough)
        self._ghost.choose(rough=rough)
        if self.shown is None:
            return
        centre = (view.centre - self.shown.surface.origin) / self.shown.radius
        centre -= (centre @ view.axes[2]) * view.axes[2]
        camera = self.renderer.GetActiveCamera()
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*(centre + 4 * view.axes[2]))
        camera.SetViewUp(*view.axes[1])
        camera.SetClippingRange(1, 7)
        camera.SetParallelScale(
            view.pixel_size(self.extent) * self.height() / 2 / self.shown.radius
        )
