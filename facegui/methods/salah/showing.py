"""The layers of the `salah` method. Every map is both a picture and a heatmap on the scan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import (
    Candidates,
    Heatmap,
    LandmarkSet,
    Layer,
    Picture,
    Probe,
    Ranked,
    Reading,
    Steps,
)
from facegui.geometry.neighbours import separated_peaks
from facegui.learning.gollum import Verdict
from facegui.methods.salah.gabor import ORIENTATIONS
from facegui.methods.salah.maps import Saliency, offsets_within
from facegui.methods.salah.model import SalahModel
from facegui.methods.salah.patches import PATCHINGS
from facegui.methods.salah.preparation import COARSE_STEP, Prepared, downsampled

_ANGLES = [f"{180 * w / ORIENTATIONS:g}°" for w in range(ORIENTATIONS)]
_CANDIDATES = 5
_FLAT_MM = 0.5  # the thickness at which an ellipse in the plane is drawn


@dataclass(frozen=True, eq=False)
class Showing:
    model: SalahModel
    prepared: Prepared

    def map(
        self,
        name: str,
        compute: Callable[[], Array],
        step: int = 1,
        landmark: str | None = None,
        marks: Mapping[str, Array] | None = None,
    ) -> list[Layer]:
        image, view = cache(compute), self.prepared.view
        spots = {key: (at[0] / step, at[1] / step) for key, at in (marks or {}).items()}
        return [
            Picture(f"{name} (image)", image, spots),
            Heatmap(name, lambda: view.on_vertices(image(), step), landmark=landmark),
        ]

    def preparation(self) -> list[Layer]:
        prepared = self.prepared

        def coarse() -> Array:
            return np.where(prepared.coarse_mask, downsampled(prepared.depth), np.nan)

        return [
            *self.map("Mask", lambda: prepared.mask.astype(float)),
            *self.map("Prepared depth", lambda: self._masked(prepared.depth)),
            *self.map("Coarse depth", coarse, COARSE_STEP),
        ]

    def colour(self, feature: str) -> list[Layer]:
        prepared = self.prepared
        layers = self.map("Intensity", lambda: self._masked(prepared.intensity))
        layers += self.map("Albedo", lambda: self._masked(prepared.albedo))
        channels = cache(partial(prepared.channels, "albedo" if feature == "albedo" else "gabor"))

        def magnitude(orientation: int) -> Array:
            return self._masked(channels()[orientation])

        for orientation, angle in enumerate(_ANGLES):
            layers += self.map(f"Gabor {angle}", partial(magnitude, orientation))
        return layers

    def saliency(self, found: Saliency) -> list[Layer]:
        def image(scores: Array) -> Array:
            # Log-likelihoods fall so far that the peaks would be lost among them.
            return found.as_image(scores.clip(np.median(scores)))

        def ranked(scores: Array) -> Ranked:
            points = self.prepared.lifted(self.prepared.coarse_pixels + 0.0)
            best = separated_peaks(points, scores - scores.min(), _CANDIDATES, 2.0 * COARSE_STEP)
            return Ranked(self.prepared.view.in_scan(points[best]), scores[best])

        def strongest() -> Array:
            return image((found.master - found.master.max(axis=1, keepdims=True)).max(axis=0))

        peaks = dict(zip(self.model.names, found.peaks, strict=True))
        layers = self.map("Saliency", strongest, COARSE_STEP, marks=peaks)
        channels = ["depth"] * found.feature.startswith("depth") + _ANGLES
        for name, master, maps in zip(peaks, found.master, found.conspicuity, strict=True):
            show = partial(self.map, step=COARSE_STEP, landmark=name, marks={name: peaks[name]})
            layers += show(f"Saliency: {name}", partial(image, master))
            layers.append(Candidates(f"Candidates: {name}", partial(ranked, master), name))
            for channel, scores in zip(channels, maps if len(maps) > 1 else (), strict=False):
                layers += show(f"Conspicuity {channel}: {name}", partial(image, scores))
        return [*layers, self._probe(), self.points("Most salient", found.peaks)]

    def points(
        self, name: str, shape: Array, before: Array | None = None, verdict: Verdict | None = None
    ) -> LandmarkSet:
        in_scan, names = self.prepared.view.in_scan, self.model.names
        moved = [] if before is None else np.flatnonzero((shape != before).any(axis=1)).tolist()
        return LandmarkSet(
            name,
            dict(zip(names, in_scan(shape), strict=True)),
            frozenset(names[i] for i in (verdict.support if verdict else ())),
            {names[i]: in_scan(before[i]) for i in moved if before is not None},
            self._ellipsoids(verdict) if verdict else {},
        )

    def support_sets(self, shape: Array, verdicts: Sequence[Verdict]) -> Layer:
        def step(verdict: Verdict) -> LandmarkSet:
            support = ", ".join(self.model.names[i] for i in verdict.support)
            outcome = "does not fit itself" if verdict.votes < 0 else f"{verdict.votes} more agree"
            return self.points(f"{support}: {outcome}", shape, verdict=verdict)

        return Steps("Support sets", lambda: [step(verdict) for verdict in verdicts])

    def fine(self, pixels: Array, maps: Array, shape: Array) -> list[Layer]:
        def image(landmark: int) -> Array:
            whole = np.full(self.prepared.depth.shape, np.nan)
            at = (pixels[landmark] + offsets_within(maps.shape[1] // 2)).astype(int)
            inside = ((at >= 0) & (at < whole.shape[::-1])).all(axis=1)
            whole[at[inside, 1], at[inside, 0]] = maps[landmark].ravel()[inside]
            return whole

        return [
            layer
            for i, name in enumerate(self.model.names)
            for layer in self.map(f"Fine: {name}", partial(image, i), 1, name, {name: shape[i]})
        ]

    def _masked(self, image: Array) -> Array:
        return np.where(self.prepared.mask, image, np.nan)

    def _ellipsoids(self, verdict: Verdict) -> dict[str, tuple[Array, Array]]:
        centres, axes, view = verdict.expected, verdict.half_axes, self.prepared.view
        if centres.shape[1] == 2:
            centres, axes = self.prepared.lifted(centres), np.pad(axes, ((0, 0), (0, 1), (0, 1)))
            axes[:, 2, 2] = _FLAT_MM
        regions = zip(
            view.in_scan(centres), axes @ view.frame.rotation / view.frame.scale, strict=True
        )
        return dict(zip(self.model.names, regions, strict=True))

    def _probe(self) -> Layer:
        patching, names = PATCHINGS["depth"], self.model.names
        *mixtures, background = (row[0] for row in self.model.mixtures["depth"])

        def read(point: Array) -> Reading:
            pixel = self.prepared.view.pixels(point[None])
            patch = patching.cut(patching.images(self.prepared), pixel)[0]
            odds = [
                each.score_samples(patch) - background.score_samples(patch) for each in mixtures
            ]
            usual = [(each.weights @ each.means).reshape(patching.side, -1) for each in mixtures]
            return Reading(
                patch.reshape(patching.side, -1),
                dict(zip(names, np.concatenate(odds).tolist(), strict=True)),
                dict(zip(names, usual, strict=True)),
            )

        return Probe("Depth patch", read)
