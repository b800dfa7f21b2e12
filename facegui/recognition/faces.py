"""A scan with the landmarks and the scale that registration starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.landmarks import Labels, as_point
from facegui.core.progress import Progress, silent
from facegui.core.scan import Scan
from facegui.geometry.nearest import NearestPoints
from facegui.geometry.procrustes import Similarity, centroid_size, fit_similarity
from facegui.geometry.proximity import triangles_near
from facegui.geometry.sampling import Cells, resample
from facegui.geometry.surface import Surface, compact
from facegui.methods.auto.model import load_model
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import NoFaceError, Request, Run

SALAHS_SEVEN = ("ex_r", "en_r", "en_l", "ex_l", "prn", "ch_r", "ch_l")
CELL_MM = 1.5
_FACE_CENTRE, _FACE_REACH_MM = np.array([0.0, 5.0, -25.0]), 95.0
_LEAST_LIKE_A_FACE_MM = 20.0


def rows_of(*names: str) -> list[int]:
    """Where these landmarks are in a shape, which follows the shipped detector's template."""
    return [load_model().template.names.index(name) for name in names]


def scaled(factor: float) -> Similarity:
    return Similarity(np.eye(3), factor, np.zeros(3))


@dataclass(frozen=True, eq=False)
class LocatedFace:
    """The upright frame has the face at an average adult's size, whatever its own."""

    scan: Scan
    surface: Surface
    landmarks: Array  # (14, 3) in the scan's frame; estimated where the scan does not reach
    mm_per_unit: float | None
    checked: tuple[str, ...] = ()  # the landmarks that are a person's; the rest are proposals

    @cached_property
    def to_upright(self) -> Similarity:
        return fit_similarity(self.landmarks, load_model().mean)

    @property
    def size(self) -> float | None:
        """1 for an average adult, and None at an unknown scale."""
        return self.mm_per_unit / self.to_upright.scale if self.mm_per_unit else None

    def points_in(self, frame: Similarity) -> Array:
        """The surface's points after a transform of the scan."""
        return Similarity(np.eye(3), 1.0, self.surface.origin).then(frame)(self.surface.points)

    @cached_property
    def front(self) -> tuple[Array, Array]:
        """The mesh around the face, in the upright frame."""
        points = self.points_in(self.to_upright)
        near = triangles_near(points, self.surface.triangles, _FACE_CENTRE, _FACE_REACH_MM)
        return compact(points, near)

    @cached_property
    def cells(self) -> Cells:
        return resample(*self.front, CELL_MM)

    @cached_property
    def target(self) -> NearestPoints:
        return NearestPoints(self.cells.points)

    def mirrored(self) -> "LocatedFace":
        flip, surface = np.array([-1.0, 1.0, 1.0]), self.surface
        scan = Scan(self.scan.vertices * flip, self.scan.triangles[:, ::-1].copy())
        surface = replace(
            surface,
            points=surface.points * flip,
            triangles=surface.triangles[:, ::-1].copy(),
            origin=surface.origin * flip,
        )
        landmarks = self.landmarks[load_model().template.mirror_order] * flip
        return LocatedFace(
            replace(scan, colours=self.scan.colours), surface, landmarks, self.mm_per_unit
        )


def locate_face(
    scan: Scan,
    labels: Labels | None = None,
    mm_per_unit: float | None = None,
    progress: Progress = silent,
    *,
    use_checked: bool = True,
) -> LocatedFace:
    """Checked landmarks where there are some, and the default detector's for the rest.

    `mm_per_unit` is the study's, if it has one. Raises `NoFaceError` or `MalformedError`.
    """
    model = load_model()
    names = model.template.names
    if labels and not labels.belongs_to(scan):
        if labels.checked_count and use_checked:
            raise MalformedError("it has changed since it was labelled")
        labels = None
    truth = labels.ground_truth() if labels and use_checked else {}
    checked = {name: truth[name] for name in names if name in truth}
    mm_per_unit = _stated_unit(labels, mm_per_unit)
    run = Run(AUTO, model, scan)
    if len(checked) == len(names) and mm_per_unit:
        landmarks = np.array(list(checked.values()))
    else:
        held = {name: as_point(point) for name, point in checked.items()}
        detection = run.detect(Request(model.template, held, mm_per_unit), progress)
        if detection.frame is None:
            raise NoFaceError(f"no face was found: {detection.failure}")
        landmarks = _completed(detection.positions | checked, detection.frame)
        mm_per_unit = detection.unit.mm_per_unit
    _check_arrangement(landmarks)
    return LocatedFace(scan, run.surface, landmarks, mm_per_unit, tuple(checked))


def _stated_unit(labels: Labels | None, of_study: float | None) -> float | None:
    if labels and labels.unit.source == "user":
        return labels.unit.mm_per_unit
    return of_study or (labels.unit.mm_per_unit if labels and labels.checked_count else None)


def _completed(found: Mapping[str, Array], frame: Similarity) -> Array:
    model = load_model()
    expected = dict(zip(model.template.names, frame.inverse()(model.mean), strict=True))
    return np.array([found.get(name, place) for name, place in expected.items()])


def _check_arrangement(landmarks: Array) -> None:
    mean = load_model().mean
    if centroid_size(landmarks) > 0:
        misses = fit_similarity(landmarks, mean)(landmarks) - mean
        if np.sqrt((misses**2).sum(axis=1).mean()) < _LEAST_LIKE_A_FACE_MM:
            return
    raise MalformedError("its landmarks are not arranged as a face; are left and right swapped?")
