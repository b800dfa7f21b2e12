"""The layers that the stages show, carried from the camera's view back to the scan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import (
    Candidates,
    Heatmap,
    LandmarkSet,
    Layer,
    Modes,
    Picture,
    Probe,
    Ranked,
    Reading,
    Steps,
)
from facegui.geometry.procrustes import Similarity, fit_similarity
from facegui.geometry.range_image import Grid, rasterise
from facegui.geometry.surface import Surface
from facegui.learning.shape_model import ShapeModel
from facegui.methods.clement.detectors import Pool
from facegui.methods.clement.preparation import Camera, Patch
from facegui.methods.clement.ransac import Hypothesis

_MOST_MODES = 8


@dataclass(frozen=True, eq=False)
class Views:
    names: Sequence[str]
    surface: Surface
    camera: Camera
    patch: Patch

    @cached_property
    def to_scan(self) -> Similarity:
        return self.camera.view.inverse().then(Similarity(np.eye(3), 1.0, self.surface.origin))

    def on_vertices(self, values: Array) -> Array:
        return self.patch.interpolated(values, self.camera.view(self.surface.points))

    def preparation(self) -> list[Layer]:
        points = self.patch.points

        def depth() -> Array:
            return rasterise(points, self.patch.triangles, Grid.around(points, self.patch.cell_mm))

        def from_nose() -> Array:
            away = np.linalg.norm(points - self.camera.nose, axis=1, keepdims=True)
            return self.on_vertices(away)[:, 0]

        return [
            Picture("Downsampled depth", depth),
            Picture("Max's normals", self._normal_map),
            Heatmap("Crop: distance from the nose tip", from_nose, unit="mm"),
        ]

    def responses(
        self, scores: Array, unit: str, limits: tuple[float, float] | None
    ) -> list[Layer]:
        spread = cache(lambda: self.on_vertices(scores))
        heatmap = partial(Heatmap, limits=limits, unit=unit)
        own = [
            heatmap(f"Response: {name}", partial(lambda i: spread()[:, i], i), landmark=name)
            for i, name in enumerate(self.names)
        ]
        return [heatmap("Response", lambda: spread().max(axis=1)), *own]

    def probe(self, images: Callable[[], Array], scores: Array, typical: Array) -> Layer:
        side = round(np.sqrt(typical.shape[1]))

        def read(point: Array) -> Reading:
            place = self.to_scan.inverse()(np.asarray(point))
            vertex = np.linalg.norm(self.patch.points - place, axis=1).argmin()
            return Reading(
                images()[vertex].reshape(side, side),
                dict(zip(self.names, scores[vertex].tolist(), strict=True)),
                dict(zip(self.names, typical.reshape(-1, side, side), strict=True)),
            )

        return Probe("Spin image", read)

    def candidates(self, pool: Pool, inliers: Array | None = None) -> list[Layer]:
        def of(landmark: int) -> Ranked:
            own = pool.landmarks == landmark
            chosen = None if inliers is None else inliers[own]
            return Ranked(self.to_scan(pool.points[own]), pool.scores[own], chosen)

        return [
            Candidates(f"Candidates: {name}", partial(of, landmark), name)
            for landmark, name in enumerate(self.names)
        ]

    def points(self, title: str, landmarks: Array, points: Array, stressed: Array) -> LandmarkSet:
        placed = zip((self.names[i] for i in landmarks), self.to_scan(points), strict=True)
        return LandmarkSet(title, dict(placed), frozenset(self.names[i] for i in stressed))

    def hypotheses(self, leaders: Sequence[Hypothesis], landmarks: Array, pool: Pool) -> Layer:
        def shown(each: Hypothesis) -> LandmarkSet:
            title = (
                f"iteration {each.iteration}: {each.size} landmarks agree,"
                f" {each.strangeness:.0f} from the mean shape"
            )
            agreeing = landmarks[pool.landmarks[each.consensus]]
            return self.points(title, landmarks, each.points, agreeing)

        return Steps("Hypotheses", lambda: [shown(each) for each in reversed(leaders)])

    def modes(self, model: ShapeModel, fitted: Array) -> Layer:
        """The mean shape is laid on the fit at its own size, since size is one of the modes."""
        count, everyone = min(len(model.modes), _MOST_MODES), np.arange(len(model.mean))

        def shape(weights: Array) -> LandmarkSet:
            parameters = np.pad(weights, (0, len(model.modes) - count)) * model.deviations
            turned = fit_similarity(model.mean, fitted).rotation.T
            points = (model.shapes(parameters) - model.mean.mean(axis=0)) @ turned
            return self.points("Shape model", everyone, points + fitted.mean(axis=0), everyone[:0])

        return Modes("Shape model", count, shape)

    def _normal_map(self) -> Array:
        grid = Grid.around(self.patch.points, self.patch.cell_mm)
        column, row = np.rint(grid.pixels(self.patch.points)).astype(int).T
        colours = np.zeros((grid.rows, grid.columns, 3), np.uint8)
        colours[row, column] = 127.5 * (self.patch.normals + 1)
        return colours
