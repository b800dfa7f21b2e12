"""A scan made ready to draw and to pick on. All of it is built off the window's thread."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPolyData

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.geometry.polydata import to_polydata
from facegui.geometry.procrustes import Similarity
from facegui.geometry.surface import Surface
from facegui.gui.viewport.camera import Camera
from facegui.gui.viewport.picking import Picker
from facegui.gui.viewport.texture_atlas import build_atlas, colours_at

_WORTH_THINNING = 60_000  # triangles
_ROUGH_CELLS = 11_000


@dataclass(frozen=True, eq=False)
class Level:
    """The mesh at one level of detail, scaled into the unit ball."""

    polydata: vtkPolyData
    vertices: Array | slice  # the scan's vertex behind each point


@dataclass(frozen=True, eq=False)
class DisplayMesh:
    surface: Surface
    radius: float  # of a ball about the surface's origin that holds it all
    full: Level
    rough: Level | None  # drawn while the camera moves
    colours: Array | None  # per vertex of the scan
    image: vtkImageData | None
    picker: Picker
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, scan: Scan, surface: Surface | None = None) -> "DisplayMesh":
        surface = surface or Surface.of(scan)
        radius = float(np.sqrt(np.einsum("ij,ij->i", surface.points, surface.points).max()))
        colours, image, warnings, full = scan.colours, None, scan.warnings, None
        if scan.texture is not None:
            try:
                full, colours, image = _textured(scan, surface, radius)
            except MalformedError as error:
                warnings += (f"The texture cannot be used: {error}.",)
        full = full or _level(surface, radius, slice(None), surface.triangles)
        rough = _thinned(surface, radius) if len(surface.triangles) > _WORTH_THINNING else None
        return cls(surface, radius, full, rough, colours, image, Picker(surface, radius), warnings)

    @property
    def from_unit_ball(self) -> Similarity:
        return Similarity(np.eye(3), self.radius, self.surface.origin)

    def overview(self) -> Camera:
        """A view of nearly all of it, which a stray vertex cannot spoil."""
        some = self.surface.points[
            self.surface.triangles[:: len(self.surface.triangles) // 2000 + 1, 0]
        ]
        low, high = np.percentile(some, [0.5, 99.5], axis=0)
        reach = 0.6 * float((high - low).max()) or self.radius
        return Camera(np.eye(3), self.surface.origin + (low + high) / 2, reach)


def _level(surface: Surface, radius: float, vertices: Array | slice, triangles: Array) -> Level:
    polydata = to_polydata((surface.points[vertices] / radius).astype(np.float32), triangles)
    polydata.GetPointData().SetNormals(numpy_to_vtk(surface.normals[vertices].astype(np.float32)))
    return Level(polydata, vertices)


def _textured(scan: Scan, surface: Surface, radius: float) -> tuple[Level, Array, vtkImageData]:
    """A vertex on a seam is drawn once for each of its places in the texture."""
    assert scan.texture is not None
    corner_uv, images = (
        scan.texture.corner_uv[surface.kept],
        scan.texture.triangle_image[surface.kept],
    )
    corner_uv[surface.turned] = corner_uv[surface.turned, ::-1]
    atlas, uv = build_atlas(scan.texture, corner_uv, images)
    corners, uv = surface.triangles.ravel(), uv.reshape(-1, 2)
    own = np.zeros((len(surface.points), 2), np.float32)
    own[corners] = uv
    differs = own[corners] != uv
    on_seam = np.flatnonzero(differs[:, 0] | differs[:, 1])
    renumbered = corners.copy()
    renumbered[on_seam] = len(own) + np.arange(len(on_seam))
    vertices = np.r_[np.arange(len(own)), corners[on_seam]]
    level = _level(surface, radius, vertices, renumbered.reshape(-1, 3))
    level.polydata.GetPointData().SetTCoords(numpy_to_vtk(np.concatenate([own, uv[on_seam]])))
    image = vtkImageData()
    image.SetDimensions(atlas.shape[1], atlas.shape[0], 1)
    image.GetPointData().SetScalars(numpy_to_vtk(atlas.reshape(-1, 3)))
    return level, colours_at(atlas, own), image


def _thinned(surface: Surface, radius: float) -> Level:
    """One vertex for each cube of a grid, so that it can wear the full mesh's colours."""
    cubes = np.floor(surface.points / np.sqrt(surface.area / _ROUGH_CELLS)).astype(np.int64)
    keys = (cubes[:, 0] << 42) + (cubes[:, 1] << 21) + cubes[:, 2]
    _, chosen, cube_of = np.unique(keys, return_index=True, return_inverse=True)
    a, b, c = cube_of.astype(np.int32)[surface.triangles].T
    is_whole = (a != b) & (b != c) & (c != a)
    return _level(surface, radius, chosen, np.column_stack([a[is_whole], b[is_whole], c[is_whole]]))
