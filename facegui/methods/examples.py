"""Labelled scans to learn from, for every trainable method."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.geometry.procrustes import Similarity, centroid_size, fit_similarity
from facegui.geometry.surface import Surface

Result = TypeVar("Result")
Loader = Callable[[], tuple[Scan, Labels]]
FEWEST_POINTS = 3


@dataclass(frozen=True, eq=False)
class Example:
    surface: Surface
    truth: Array  # (landmarks, 3) in the frame of `surface.points`; NaN where unknown
    visible: Array  # known, and on the surface
    mm_per_unit: float | None
    scan: Scan  # for its colour

    def frame_on(self, mean: Array) -> Similarity:
        known = np.isfinite(self.truth[:, 0])
        return fit_similarity(self.truth[known], mean[known])


@dataclass(frozen=True)
class Examples:
    """Scans are loaded one at a time in each worker, so that any number of them fits in memory."""

    loaders: Sequence[Loader]
    template: Template
    use_occluded: bool = False
    upright: Array | None = None  # the landmarks on an upright adult; else the detector finds out
    jobs: int = -1

    def __len__(self) -> int:
        return len(self.loaders)

    def map(
        self, work: Callable[[Example, int], Result], indices: Sequence[int], progress: Progress
    ) -> Iterator[Result]:
        tasks = (
            delayed(_work_on)(work, self.loaders[i], i, self.template, self.use_occluded)
            for i in indices
        )
        results = Parallel(self.jobs if len(indices) > 16 else 1, return_as="generator")(tasks)
        for done, result in enumerate(results):
            progress("Reading scans", done / len(indices))
            yield result


def shape_of(labels: Labels, template: Template, *, use_occluded: bool = False) -> Array:
    """(landmarks, 3) checked points in the template's order; NaN for the rest."""
    known = labels.ground_truth(include_occluded=use_occluded)
    return np.array([known.get(name, [np.nan] * 3) for name in template.names], float)


def fixes_a_pose(shape: Array) -> bool:
    known = shape[np.isfinite(shape[:, 0])]
    return len(known) >= FEWEST_POINTS and centroid_size(known) > 0


def _work_on(
    work: Callable[[Example, int], Result],
    load: Loader,
    index: int,
    template: Template,
    use_occluded: bool,
) -> Result:
    scan, labels = load()
    try:
        surface = Surface.of(scan)
    except FaceguiError as error:
        raise FaceguiError(f"{scan.path}: {error}") from error
    truth = shape_of(labels, template, use_occluded=use_occluded) - surface.origin
    visible = np.isfinite(shape_of(labels, template)[:, 0])
    return work(Example(surface, truth, visible, labels.unit.mm_per_unit, scan), index)
