"""Registering a scan to an average face (Salah 2007, section 6.5), and resampling its depth."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.geometry.icp import IcpStep, icp
from facegui.geometry.procrustes import Similarity, fit_similarity
from facegui.geometry.range_image import rasterise
from facegui.geometry.thin_plate import ThinPlate
from facegui.recognition.average_face import AverageFace
from facegui.recognition.faces import CELL_MM, SALAHS_SEVEN, LocatedFace, rows_of, scaled

Alignment = Literal["icp", "tps"]
# `automatic` is `landmarks` on a face that was located without a person's points.
Start = Literal["landmarks", "automatic", "nose", "nose-heuristic"]

REACH_MM = 15.0
_CLUTTER_MM = 12.0  # further from the average lie hair, neck, hands and the inside of the mouth
_DEEPEST_FACE_MM = 30.0
_LOST_MM = 20.0
_LEAST_COVERED = 0.25


@dataclass(frozen=True, eq=False)
class Registration:
    face: LocatedFace
    average: AverageFace
    frame: Similarity  # from the scan to the average, and to its size
    warp: ThinPlate | None = None  # follows `frame`
    steps: tuple[IcpStep, ...] = ()  # of ICP, each from the scan to the average

    @property
    def size(self) -> float | None:
        """mm of the scan per unit of the average's frame; None at an unknown scale."""
        return self.face.mm_per_unit / self.frame.scale if self.face.mm_per_unit else None

    @property
    def pose(self) -> Similarity:
        """From the scan to the average's frame, in mm where its scale is known."""
        return self.frame.then(scaled(self.size or 1.0))

    @cached_property
    def relief(self) -> Array:
        """At the average's size, the scan's height above each of its vertices; NaN if unseen."""
        heights = np.where(abs(self._heights) < _CLUTTER_MM, self._heights, np.float32(np.nan))
        if (covered := np.isfinite(heights).mean()) < _LEAST_COVERED:
            raise MalformedError(f"it shows only {covered:.0%} of a face, too little to match")
        return heights

    @cached_property
    def relief_mm(self) -> Array | None:
        """The same for the face at its own size; None if that is unknown, or was warped away."""
        if self.size is None or self.warp:
            return None
        return self._heights_of(self._lifted(self.relief) * self.size, self.average.triangles)

    def dense(self) -> tuple[Array, Array]:
        """For each of the average's vertices a point of the unwarped scan, after `pose`.

        Also which of them are interpolated, since the scan has no surface there.
        """
        is_filled = ~(abs(self._heights) < _DEEPEST_FACE_MM)
        points = self._lifted(self.average.filled(np.where(is_filled, np.nan, self._heights)))
        return (self.warp.undo(points) if self.warp else points) * (self.size or 1.0), is_filled

    @cached_property
    def _heights(self) -> Array:
        points, triangles = self.face.front
        points = self.face.to_upright.inverse().then(self.frame)(points)
        near = self.average.vertices[:, 2].max() + _CLUTTER_MM
        return self._heights_of(self.warp(points) if self.warp else points, triangles, near)

    def _heights_of(self, points: Array, triangles: Array, near: float = np.inf) -> Array:
        average = self.average
        return (rasterise(points, triangles, average.grid, near=near) - average.depth)[average.mask]

    def _lifted(self, heights: Array) -> Array:
        points = self.average.vertices.copy()
        points[:, 2] += heights
        return points


def register(
    face: LocatedFace, average: AverageFace, method: Alignment = "icp", start: Start = "landmarks"
) -> Registration:
    return register_by_icp(face, average, start) if method == "icp" else warp_to(face, average)


def register_by_icp(
    face: LocatedFace, average: AverageFace, start: Start = "landmarks"
) -> Registration:
    """ICP moves the cropped average onto the scan, which is never deformed.

    The fit is rigid. A start from landmarks first brings the average to the face's size, since
    an adult's face has no one best place on a child's, and a scan's scale may be unknown.
    """
    placed = coarse_frame(face, average, start).inverse().then(face.to_upright)
    points, normals = average.vertices, average.normals
    moves = icp(points, normals, face.target, placed, reach=REACH_MM, spacing=CELL_MM)
    steps = [replace(at, transform=face.to_upright.then(at.transform.inverse())) for at in moves]
    frame = steps[-1].transform
    if np.median(np.linalg.norm(frame(face.landmarks) - average.landmarks, axis=1)) > _LOST_MM:
        raise MalformedError(f"ICP from the start called {start} did not end on its face")
    return Registration(face, average, frame, steps=tuple(steps))


def warp_to(
    face: LocatedFace, average: AverageFace, names: tuple[str, ...] | None = SALAHS_SEVEN
) -> Registration:
    """A thin-plate spline takes these landmarks, or all with None, to the average's."""
    rows = slice(None) if names is None else rows_of(*names)
    own, goal = face.landmarks[rows], average.landmarks[rows]
    frame = fit_similarity(own, goal)
    return Registration(face, average, frame, ThinPlate(frame(own), goal))


def correspond(face: LocatedFace, average: AverageFace) -> Registration:
    """The closest correspondence: posed by ICP, then warped by all the landmarks."""
    posed = register_by_icp(face, average)
    return replace(posed, warp=ThinPlate(posed.frame(face.landmarks), average.landmarks))


def coarse_frame(face: LocatedFace, average: AverageFace, start: Start) -> Similarity:
    """The two starts from the nose only shift the scan, so it must be upright and face +z."""
    if start in ("landmarks", "automatic"):
        seven = rows_of(*SALAHS_SEVEN)
        return fit_similarity(face.landmarks[seven], average.landmarks[seven])
    (tip,) = rows_of("prn")
    nose = face.landmarks[tip]
    if start == "nose-heuristic":
        corners = face.surface.triangles.ravel()
        nose = face.surface.points[corners[face.surface.points[corners, 2].argmax()]]
        nose = nose + face.surface.origin
    scale = face.to_upright.scale * (face.size / (average.size or 1.0) if face.size else 1.0)
    return Similarity(np.eye(3), scale, average.landmarks[tip] - scale * nose)
