"""Two faces in one upright frame: their distances, ICP's steps, and a morph between them.

The frame is the average face's: +x the subject's left, +y up, +z forward. To compare a scan with
an average, pass the average's `face`.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.progress import Progress, portion, silent
from facegui.core.scan import Scan
from facegui.geometry.icp import IcpStep, icp
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import Similarity, fit_similarity, unit_vectors
from facegui.geometry.surface_distance import signed_distances
from facegui.recognition.average_face import AverageFace, load_average
from facegui.recognition.faces import CELL_MM, LocatedFace, rows_of, scaled
from facegui.recognition.registration import REACH_MM, correspond

_FACE_RADIUS_MM = 78.0
_NORMAL_RADIUS_MM = 4.0
_OUTLIER_RESIDUALS, _FINE_TOLERANCE_MM = 2.5, 0.02
_FURTHEST_MM = 25.0


@dataclass(frozen=True, eq=False)
class Placed:
    """One side of a comparison."""

    scan: Scan  # moved into the common frame, with its own vertex order, colours and texture
    transform: Similarity  # from the scan's own frame
    landmarks: Array  # (14, 3) in the common frame
    # Per vertex, to the other's surface: positive outside it, and NaN where it has none.
    distances: Array


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Placed
    second: Placed
    steps: list[IcpStep]  # each takes the second scan from its own frame to the common one
    in_mm: bool
    note: str  # says so when lengths are not in mm

    @property
    def unit(self) -> str:
        return "mm" if self.in_mm else "relative units"


@dataclass(frozen=True, eq=False)
class Morph:
    """Two meshes with the average face's triangles, whose vertices correspond."""

    first: Array
    second: Array
    triangles: Array
    is_filled: Array  # per vertex: one of the scans has no surface there
    in_mm: bool

    def at(self, share: float) -> Scan:
        """The first face at 0, and the second at 1."""
        return Scan(self.first + share * (self.second - self.first), self.triangles)


def compare(first: LocatedFace, second: LocatedFace, progress: Progress = silent) -> Comparison:
    """The second is fitted to the first by ICP on the face alone, from their landmarks.

    The fit is rigid when both scales are known. Otherwise it may also scale the second, and the
    first is shown at an average adult's size.
    """
    progress("Aligning", 0.0)
    sizes = (first.size, second.size) if first.size and second.size else None
    to_common = first.to_upright.then(scaled(sizes[0] if sizes else 1.0))
    goal = second.to_upright(second.landmarks)
    start = fit_similarity(first.to_upright(first.landmarks), goal)
    if sizes:  # the upright frames have the landmarks' centroid at their origin
        start = replace(start, scale=sizes[0] / sizes[1])
    fit = partial(
        icp, *_smooth_face(first), second.target, reach=REACH_MM, spacing=CELL_MM, scaling=not sizes
    )
    moves = fit(start)
    # Again without what differs most, so that a swelling does not shift the rest of the face.
    outlier = _OUTLIER_RESIDUALS * moves[-1].residual + _FINE_TOLERANCE_MM
    moves += fit(moves[-1].transform, outlier=outlier, tolerance=_FINE_TOLERANCE_MM)[1:]
    from_first = first.to_upright.inverse().then(to_common)
    steps = []
    for move in moves:
        back = move.transform.inverse().then(from_first)
        steps.append(IcpStep(second.to_upright.then(back), move.residual * back.scale, move.paired))
    sides = (first, to_common), (second, steps[-1].transform)
    return Comparison(
        _placed(*sides[0], *sides[1], portion(progress, 0.1, 0.55)),
        _placed(*sides[1], *sides[0], portion(progress, 0.55, 1.0)),
        steps,
        in_mm=bool(sizes),
        note="" if sizes else _note_on_scale(first, second),
    )


def compare_with_mirror(face: LocatedFace, progress: Progress = silent) -> Comparison:
    """`first.distances` is the asymmetry: positive where a side stands out past the other."""
    return compare(face, face.mirrored(), progress)


def morph(
    first: LocatedFace,
    second: LocatedFace,
    progress: Progress = silent,
    average: AverageFace | None = None,
) -> Morph:
    """Each face keeps its own size, unless the scale of either is unknown."""
    average, in_mm = average or load_average(), bool(first.size and second.size)
    meshes = []
    for done, face in enumerate((first, second)):
        progress("Finding correspondences", done / 2)
        face = face if in_mm else replace(face, mm_per_unit=None)
        meshes.append(correspond(face, average).dense())
    (start, start_filled), (end, end_filled) = meshes
    return Morph(start, end, average.triangles, start_filled | end_filled, in_mm)


def _smooth_face(face: LocatedFace) -> tuple[Array, Array]:
    """Points around the nose in the upright frame, with normals that noise does not sway."""
    cells, nose = face.cells, face.to_upright(face.landmarks[rows_of("prn")[0]])
    points = cells.points[np.linalg.norm(cells.points - nose, axis=1) < _FACE_RADIUS_MM]
    normals = local_means(cells.points, cells.normals, cells.areas, points, _NORMAL_RADIUS_MM)
    return points.astype(float), unit_vectors(normals).astype(float)


def _placed(
    face: LocatedFace,
    transform: Similarity,
    other: LocatedFace,
    others_transform: Similarity,
    progress: Progress,
) -> Placed:
    vertices = transform(face.scan.vertices)
    distances = signed_distances(
        vertices, other.points_in(others_transform), other.surface.triangles,
        reach=_FURTHEST_MM, detail=CELL_MM, progress=progress,
    )  # fmt: skip
    scan = replace(face.scan, vertices=vertices, sha256="", declared_mm_per_unit=None)
    return Placed(scan, transform, transform(face.landmarks), _outwards(other) * distances)


def _outwards(face: LocatedFace) -> float:
    """-1 when the triangles face into the head, as a small or ragged scan's may be left."""
    cells = face.cells
    is_ahead = cells.points[:, 2] > face.to_upright(face.landmarks)[:, 2].min()
    return -1.0 if cells.areas[is_ahead] @ cells.normals[is_ahead, 2] < 0 else 1.0


def _note_on_scale(*faces: LocatedFace) -> str:
    names = [face.scan.path.name for face in faces if not face.size and face.scan.path]
    return (
        f"The scale of {' and '.join(names) or 'a face'} is unknown, so lengths are not in mm:"
        " both faces are shown at an average adult's size."
    )
