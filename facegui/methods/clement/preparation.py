"""A scan made like the thesis's data (section 3.2): a coarse range image, cropped at the nose."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.curvature import curvature
from facegui.geometry.max_normals import max_normals
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import Similarity
from facegui.geometry.range_image import Grid, mesh_of, rasterise
from facegui.geometry.sampling import Cells, resample
from facegui.geometry.square_spin_images import square_spin_images
from facegui.geometry.surface import Surface, compact
from facegui.methods.pipeline import NoFaceError

CELL_MM, CROP_MM = 3.0, 100.0
_BLOCK = 4
_STEEPEST = 6.0  # joins the sides of a nose to the cheeks, but not a chin to the neck
_BEFORE_THE_NOSE_MM = 20.0
_ADULT_SIZES = (0.88, 1.14)
_SUPPORT_PITCH_MM = 2.0
_FEWEST_TRIANGLES = 20


class Spin(NamedTuple):
    width: int
    bin_mm: float
    support_degrees: int


@dataclass(frozen=True, eq=False)
class Camera:
    """Where the face is. The thesis's scans all faced their scanner, and came with a nose tip."""

    view: Similarity  # from the surface to mm, facing +z
    nose: Array  # in the view

    @classmethod
    def facing(cls, frame: Similarity, nose: Array, mm_per_unit: float | None) -> "Camera":
        """Adults keep their size, which the shape model describes; others get an adult's.

        The view is not centred on the face, or its grid would favour the midline's landmarks.
        """
        is_adult = mm_per_unit and _ADULT_SIZES[0] < mm_per_unit / frame.scale < _ADULT_SIZES[1]
        scale = mm_per_unit if mm_per_unit and is_adult else frame.scale
        view = Similarity(frame.rotation, scale, np.zeros(3))
        return cls(view, view(nose))


@dataclass(frozen=True, eq=False)
class Patch:
    """The downsampled and cropped face, in the camera's view."""

    points: Array
    triangles: Array
    cell_mm: float

    @cached_property
    def normals(self) -> Array:
        return max_normals(self.points, self.triangles)

    @cached_property
    def support(self) -> Cells:
        """The vertices alone would leave most of a spin image's bins empty."""
        return resample(self.points, self.triangles, _SUPPORT_PITCH_MM)

    def spin_images(self, spin: Spin, centres: Array, axes: Array) -> Array:
        return square_spin_images(
            self.support,
            centres,
            axes,
            width=spin.width,
            bin_size=spin.bin_mm,
            support_degrees=spin.support_degrees,
        )

    def curvatures(self, radius_mm: float) -> Array:
        """(vertices, 2): mean and Gaussian."""
        every = np.arange(len(self.triangles))
        surface = Surface(self.points, self.triangles, np.zeros(3), 0.0, every, every < 0)
        measured = curvature(surface, radius_mm=radius_mm)
        return np.nan_to_num(np.column_stack([measured.mean, measured.gaussian]))

    def interpolated(self, values: Array, places: Array) -> Array:
        """(vertices, k) `values` at other places; NaN away from the patch."""
        return local_means(self.points, values, np.ones(len(values)), places, 1.5 * self.cell_mm)


def prepare(
    surface: Surface, camera: Camera, cell_mm: float = CELL_MM, crop_mm: float = CROP_MM
) -> Patch:
    """Each block of 4 x 4 pixels becomes one vertex."""
    count, pitch = int(2 * crop_mm / cell_mm) + 2, cell_mm / _BLOCK
    left, bottom = np.floor((camera.nose[:2] - crop_mm) / cell_mm) * cell_mm
    inset = (cell_mm - pitch) / 2
    pixels = Grid(left - inset, bottom - inset, pitch, count * _BLOCK, count * _BLOCK)
    far, near = camera.nose[2] - crop_mm, camera.nose[2] + _BEFORE_THE_NOSE_MM
    depth = rasterise(camera.view(surface.points), surface.triangles, pixels, far, near)
    blocks = depth.reshape(count, _BLOCK, count, _BLOCK).swapaxes(1, 2).reshape(count, count, -1)
    seen = np.isfinite(blocks).sum(axis=2)
    means = np.nansum(blocks, axis=2) / np.where(2 * seen >= _BLOCK**2, seen, np.nan)
    grid = Grid(left, bottom, cell_mm, count, count)
    means[np.linalg.norm(grid.points(means) - camera.nose, axis=2) > crop_mm] = np.nan
    points, triangles = compact(*mesh_of(means, grid, _STEEPEST))
    if len(triangles) < _FEWEST_TRIANGLES:
        raise NoFaceError("too little of the surface is left after downsampling and cropping")
    return Patch(points, triangles, cell_mm)
