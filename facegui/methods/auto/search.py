"""One look for a face, at one scale and on one side of the surface, and the layers it shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import (
    Candidates,
    Heatmap,
    LandmarkSet,
    Layer,
    Probe,
    Ranked,
    Reading,
    Steps,
)
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import Similarity
from facegui.geometry.spin_images import as_image
from facegui.geometry.surface import Surface
from facegui.methods.auto.model import AutoModel, Face
from facegui.methods.auto.pose import Pose, find_poses
from facegui.methods.auto.saliency import CELL_MM, Peaks, Sampled

_PAST_THE_MIDLINE_MM = 4.0


@dataclass(frozen=True, eq=False)
class Search:
    sampled: Sampled
    probabilities: Array
    peaks: Peaks
    poses: list[Pose]

    @property
    def score(self) -> float:
        return self.poses[0].score if self.poses else 0.0

    @property
    def frame(self) -> Similarity:
        """From the surface to the mean face."""
        to_cells = Similarity(np.eye(3), self.sampled.scale, np.zeros(3))
        return to_cells.then(self.poses[0].placement.inverse())


def poses_of(face: Face, peaks: Peaks, tolerance: float) -> list[Pose]:
    per_anchor = Peaks(
        *(each[face.classes] for each in (peaks.points, peaks.normals, peaks.scores))
    )
    mean, normals = face.mean[face.anchors], face.normals[face.anchors]
    return find_poses(mean, normals, face.triangles, per_anchor, tolerance)


@dataclass(frozen=True, eq=False)
class SearchLayers:
    """Until the pose is known, a landmark and its mirror image have the same layers."""

    model: AutoModel
    surface: Surface
    sampled: Sampled
    frame: Similarity | None = None

    def on_vertices(self, *values: Array) -> Array:
        """A row for each of `values`, which are per cell."""
        cells, vertices = self.sampled.cells, self.surface.points * self.sampled.scale
        columns = np.column_stack(values)
        return local_means(cells.points, columns, cells.areas, vertices, 1.4 * CELL_MM).T

    def relief(self) -> Layer:
        return Heatmap("Relief", lambda: self.on_vertices(self.sampled.relief)[0], limits=(0, 0.3))

    def saliency(self, probabilities: Array) -> list[Layer]:
        @cache
        def of_all() -> Array:
            """At once, since finding each vertex's cells is most of the work."""
            points, kinds = self.sampled.cells.points, enumerate(self.model.classes)
            own = (probabilities[:, kind] * self._on_its_side(i, points) for i, kind in kinds)
            return self.on_vertices(*own)

        def of(anchor: int) -> Array:
            return np.ascontiguousarray(of_all()[anchor])

        combined = Heatmap(
            "Saliency", lambda: self.on_vertices(probabilities.sum(axis=1))[0], limits=(0, 1)
        )
        each = [
            Heatmap(f"Saliency: {name}", partial(of, anchor), limits=(0, 1), landmark=name)
            for anchor, name in enumerate(self.model.anchor_names)
        ]
        return [combined, *each]

    def probe(self) -> Layer:
        def read(point: Array) -> Reading:
            place = (point - self.surface.origin) * self.sampled.scale
            cell = np.linalg.norm(self.sampled.cells.points - place, axis=1).argmin(keepdims=True)
            descriptor = self.sampled.descriptors(cell)
            scores = self.model.saliency.probabilities(descriptor)[
                0, self.model.classes + 1
            ].tolist()
            learned = map(as_image, self.model.typical[self.model.classes])
            names = self.model.anchor_names
            return Reading(
                as_image(descriptor[0]),
                dict(zip(names, scores, strict=True)),
                dict(zip(names, learned, strict=True)),
            )

        return Probe("Spin image", read)

    def candidates(self, peaks: Peaks, poses: Sequence[Pose] = ()) -> list[Layer]:
        def of(anchor: int) -> Ranked:
            points, scores = (
                each[self.model.classes[anchor]] for each in (peaks.points, peaks.scores)
            )
            shown = np.flatnonzero((scores > 0) & self._on_its_side(anchor, points))
            inliers = shown == poses[0].chosen[anchor] if poses else None
            return Ranked(self._in_scan(points[shown]), scores[shown], inliers)

        return [
            Candidates(f"Candidates: {name}", partial(of, anchor), name)
            for anchor, name in enumerate(self.model.anchor_names)
        ]

    def fit(self, poses: Sequence[Pose]) -> list[Layer]:
        def placed(name: str, pose: Pose) -> LandmarkSet:
            points = self._in_scan(pose.placement(self.model.mean))
            agreeing = frozenset(np.array(self.model.anchor_names)[pose.chosen >= 0].tolist())
            return LandmarkSet(
                name, dict(zip(self.model.template.names, points, strict=True)), agreeing
            )

        def hypotheses() -> list[LandmarkSet]:
            return [placed(f"score {pose.score:.2f}", pose) for pose in poses]

        return [placed("Coarse fit", poses[0]), Steps("Hypotheses", hypotheses)] if poses else []

    def everything(self, search: Search) -> list[Layer]:
        found = self.saliency(search.probabilities) + self.candidates(search.peaks, search.poses)
        return [self.relief(), self.probe(), *found, *self.fit(search.poses)]

    def _in_scan(self, points: Array) -> Array:
        return points / self.sampled.scale + self.surface.origin

    def _on_its_side(self, anchor: int, points: Array) -> Array:
        landmark = self.model.anchors[anchor]
        if self.frame is None or self.model.template.mirror_order[landmark] == landmark:
            return np.ones(len(points), bool)
        across = self.frame(points / self.sampled.scale)[:, 0]
        return across * np.sign(self.model.mean[landmark, 0]) > -_PAST_THE_MIDLINE_MM
