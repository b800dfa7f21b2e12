"""Why a method did what it did, for one method or two side by side."""

from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget

from facegui.core.progress import Progress
from facegui.formats.templates import write_template
from facegui.gui.bench import Bench, Workspace
from facegui.gui.dialogs.choosing import choose_file, choose_new_file
from facegui.gui.loading import Loaded, prepare
from facegui.gui.panels.layer_board import LayerBoard
from facegui.gui.panels.method_panel import MethodPanel
from facegui.gui.viewport.camera import Camera
from facegui.gui.widgets import boxed, button, column, row, text, tick_box
from facegui.methods.clement.selection import Selection, select_landmarks
from facegui.study.foreign_layers import read_layers


class Inspect(Workspace):
    width_hint = 470

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.left = MethodPanel(self.session, bench.stage.main)
        self.right: MethodPanel | None = None
        self.selection = LayerBoard(bench.stage.main, self.session.worker)
        self._chosen: Selection | None = None
        about = text(
            "Which places are easiest to detect, by Clement's measures, on the average face."
        )
        save = button("Save the choice as a template…", self._save_selection)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.left, "Method")
        self.tabs.addTab(boxed(column(about, self.selection, save), 4), "Landmark selection")
        self.tabs.currentChanged.connect(lambda _: self._start())
        self.beside = tick_box("Two side by side")
        self.beside.toggled.connect(self._split)
        load = QPushButton("Load")
        menu = QMenu(load)
        menu.addAction("Landmarks or a per-vertex array…", self._choose_layers)
        menu.addAction(
            "A trained model…",
            lambda: choose_file(self, "Model", "Models (*.npz)", self._panel.use_model),
        )
        load.setMenu(menu)
        self.setLayout(column(row(self.beside, None, load), self.tabs))
        self.session.scan_opened.connect(self._on_scan)
        self.while_on(self.session.detected, self._aim)

    def enter(self) -> None:
        self._aim()
        self._start()

    def leave(self) -> None:
        for part in (self.left, self.right, self.selection):
            if part:
                part.stop()

    def focus_on(self, method: str | None, landmark: str | None) -> None:
        self.tabs.setCurrentIndex(0)
        self.left.method.setCurrentText(method or self.left.method.currentText())
        if landmark:
            if self.left.board.landmark.findText(landmark) < 0:
                self.left.board.landmark.addItem(landmark)
            self.left.board.landmark.setCurrentText(landmark)
            self.left.tabs.setCurrentWidget(self.left.errors)

    def load_layers(self, path: Path) -> None:
        loaded, labels, panel = self.session.loaded, self.session.labels, self._panel
        if loaded and labels:
            self.session.worker.submit(
                f"Reading {path.name}",
                lambda _: read_layers(path, loaded.scan, loaded.mesh.surface, labels),
                lambda layers: panel.add_layers(layers) if loaded is self.session.loaded else None,
            )

    @property
    def _panel(self) -> MethodPanel:
        return self.right if self.right and self.tabs.currentWidget() is self.right else self.left

    @property
    def _is_selecting(self) -> bool:
        return self.tabs.currentIndex() == self.tabs.count() - 1

    def _on_scan(self) -> None:
        for panel in filter(None, (self.left, self.right)):
            panel.loaded_layers, panel.run = [], None
        if self.is_on:
            self.enter()

    def _aim(self) -> None:
        if (loaded := self.session.loaded) and not self._is_selecting:
            frame = self.session.frame
            self.bench.stage.main.set_home(
                Camera.facing(frame) if frame else loaded.mesh.overview()
            )

    def _start(self) -> None:
        if not self.is_on:
            return
        is_split = self.beside.isChecked() and not self._is_selecting
        self.bench.stage.split(is_split)
        if self._is_selecting:
            self.leave()
            self.session.worker.submit("Selecting landmarks", _select, self._show_selection)
            return
        if self.selection.mesh:
            self.selection.stop()
            self._aim()
        self.left.start()
        if self.right:
            (self.right.start if is_split else self.right.stop)()

    def _split(self, is_split: bool) -> None:
        if self.right is None:
            self.right = MethodPanel(self.session, self.bench.stage.second)
            self.tabs.insertTab(1, self.right, "Right")
        self.tabs.setTabText(0, "Left" if is_split else "Method")
        self.tabs.setTabVisible(1, is_split)
        self.tabs.setCurrentIndex(int(is_split))
        self._start()

    def _show_selection(self, result: tuple[Selection, Loaded]) -> None:
        if self.is_on and self._is_selecting:
            self._chosen, self.selection.mesh = result[0], result[1].mesh
            self.bench.stage.main.set_mesh(self.selection.mesh)
            self.bench.stage.main.set_home(self.selection.mesh.overview())
            self.bench.stage.main.set_caption("")
            self.selection.show_layers(self._chosen.layers, [])

    def _save_selection(self) -> None:
        if chosen := self._chosen:
            choose_new_file(
                self,
                "Save the template",
                "selected.json",
                lambda path: write_template(path, chosen.template),
            )

    def _choose_layers(self) -> None:
        choose_file(
            self,
            "Landmarks, or a .npy array with a row for each vertex",
            "All files (*)",
            self.load_layers,
        )


def _select(progress: Progress) -> tuple[Selection, Loaded]:
    selection = select_landmarks()
    return selection, prepare(selection.face)
