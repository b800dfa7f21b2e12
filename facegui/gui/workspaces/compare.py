"""Two faces aligned: their distance, a morph, ICP's steps; and a folder's matches and clusters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSpinBox

from facegui.core.arrays import Array
from facegui.core.layers import Heatmap
from facegui.core.progress import Progress, portion
from facegui.geometry.procrustes import Similarity
from facegui.gui.bench import Bench, Workspace
from facegui.gui.dialogs.choosing import choose_folder, choose_scan
from facegui.gui.loading import reporting_compilation
from facegui.gui.viewport.camera import Camera
from facegui.gui.viewport.colouring import Colouring, Style
from facegui.gui.viewport.mesh import DisplayMesh
from facegui.gui.widgets import button, choice, column, configured, row, slider, text, tip
from facegui.gui.worker import Lane
from facegui.recognition.average_face import AverageFace, load_average
from facegui.recognition.comparison import Comparison, Morph, compare, morph
from facegui.recognition.faces import LocatedFace, locate_face
from facegui.recognition.folders import open_face
from facegui.recognition.gallery import open_gallery
from facegui.recognition.groups import average_folder

DISTANCE, SIDE_BY_SIDE, OVERLAID, MORPH, ICP = VIEWS = (
    "Distance", "Side by side", "Overlaid", "Morph", "ICP, step by step",
)  # fmt: skip
_TINT = (90, 160, 255)
_MATCHES, _MORPH_STEPS = 12, 40
_Other = Callable[[LocatedFace], LocatedFace]  # from the open scan's face
_Entry = tuple[str, str, Array, _Other]  # title, tool tip, picture, and what it stands for


@dataclass(frozen=True, eq=False)
class _Pair:
    title: str
    comparison: Comparison
    morph: Morph
    first: DisplayMesh
    second: DisplayMesh
    distances: Colouring


class Compare(Workspace):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._lane, self._morphing = Lane(self.session.worker), Lane(self.session.worker)
        self._listing = Lane(self.session.background, rank=-1)
        self.pair: _Pair | None = None
        self._other: tuple[str, _Other] = ("its mirror image", LocatedFace.mirrored)
        self._entries: list[_Entry] = []
        self.view, self.slider = choice(VIEWS, self._show), slider(0, 0, 0, self._slide)
        self.summary, self.list_note = text(), text(dim=True)
        self.clusters = QSpinBox(minimum=2, maximum=20, value=3, suffix=" clusters")
        self.faces = configured(
            QListWidget(),
            viewMode=QListWidget.ViewMode.IconMode,
            iconSize=QSize(84, 104),
            gridSize=QSize(122, 150),
            wordWrap=True,
        )
        self.faces.setMovement(QListWidget.Movement.Static)
        self.faces.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.faces.currentRowChanged.connect(self._choose_entry)
        self.setLayout(
            column(
                text("Compare the open scan with", bold=True),
                row(
                    button(
                        "Its mirror image",
                        lambda: self.against("its mirror image", LocatedFace.mirrored),
                    ),
                    button(
                        "The average",
                        lambda: self.against("the average face", partial(_average_face, None)),
                    ),
                    button("A scan…", lambda: choose_scan(self, self.against_scan)),
                ),
                self.view,
                self.slider,
                self.summary,
                text("In a folder", bold=True),
                row(
                    button(
                        "Best matches…", lambda: choose_folder(self, "Gallery", self.find_matches)
                    ),
                    self.clusters,
                    button(
                        "Find clusters…",
                        lambda: choose_folder(self, "Scans to cluster", self.find_clusters),
                    ),
                ),
                self.faces,
                self.list_note,
            )
        )
        self.while_on(self.session.scan_opened, self.enter)

    def enter(self) -> None:
        self.against(*self._other)

    def leave(self) -> None:
        self._lane.cancel()
        self._morphing.cancel()
        self.pair = None

    def against_scan(self, path: Path) -> None:
        self.against(path.name, partial(_scan_face, path))

    def against(self, title: str, other: _Other) -> None:
        self._other, self.pair = (title, other), None
        if not (own_face := self._own_face()):
            self.summary.setText("Open a scan first.")
            return

        def work(progress: Progress) -> _Pair:
            with reporting_compilation(progress):
                first = own_face()
                second = other(first)
                result = compare(first, second, portion(progress, 0, 0.7))
                between = morph(first, second, portion(progress, 0.7, 1))
            layer = Heatmap(
                "Signed distance", lambda: result.first.distances, "diverging", unit=result.unit
            )
            face = _on_the_face(result)
            widest = max(float(np.percentile(abs(face), 95)), 0.5) if len(face) else 1.0
            meshes = DisplayMesh.of(result.first.scan), DisplayMesh.of(result.second.scan)
            distances = Colouring.of(layer, Style(limits=(-widest, widest)))
            return _Pair(title, result, between, *meshes, distances)

        self._lane.submit("Comparing", work, self._take)

    def find_matches(self, folder: Path) -> None:
        if not (own_face := self._own_face()):
            return

        def work(progress: Progress) -> tuple[list[_Entry], str]:
            gallery = open_gallery(folder, progress)
            ranking = gallery.match(own_face(), count=_MATCHES)
            unit = " mm" * ranking.in_mm
            entries: list[_Entry] = [
                (
                    f"{m.rank}. {Path(m.scan).name}\n{m.distance:.2f}{unit}",
                    m.scan,
                    m.picture,
                    partial(_scan_face, m.path),
                )
                for m in ranking.matches
            ]
            return entries, "\n".join(
                [
                    ranking.note or "For research, not for access control.",
                    *map(str, gallery.failures[:3]),
                ]
            )

        self._listing.submit("Registering the gallery", work, self._list)

    def find_clusters(self, folder: Path) -> None:
        count = self.clusters.value()

        def work(progress: Progress) -> tuple[list[_Entry], str]:
            found = average_folder(folder, progress, clusters=count)
            entries: list[_Entry] = [
                (
                    f"{g.name}\n{len(g.members)} scans",
                    "\n".join(list(g.members)[:40]),
                    g.average.picture(),
                    partial(_average_face, g.average),
                )
                for g in found.groups
            ]
            return entries, "\n".join(
                [
                    "Each cluster's average face. Its tool tip lists the scans.",
                    *map(str, found.failures[:3]),
                ]
            )

        self._listing.submit("Clustering", work, self._list)

    def _own_face(self) -> Callable[[], LocatedFace] | None:
        loaded, labels, study = self.session.loaded, self.session.labels, self.session.study
        return (
            (lambda: locate_face(loaded.scan, labels, study.settings.mm_per_unit))
            if loaded and study
            else None
        )

    def _list(self, result: tuple[list[_Entry], str]) -> None:
        self.faces.clear()
        self._entries = result[0]
        self.list_note.setText(result[1])
        for title, about, picture, _ in self._entries:
            image = QImage(
                picture.tobytes(), picture.shape[1], picture.shape[0], QImage.Format.Format_RGBA8888
            )
            item = QListWidgetItem(
                QIcon(QPixmap.fromImage(image.scaledToHeight(208))), title, self.faces
            )
            item.setToolTip(tip(about))

    def _choose_entry(self, index: int) -> None:
        if index >= 0:
            self.against(self._entries[index][0].splitlines()[0], self._entries[index][3])

    def _take(self, pair: _Pair) -> None:
        self.pair, face = pair, _on_the_face(pair.comparison)
        size = float(np.linalg.norm(np.subtract(*pair.comparison.first.landmarks[[0, 3]]))) / 93
        self.bench.stage.main.set_home(Camera.facing(Similarity(np.eye(3), 1 / size, np.zeros(3))))
        apart = (
            f"{abs(face).mean():.2f} {pair.comparison.unit} apart on average"
            if len(face)
            else "no surface in common"
        )
        self.summary.setText(
            f"Against {pair.title}: {apart} over the face. "
            f"Red stands out past the other, and blue lies behind it. {pair.comparison.note}"
        )
        self._show()

    def _show(self) -> None:
        stage, view, pair = self.bench.stage, self.view.currentText(), self.pair
        if pair is None:
            return
        self._morphing.cancel()
        stage.clear()
        stage.main.is_natural = view == SIDE_BY_SIDE
        stage.main.set_mesh(pair.first, pair.distances if view == DISTANCE else None)
        if view == SIDE_BY_SIDE:
            stage.second.set_mesh(pair.second)
            stage.second.set_caption(pair.title)
            stage.split(True)
        elif view == OVERLAID:
            stage.main.set_ghost(pair.second, _TINT)
        self.slider.setEnabled(view in (MORPH, ICP))
        self.slider.setRange(0, _MORPH_STEPS if view == MORPH else len(pair.comparison.steps) - 1)
        self.slider.setValue(0)
        self._slide()

    def _slide(self) -> None:
        viewport, view, pair, value = (
            self.bench.stage.main,
            self.view.currentText(),
            self.pair,
            self.slider.value(),
        )
        if pair and view == MORPH:
            viewport.set_caption(f"{value / _MORPH_STEPS:.0%} of the way to {pair.title}")
            self._morphing.submit(
                "", lambda _: DisplayMesh.of(pair.morph.at(value / _MORPH_STEPS)), viewport.set_mesh
            )
        elif pair and view == ICP:
            steps = pair.comparison.steps
            viewport.set_ghost(
                pair.second, _TINT, steps[-1].transform.inverse().then(steps[value].transform)
            )
            viewport.set_caption(
                f"Step {value} of {len(steps) - 1}: "
                f"residual {steps[value].residual:.2f} {pair.comparison.unit}"
            )


def _scan_face(path: Path, own: LocatedFace) -> LocatedFace:
    return open_face(path)


def _average_face(average: AverageFace | None, own: LocatedFace) -> LocatedFace:
    return (average or load_average()).face


def _on_the_face(comparison: Comparison) -> Array:
    """The known distances among the landmarks; hair and clothes would swamp them."""
    side = comparison.first
    reach = 1.2 * np.linalg.norm(side.landmarks - side.landmarks.mean(axis=0), axis=1).max()
    near = side.distances[
        np.linalg.norm(side.scan.vertices - side.landmarks.mean(axis=0), axis=1) < reach
    ]
    return near[np.isfinite(near)]
