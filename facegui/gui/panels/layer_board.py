"""Shows any layers in a viewport. It knows their types, and nothing of where they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QListWidget, QListWidgetItem, QWidget

from facegui.core.arrays import Array
from facegui.core.layers import (
    Candidates,
    Curves,
    Heatmap,
    LandmarkSet,
    Layer,
    LazyLayer,
    Modes,
    Picture,
    Probe,
    Steps,
)
from facegui.gui.panels import layer_details as details
from facegui.gui.panels.plot import Plot
from facegui.gui.theme import TICK_BOXES
from facegui.gui.viewport import marks
from facegui.gui.viewport.colouring import COLOUR_MAPS, Colouring, Style
from facegui.gui.viewport.marks import Drawing, Mark
from facegui.gui.viewport.mesh import DisplayMesh
from facegui.gui.viewport.picking import Hit
from facegui.gui.viewport.viewport import Viewport
from facegui.gui.widgets import boxed, choice, column, configured, refill, row, slider, text
from facegui.gui.worker import Lane, Worker

ALL = "All landmarks"
_SET_COLOURS = (marks.BLUE, marks.VIOLET, "#6fe3e1", "#d6e85a")
_MOST_MODES = 5


class LayerBoard(QWidget):
    def __init__(self, viewport: Viewport, worker: Worker) -> None:
        super().__init__()
        self._viewport, self._lane, self._probing = viewport, Lane(worker, 1), Lane(worker, 1)
        self.mesh: DisplayMesh | None = None
        self.probe: Probe | None = None
        self.beneath: list[Drawing] = []  # drawn whatever the layers
        self._layers: Sequence[Layer] = ()
        self._groups: dict[str, list[Layer]] = {}
        self._ticked: set[str] = set()
        self._styles: dict[str, Style] = {}
        self._clicked: list[Drawing] = []
        self.landmark, self.list = (
            choice([ALL], self._list_layers),
            configured(QListWidget(), styleSheet=f"QListWidget{TICK_BOXES}"),
        )
        self.list.itemChanged.connect(self._tick)
        self.list.currentRowChanged.connect(lambda _: self._select())
        self.opacity = slider(10, 100, 100, self._restyle)
        self.colour_map = choice(["usual", *COLOUR_MAPS], self._restyle)
        self.limits = [
            configured(
                QDoubleSpinBox(), minimum=-1e9, maximum=1e9, decimals=4, keyboardTracking=False
            )
            for _ in "lh"
        ]
        for box in self.limits:
            box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
            box.setMinimumWidth(70)
            box.valueChanged.connect(
                lambda _: self._restyle(limits=(self.limits[0].value(), self.limits[1].value()))
            )
        self.step = slider(0, 0, 0, self.redraw)
        self.modes = [slider(-30, 30, 0, self.redraw) for _ in range(_MOST_MODES)]
        self._rows = {
            Heatmap: boxed(row(self.colour_map, "from", self.limits[0], "to", self.limits[1])),
            Steps: boxed(row("Step", self.step)),
            Modes: boxed(row("Modes", *self.modes)),
        }
        self.readout, self.plot = text(dim=True), Plot(170)
        layout = column(
            row(self.landmark, "Opacity", self.opacity),
            self.list,
            *self._rows.values(),
            self.readout,
            self.plot,
        )
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretchFactor(self.plot, 1)
        layout.addStretch()
        self.setLayout(layout)
        viewport.gestures.hovered.connect(self._hover)
        viewport.gestures.clicked.connect(self.read_at)

    @property
    def chosen_landmark(self) -> str | None:
        return self.landmark.currentText() if self.landmark.currentIndex() > 0 else None

    def show_layers(self, layers: Sequence[Layer], landmarks: Sequence[str]) -> None:
        self._layers, self._clicked = layers, []
        refill(self.landmark, [ALL, *landmarks])
        self._list_layers()

    def stop(self) -> None:
        self._lane.cancel()
        self._probing.cancel()
        self.mesh = None

    def read_at(self, point: Array) -> None:
        if self.mesh and (probe := self.probe):
            self._clicked = [Mark(point, "cross", marks.WHITE, probe.name)]
            self.redraw()
            self.plot.show()
            self._probing.submit(
                "Reading the point",
                lambda _: probe.read(point),
                lambda read: details.plot_reading(self.plot.fresh(), read, self.chosen_landmark),
            )

    def redraw(self) -> None:
        if self.mesh:
            self._viewport.draw([*self._drawings(), *self.beneath, *self._clicked])

    @property
    def _current(self) -> str:
        return item.text() if (item := self.list.currentItem()) else ""

    def _list_layers(self) -> None:
        """Layers that differ only in their landmark share an entry."""
        chosen, current, self._groups = self.chosen_landmark, self._current, {}
        for layer in self._layers:
            own = getattr(layer, "landmark", None)
            if not isinstance(layer, Probe) and (
                not own or own == chosen or (not chosen and isinstance(layer, Candidates))
            ):
                name = (
                    f"{layer.name.removesuffix(own).rstrip(': ')} by landmark"
                    if own
                    else layer.name
                )
                self._groups.setdefault(name, []).append(layer)
        names = list(self._groups)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(names)
            self.list.setFixedHeight(
                min(max(len(names), 1), 5) * (self.fontMetrics().height() + 3) + 6
            )
            own_first = [name for name in names if chosen and name.endswith(" by landmark")]
            wanted = (
                current
                if current in names and (current in own_first or not own_first)
                else next(iter(own_first or names), "")
            )
            self.list.setCurrentRow(names.index(wanted) if names else -1)
        self._select()

    def _select(self) -> None:
        if self._current:
            self._show_only_one_heatmap(self._current)
            self._ticked.add(self._current)
        self._refresh()

    def _tick(self, item: QListWidgetItem) -> None:
        self._ticked.discard(item.text())
        if item.checkState() == Qt.CheckState.Checked:
            self._show_only_one_heatmap(item.text())
            self._ticked.add(item.text())
        self._refresh()

    def _show_only_one_heatmap(self, name: str) -> None:
        if isinstance(self._groups[name][0], Heatmap):
            self._ticked -= {
                other for other, group in self._groups.items() if isinstance(group[0], Heatmap)
            }

    def _restyle(self, **changes: tuple[float, float]) -> None:
        colour_map = self.colour_map.currentText() if self.colour_map.currentIndex() else None
        style = self._styles.get(self._current, Style())
        self._styles[self._current] = replace(
            style, colour_map=colour_map, opacity=self.opacity.value() / 100, **changes
        )
        self._refresh()

    def _refresh(self) -> None:
        with QSignalBlocker(self.list):
            for item in map(self.list.item, range(self.list.count())):
                item.setCheckState(
                    Qt.CheckState.Checked
                    if item.text() in self._ticked
                    else Qt.CheckState.Unchecked
                )
        if (mesh := self.mesh) is None:
            return
        shown = {name: group for name, group in self._groups.items() if name in self._ticked}
        heatmaps = [
            (g[0], self._styles.get(name, Style()))
            for name, g in shown.items()
            if isinstance(g[0], Heatmap)
        ]
        lazy = [
            each
            for name, g in self._groups.items()
            if name in (*shown, self._current)
            for each in g
            if isinstance(each, LazyLayer)
        ]

        def work(_: object) -> Colouring | None:
            for layer in lazy:
                _ = layer.content
            return Colouring.of(*heatmaps[-1], mesh.colours) if heatmaps else None

        def show(colouring: Colouring | None) -> None:
            self._viewport.set_mesh(mesh, colouring)
            self._show_details(colouring)
            self.redraw()

        self._lane.submit("Computing layers", work, show)

    def _show_details(self, colouring: Colouring | None) -> None:
        layer, style = (
            self._groups.get(self._current, [None])[0],
            self._styles.get(self._current, Style()),
        )
        for kind, controls in self._rows.items():
            controls.setVisible(isinstance(layer, kind))
        with QSignalBlocker(self.opacity), QSignalBlocker(self.colour_map):
            self.opacity.setValue(round(100 * style.opacity))
            self.colour_map.setCurrentText(style.colour_map or "usual")
        self.readout.setText(
            "Click the scan to see what the method sees there." if self.probe else ""
        )
        figure = self.plot.fresh()
        if colouring and colouring.layer is layer:
            for box, limit in zip(self.limits, colouring.limits, strict=True):
                with QSignalBlocker(box):
                    box.setValue(limit)
            details.plot_histogram(figure, colouring)
        elif isinstance(layer, Picture):
            details.plot_picture(figure, layer, style.colour_map)
        elif isinstance(layer, Curves):
            details.plot_curves(figure, layer)
        elif isinstance(layer, Steps):
            self.step.setMaximum(max(len(layer.content) - 1, 0))
        self.plot.setVisible(bool(figure.axes))

    def _drawings(self) -> Iterator[Drawing]:
        for index, (name, group) in enumerate(self._groups.items()):
            opacity, colour = (
                self._styles.get(name, Style()).opacity,
                _SET_COLOURS[index % len(_SET_COLOURS)],
            )
            for layer in group if name in self._ticked else ():
                if isinstance(layer, LazyLayer) and not layer.is_computed:
                    continue
                if isinstance(layer, Candidates):
                    yield from details.draw_candidates(
                        layer.content, opacity, is_labelled=len(group) == 1
                    )
                elif points := self._points_of(layer):
                    yield from details.draw_set(points, colour, opacity)

    def _points_of(self, layer: Layer) -> LandmarkSet | None:
        if isinstance(layer, Steps) and layer.content:
            index = min(self.step.value(), len(layer.content) - 1)
            self.readout.setText(
                f"{index + 1} of {len(layer.content)}: {layer.content[index].name}"
            )
            return layer.content[index]
        if isinstance(layer, Modes):
            weights = [each.value() / 10 for each in self.modes] + [0.0] * layer.count
            return layer.shape(np.array(weights[: layer.count]))
        return layer if isinstance(layer, LandmarkSet) else None

    def _hover(self, hit: Hit | None) -> None:
        if self.mesh and hit and (colouring := self._viewport.colouring):
            self.readout.setText(f"Vertex {hit.vertex}: {colouring.reading(hit.vertex)}")
