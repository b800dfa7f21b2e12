"""A guided walk through the detector, on a copy of the scan. It never touches the labels."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, QVariantAnimation
from PySide6.QtWidgets import QListWidget

from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.formats.scans import read_scan
from facegui.geometry.procrustes import turn
from facegui.gui.bench import Bench, Workspace
from facegui.gui.dialogs.choosing import choose_scan
from facegui.gui.viewport.camera import Camera
from facegui.gui.widgets import button, column, row, text, tick_box
from facegui.gui.worker import Lane
from facegui.gui.workspaces.tour_script import Script, write_script
from facegui.simulation.rough_treatment import TREATMENTS
from facegui.study.samples import sample_scans

_STOP_MS, _GLIDE_MS = 7000, 1800
_LANDMARKS_STOP = 5


class Tour(Workspace):
    width_hint = 260

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._viewport, self._lane = bench.stage.main, Lane(self.session.worker)
        self.script: Script | None = None
        self.points: dict[str, Array] = {}
        self.index, self.is_paused = 0, False
        self._original: Scan | None = None
        self._clock = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_STOP_MS)
        self._clock.valueChanged.connect(self._draw)
        self._clock.finished.connect(self._go_on)
        self.stops, self.loop = QListWidget(), tick_box("Start again at the end")
        self.stops.currentRowChanged.connect(self.go)
        self.pause_button = button("Pause", self.toggle_pause)
        self.setLayout(
            column(
                self.stops,
                row(
                    button("Back", partial(self.step, -1)),
                    self.pause_button,
                    button("Next", partial(self.step, 1)),
                ),
                self.loop,
                text("Treat a copy roughly", bold=True),
                *(button(name, partial(self.treat, name)) for name in TREATMENTS),
                button("Undo the damage", partial(self.treat, None)),
                text("F11 fills the screen.", dim=True),
                button("Use your own scan…", lambda: choose_scan(self, self.session.open_path)),
            )
        )
        self._viewport.gestures.dragged.connect(self._drag)
        self.while_on(self._viewport.gestures.camera_moved, partial(self._set_paused, True))
        self.while_on(self.session.scan_opened, self.enter)

    def enter(self) -> None:
        scan = self.session.loaded.scan if self.session.loaded else None
        self._lane.submit(
            "Preparing the tour",
            lambda progress: write_script(scan or read_scan(sample_scans()[0]), progress),
            self._begin,
        )

    def leave(self) -> None:
        self._lane.cancel()
        self._clock.stop()
        self.script = None

    def go(self, index: int) -> None:
        if self.script:
            self._clock.stop()
            self._viewport.glide(self._arrive(index), _GLIDE_MS)
            self._clock.start()

    def step(self, by: int) -> None:
        if self.script:
            self.go((self.index + by) % len(self.script.stops))

    def toggle_pause(self) -> None:
        self._set_paused(not self.is_paused)
        if self._clock.state() == QVariantAnimation.State.Stopped:
            self._go_on()

    def treat(self, name: str | None) -> None:
        """The camera stays put, so that the audience sees what was done."""
        if not (self.script and self._original and (frame := self.script.detection.frame)):
            return
        scan, original = self.script.scan, self._original

        def show(script: Script) -> None:
            self._clock.stop()
            self._set_paused(True)
            self._take(script, go=name is None)
            self._arrive(_LANDMARKS_STOP)
            self._draw(1.0)

        self._lane.submit(
            "Detecting again",
            lambda progress: write_script(
                TREATMENTS[name](scan, frame) if name else original, progress
            ),
            show,
        )

    def pose(self, share: float) -> None:
        """The tour as it stands `share` of the way through, for recording."""
        assert self.script is not None
        self._clock.stop()
        self._viewport.stop_gliding()
        index, part = divmod(min(share, 0.9999) * len(self.script.stops), 1)
        start, glide = self._view_at(max(int(index) - 1, 0)), min(2.5 * part, 1.0)
        goal = (
            self._arrive(int(index))
            if int(index) != self.index or not part
            else self._view_at(self.index)
        )
        self._viewport.look(start.towards(goal, glide * glide * (3 - 2 * glide)))
        self._draw(part)

    def _begin(self, script: Script) -> None:
        self._original = script.scan
        with QSignalBlocker(self.stops):
            self.stops.clear()
            self.stops.addItems([stop.title for stop in script.stops])
        self._set_paused(False)
        self._take(script, go=True)
        self.go(0)

    def _take(self, script: Script, *, go: bool) -> None:
        assert script.detection.frame is not None
        self.script, self.points = script, script.detection.positions
        self._viewport.stop_gliding()
        self._viewport.set_home(Camera.facing(script.detection.frame), go=go)

    def _arrive(self, index: int) -> Camera:
        assert self.script is not None
        self.index, stop = index, self.script.stops[index]
        with QSignalBlocker(self.stops):
            self.stops.setCurrentRow(index)
        self._viewport.is_natural = stop.is_natural
        self._viewport.set_mesh(self.script.mesh, stop.colouring)
        self._viewport.set_caption(stop.caption)
        return self._view_at(index)

    def _view_at(self, index: int) -> Camera:
        assert self.script is not None
        home = self._viewport.home
        return replace(home, axes=turn(self.script.stops[index].yaw) @ home.axes)

    def _draw(self, share: float) -> None:
        if self.script:
            self._viewport.draw(self.script.stops[self.index].draw(share, self.points))

    def _go_on(self) -> None:
        if (
            self.script
            and not self.is_paused
            and (self.loop.isChecked() or self.index + 1 < len(self.script.stops))
        ):
            self.step(1)

    def _set_paused(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        self.pause_button.setText("Play" if is_paused else "Pause")

    def _drag(self, name: str, point: Array) -> None:
        if self.is_on:
            self._set_paused(True)
            self.points[name] = point
            self._draw(1.0)
