"""The editing commands. Each is one step of undo."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from facegui.core.arrays import Array
from facegui.core.landmarks import How, Labels, Landmark, Status
from facegui.core.layers import Candidates, Ranked
from facegui.core.units import Unit
from facegui.geometry.proximity import closest_points
from facegui.gui.session import Session
from facegui.gui.viewport.viewport import Viewport
from facegui.study.misfits import Misfit, find_misfits

_NUDGE = 0.002  # of the subject's size, which is a quarter of a millimetre on an adult
_POINTS_TO_START = 3


class Editor(QObject):
    finished_scan = Signal()  # by the key that confirms all

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(session)
        self._session, self._viewport = session, viewport
        self.misfits: dict[str, Misfit] = {}
        for signal in (session.scan_opened, session.labels_changed):
            signal.connect(self._find_misfits)
        session.detected.connect(self._ask_for_starters)

    @property
    def candidates(self) -> Ranked | None:
        """The active landmark's."""
        layers = self._session.hints.layers if self._session.hints else []
        own = (
            each
            for each in layers
            if isinstance(each, Candidates) and each.landmark == self._session.active
        )
        return next((each.content for each in own), None)

    @property
    def needs_start(self) -> bool:
        hints = self._session.hints
        return bool(hints and hints.failure)

    def click(self, point: Array) -> None:
        """Placing from scratch goes on to the next point; a correction stays, to be nudged."""
        if not (landmark := self._session.landmark):
            return
        self.place(landmark.name, point)
        if self.needs_start and len(self._labels.held) >= _POINTS_TO_START:
            self._session.detect("Fit to the clicked points")
        if landmark.position is None:
            self.next_unchecked()

    def place_at_centre(self) -> None:
        """For working without a mouse: the arrows take it from there."""
        if hit := self._viewport.pick(np.divide(self._viewport.extent, 2)):
            self.place(self._session.active, hit.point)

    def place(self, name: str, point: Array, how: How = How.MANUAL) -> None:
        self._edit("Move", lambda landmark: self._session.rater.place(landmark, point, how), name)

    def nudge(self, right: int, up: int) -> None:
        """Across the screen, and then back onto the surface unless it is an occluded estimate."""
        point, landmark = self._session.active_point, self._session.landmark
        if point is not None and landmark:
            step = (
                _NUDGE
                * self._viewport.subject_size
                * (np.array([right, up]) @ self._viewport.view.axes[:2])
            )
            is_free = landmark.status is Status.OCCLUDED
            self.place(landmark.name, point + step if is_free else self._on_surface(point + step))

    def take_candidate(self, rank: int) -> None:
        if (ranked := self.candidates) and rank < len(ranked.scores):
            self.place(
                self._session.active, self._on_surface(ranked.positions[rank]), How.CANDIDATE
            )

    def take_expected(self) -> None:
        if misfit := self.misfits.get(self._session.active):
            self.place(
                self._session.active, self._on_surface(np.array(misfit.expected)), How.CANDIDATE
            )

    def confirm(self) -> None:
        self._edit("Confirm", self._session.rater.confirm)
        self.next_unchecked()

    def confirm_all(self) -> None:
        if document := self._session.document:
            document.edit("Confirm all", self._session.rater.confirm_all(document.labels.landmarks))
            if document.labels.is_finished:
                self.finished_scan.emit()
            else:
                self.next_unchecked()

    def toggle_occluded(self) -> None:
        self._edit("Mark occluded", self._session.rater.toggle_occluded)
        self._go_on_if_checked()

    def toggle_absent(self) -> None:
        self._edit("Mark absent", self._session.rater.toggle_absent)
        self._go_on_if_checked()

    def mark_rest_absent(self) -> None:
        if document := self._session.document:
            gaps = (each for each in document.labels.landmarks if each.status is Status.UNPLACED)
            document.edit(
                "Mark unplaced points absent", map(self._session.rater.toggle_absent, gaps)
            )

    def restore(self) -> None:
        self._edit("Restore", lambda landmark: landmark.reset_to(landmark.proposal))

    def set_unit(self, mm_per_unit: float | None) -> None:
        self.change("Set the unit", lambda labels: replace(labels, unit=Unit(mm_per_unit, "user")))

    def review(self, title: str, **changes: bool | str) -> None:
        self.change(title, lambda labels: replace(labels, review=replace(labels.review, **changes)))  # type: ignore[arg-type]

    def change(self, title: str, change: Callable[[Labels], Labels]) -> None:
        if document := self._session.document:
            document.change(title, change(document.labels))

    def undo(self) -> None:
        if document := self._session.document:
            self._session.activate(document.undo())

    def redo(self) -> None:
        if document := self._session.document:
            self._session.activate(document.redo())

    def step(self, by: int) -> None:
        names = self._labels.template.names
        self._session.activate(names[(names.index(self._session.active) + by) % len(names)])

    def next_unchecked(self) -> None:
        template = self._labels.template
        start = template.names.index(self._session.active) + 1
        order = [
            *(template.starters if self.needs_start else ()),
            *template.names[start:],
            *template.names,
        ]
        self._session.activate(
            next((n for n in order if not self._labels[n].status.is_checked), None)
        )

    def most_doubtful(self) -> None:
        proposed = (each for each in self._labels.landmarks if each.status is Status.PROPOSED)
        if worst := max(proposed, key=lambda each: each.expected_error or 0, default=None):
            self._session.activate(worst.name)

    @property
    def _labels(self) -> Labels:
        assert self._session.labels is not None
        return self._session.labels

    def _edit(
        self, verb: str, change: Callable[[Landmark], Landmark], name: str | None = None
    ) -> None:
        if document := self._session.document:
            name = name or self._session.active
            document.edit(f"{verb} {name}", [change(document.labels[name])], name)

    def _go_on_if_checked(self) -> None:
        if self._session.landmark and self._session.landmark.status.is_checked:
            self.next_unchecked()

    def _on_surface(self, point: Array) -> Array:
        assert self._session.loaded is not None
        surface, reach = self._session.loaded.mesh.surface, 0.15 * self._viewport.subject_size
        closest = closest_points(
            surface.points, surface.triangles, (point - surface.origin)[None], reach
        )[0][0]
        return closest + surface.origin if np.isfinite(closest).all() else point

    def _find_misfits(self) -> None:
        labels = self._session.labels
        shown = labels and not self._session.is_blind
        self.misfits = (
            find_misfits({each.name: each.position for each in labels.landmarks})
            if labels and shown
            else {}
        )

    def _ask_for_starters(self) -> None:
        if self.needs_start and not self._labels.checked_count:
            self.next_unchecked()
