"""An average face: a cropped, frontal depth image with its landmarks, and how it is stored."""

import hashlib
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.formats.model_archive import load_cached, shipped_model, write_model
from facegui.geometry.range_image import Grid, fill_holes, mesh_of
from facegui.geometry.surface import Surface, vertex_normals
from facegui.methods.auto.model import load_model
from facegui.recognition.faces import LocatedFace

_KIND = "average_face"
_LIGHT = np.array([-0.25, 0.35, 0.9])


@dataclass(frozen=True, eq=False)
class AverageFace:
    """Upright, in the frame of the default detector's mean face and at its size.

    Its vertices are the pixels that have a depth, row by row from the chin.
    """

    grid: Grid
    depth: Array  # NaN outside the crop
    landmarks: Array  # (14, 3)
    size: float | None  # times this, it is in mm; None if no scan had a known scale
    count: int  # how many scans it was made from

    @cached_property
    def mask(self) -> Array:
        return np.isfinite(self.depth)

    @cached_property
    def vertices(self) -> Array:
        return self.grid.points(self.depth)[self.mask]

    @cached_property
    def triangles(self) -> Array:
        renumbered = (np.cumsum(self.mask) - 1).astype(np.int32)
        return renumbered[mesh_of(self.depth, self.grid, np.inf)[1]]

    @cached_property
    def normals(self) -> Array:
        depth = fill_holes(self.depth)  # a vertex at the rim may be in no triangle
        return vertex_normals(*mesh_of(depth, self.grid, np.inf))[self.mask.ravel()]

    @cached_property
    def identity(self) -> str:
        content = (repr((self.grid, self.size)).encode(), self.depth.data, self.landmarks.data)
        return hashlib.sha256(b"".join(map(bytes, content))).hexdigest()

    @cached_property
    def scan(self) -> Scan:
        """At its own size, in mm, where that is known."""
        return Scan(self.vertices * (self.size or 1.0), self.triangles)

    @cached_property
    def face(self) -> LocatedFace:
        """To be compared like any scan."""
        landmarks = self.landmarks * (self.size or 1.0)
        return LocatedFace(self.scan, Surface.of(self.scan), landmarks, 1.0 if self.size else None)

    def image(self, values: Array) -> Array:
        """One value per vertex, laid out as `depth` is."""
        image = np.full(self.depth.shape, np.nan, np.float32)
        image[self.mask] = values
        return image

    def filled(self, relief: Array) -> Array:
        """Heights above this face, continued smoothly where they are NaN."""
        return fill_holes(self.image(relief))[self.mask]

    def picture(self, relief: Array | None = None) -> Array:
        """This face, or one that stands `relief` above it, shaded on a clear background.

        (rows, columns, 4) uint8 RGBA with row 0 at the top, as image libraries want it.
        """
        depth = self.depth if relief is None else self.depth + self.image(relief)
        up, across = np.gradient(depth, self.grid.pitch)
        light = (_LIGHT[2] - _LIGHT[0] * across - _LIGHT[1] * up) / np.sqrt(1 + across**2 + up**2)
        grey = 30 + 210 * np.nan_to_num(light).clip(0, 1)
        return np.dstack([grey, grey, grey, 255 * np.isfinite(light)])[::-1].astype(np.uint8, "C")

    def save(self, path: Path) -> None:
        arrays = {"depth": self.depth, "landmarks": self.landmarks}
        arrays["placement"] = np.array(astuple(self.grid)[:3])
        write_model(path, _KIND, {"size": self.size, "count": self.count}, arrays)


def load_average(path: Path | None = None) -> AverageFace:
    """A file from `facegui average`, or the shipped generic average."""
    return load_cached(path or shipped_model(_KIND), _KIND, _assemble)


def _assemble(description: dict[str, Any], arrays: dict[str, Array]) -> AverageFace:
    depth, landmarks, placement = arrays["depth"], arrays["landmarks"], arrays["placement"]
    if depth.ndim != 2 or landmarks.shape != load_model().mean.shape or placement.shape != (3,):
        raise MalformedError("it is damaged: its arrays are not those of an average face")
    left, bottom, pitch = placement.tolist()
    grid = Grid(left, bottom, pitch, *depth.shape)
    return AverageFace(grid, depth, landmarks, description["size"], description["count"])
