"""The open scan and its landmarks in the viewport, and what the mouse does to them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from facegui.core.arrays import Array
from facegui.core.landmarks import Labels
from facegui.core.measurements import Measurement
from facegui.formats.landmark_json import read_labels
from facegui.gui.editor import Editor
from facegui.gui.session import Session
from facegui.gui.surface_views import OWN_SALIENCY, SurfaceViews
from facegui.gui.viewport import marks
from facegui.gui.viewport.camera import Camera
from facegui.gui.viewport.marks import Drawing, Mark, Stroke
from facegui.gui.viewport.viewport import Viewport
from facegui.study.discovery import find_label_files

_MOST_LABELLED = 34  # with more points than this, only the active one is named
_CLOSE_UP = 0.3
_RATER_COLOURS = (marks.PINK, "#6fe3e1", "#d6e85a", "#ff9d66")


class LabelView(QObject):
    previewed = Signal(object)  # where the dragged point is, or None

    def __init__(self, session: Session, editor: Editor, viewport: Viewport) -> None:
        super().__init__(session)
        self._session, self._editor, self._viewport = session, editor, viewport
        self.surfaces = SurfaceViews(session, viewport)
        self.is_on = False
        self.shows = {"candidates": False, "names": True, "other raters": False}
        self.measurement: Measurement | None = None
        self.dragged: Array | None = None
        self._others: dict[str, Labels] = {}
        self._is_aimed = False
        gestures = viewport.gestures
        for signal, slot in (
            (session.scan_opened, self._show_scan),
            (session.detected, self._on_detection),
            (session.worker.busy_changed, self._on_work),
            (session.labels_changed, self._on_labels),
            (session.activated, self._on_activation),
            (self.surfaces.changed, self.surfaces.apply),
            (gestures.clicked, editor.click),
            (gestures.grabbed, session.activate),
            (gestures.dragged, lambda _, point: self._preview(point)),
            (gestures.dropped, self._drop),
            (gestures.abandoned, lambda: self._preview(None)),
            (gestures.camera_moved, lambda: setattr(self, "_is_aimed", True)),
        ):
            signal.connect(lambda *values, slot=slot: self.is_on and slot(*values))

    def enter(self) -> None:
        if not self.is_on:
            self.is_on = True
            self._show_scan()

    def leave(self) -> None:
        self._viewport.gestures.abandon()
        self.surfaces.stop()
        self.is_on = self._viewport.is_held_rough = False

    def show_part(self, part: str, is_shown: bool) -> None:
        self.shows[part] = is_shown
        self._read_others()
        self.redraw()

    def toggle(self, part: str) -> None:
        self.show_part(part, not self.shows[part])

    def close_up(self) -> None:
        """On the active landmark, or back out."""
        view, point, size = (
            self._viewport.view,
            self._session.active_point,
            self._viewport.subject_size,
        )
        if point is not None and view.reach > 1.5 * _CLOSE_UP * size:
            self._viewport.glide(replace(view, centre=point, reach=_CLOSE_UP * size))
        else:
            self._viewport.glide(replace(self._viewport.home, axes=view.axes))

    def redraw(self) -> None:
        if self.is_on:
            self._viewport.draw(list(self._drawings()))

    def _show_scan(self) -> None:
        self._viewport.gestures.abandon()
        self._is_aimed = False
        self._viewport.is_held_rough = self._session.detection is None
        self.surfaces.apply()
        self._aim()
        self._read_others()
        self.redraw()

    def _aim(self) -> None:
        if loaded := self._session.loaded:
            frame = self._session.frame
            self._viewport.set_home(
                Camera.facing(frame) if frame else loaded.mesh.overview(), go=not self._is_aimed
            )
            self._is_aimed |= frame is not None

    def _on_detection(self) -> None:
        self._aim()
        self.surfaces.apply()
        self.redraw()

    def _on_work(self, is_busy: bool) -> None:
        """The mesh sharpens in a frame of its own once detection has ended, or was cancelled."""
        self._viewport.is_held_rough &= is_busy

    def _on_labels(self) -> None:
        if self.surfaces.is_curvature:
            self.surfaces.apply()  # the unit may have changed
        self.redraw()

    def _on_activation(self) -> None:
        viewport, point = self._viewport, self._session.active_point
        if self.surfaces.name == OWN_SALIENCY:
            self.surfaces.apply()
        is_close = viewport.view.reach < 1.5 * _CLOSE_UP * viewport.subject_size
        if point is not None and is_close and not viewport.gestures.is_dragging:
            viewport.glide(replace(viewport.view, centre=point), 180)
        self.redraw()

    def _preview(self, point: Array | None) -> None:
        self.dragged = point
        self.redraw()
        self.previewed.emit(point)

    def _drop(self, name: str, point: Array) -> None:
        self.dragged = None
        self._editor.place(name, point)

    def _read_others(self) -> None:
        session, self._others = self._session, {}
        if (
            session.study
            and session.document
            and self.shows["other raters"]
            and not session.is_blind
        ):
            own = session.document.store.path
            for file in find_label_files(own.parent, below=False) if own.parent.is_dir() else []:
                if file.specimen == session.specimen.rpartition("/")[2] and file.path != own:
                    self._others[file.label_set or "main"] = read_labels(file.path)

    def _drawings(self) -> Iterator[Drawing]:
        if not (labels := self._session.labels):
            return
        active = self._session.active
        positions = {
            each.name: np.array(each.position) for each in labels.landmarks if each.position
        }
        positions |= {} if self.dragged is None else {active: self.dragged}
        names_all = self.shows["names"] and len(positions) <= _MOST_LABELLED
        for name, position in positions.items():
            label = name if names_all or name == active else ""
            size = 1.0 if len(positions) <= _MOST_LABELLED else 0.75
            yield Mark(position, *marks.look_of(labels[name]), label, name, name == active, size)
        for name, misfit in self._editor.misfits.items():
            expected = np.array(misfit.expected)
            yield Stroke([positions[name], expected], marks.RED, is_dashed=True)
            yield Mark(expected, "cross", marks.RED, f"{name} expected here", size=0.8)
        if self.shows["candidates"] and (ranked := self._editor.candidates):
            for rank, (position, score) in enumerate(
                zip(ranked.positions, ranked.scores, strict=True), 1
            ):
                yield Mark(position, "dot", marks.WHITE, f"{rank}: {score:.2f}", size=1.3)
        for index, (label_set, other) in enumerate(self._others.items()):
            colour = _RATER_COLOURS[index % len(_RATER_COLOURS)]
            for name, position in other.ground_truth().items():
                yield Mark(position, "dot", colour, label_set if name == active else "", size=1.3)
                yield Stroke([position, positions.get(name, position)], colour)
        if self.measurement and set(self.measurement.landmarks) <= set(positions):
            yield from marks.measurement_strokes(
                self.measurement, positions, labels.unit.mm_per_unit
            )
