"""A scan as Salah's scanner would have seen it: a frontal range image with registered intensity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import map_coordinates

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan, Texture
from facegui.formats.textures import open_image
from facegui.geometry.procrustes import Similarity
from facegui.geometry.range_image import Grid, rasterise
from facegui.geometry.surface import Surface

PITCH_MM = 1.0
# Half the width and height of the image, and how far in front of and behind the origin it sees.
AROUND_A_FACE = (160.0, 160.0, 100.0, 200.0)
WHOLE_SCENE = (320.0, 320.0, 400.0, 400.0)
_LUMA = np.array([0.299, 0.587, 0.114]) / 255
_RELIEF_MM = 0.125
_TEXTURE_SIDE = 1024  # finer detail would only alias at this pitch
_HIDDEN_MM = 5.0


@dataclass(frozen=True, eq=False)
class View:
    """A pixel is a mm, so that (column, row, depth) is a point in space."""

    scan: Scan
    surface: Surface
    frame: Similarity  # from the surface to the camera's mm
    field: tuple[float, float, float, float] = AROUND_A_FACE
    is_a_face: bool = True  # False while that is in doubt

    @cached_property
    def points(self) -> Array:
        return self.frame(self.surface.points)

    @cached_property
    def grid(self) -> Grid:
        half = np.array(self.field[:2])
        corners = np.array([self.points.min(axis=0), self.points.max(axis=0)])[:, :2]
        return Grid.around(corners.clip(-half, half), PITCH_MM, margin=10)

    @cached_property
    def depth(self) -> Array:
        return self._rasterised(self.points, self.surface.triangles)

    @cached_property
    def intensity(self) -> Array | None:
        """From 0 to 1, and NaN where the surface has no colour. None if it has none to speak of."""
        image = np.full_like(self.depth, np.nan)
        if self.scan.colours is not None:
            image = self._interpolated((self.scan.colours @ _LUMA)[self.surface.triangles])
        if self.scan.texture is not None:
            self._paint(image, self.scan.texture)
        seen = image[np.isfinite(image)]
        return image if len(seen) and seen.std() > 2 / 255 else None

    def pixels(self, points: Array) -> Array:
        """(column, row, depth) of points in the scan's frame."""
        seen = self.frame(points - self.surface.origin)
        return np.concatenate([self.grid.pixels(seen), seen[..., 2:]], axis=-1)

    def in_scan(self, pixels: Array) -> Array:
        corner = np.array([self.grid.left, self.grid.bottom, 0])
        return self.frame.inverse()(pixels + corner) + self.surface.origin

    def on_vertices(self, image: Array, step: int = 1) -> Array:
        """An image of every `step`th pixel, at the vertices that the camera sees."""
        at = self.grid.pixels(self.points).T[::-1]
        front = map_coordinates(self.depth, at, order=0, cval=np.nan)
        values = map_coordinates(image.astype(float), at / step, order=1, mode="nearest")
        return np.where(abs(front - self.points[:, 2]) < _HIDDEN_MM, values, np.nan)

    def _rasterised(self, points: Array, triangles: Array) -> Array:
        return rasterise(points, triangles, self.grid, -self.field[3], self.field[2])

    def _interpolated(self, corner_values: Array) -> Array:
        """Values from 0 to 1 at each pixel, carried through the depth buffer as a slight relief."""
        corners = self.points[self.surface.triangles]
        corners[..., 2] += _RELIEF_MM * corner_values
        apart = np.arange(corners.size // 3, dtype=np.int32).reshape(-1, 3)
        raised = self._rasterised(corners.reshape(-1, 3), apart)
        return ((raised - self.depth) / _RELIEF_MM).clip(0, 1)

    def _paint(self, image: Array, texture: Texture) -> None:
        rows = texture.corner_uv[self.surface.kept]
        uv = texture.uv[np.where(self.surface.turned[:, None], rows[:, ::-1], rows)]
        uv = uv - np.floor(uv.mean(axis=1, keepdims=True))  # a texture repeats
        u, v = self._interpolated(uv[..., 0]), self._interpolated(uv[..., 1])
        count = len(texture.images)
        owners = self._interpolated((texture.triangle_image[self.surface.kept, None] + 1) / count)
        for index, content in enumerate(texture.images):
            own = (np.rint(owners * count) == index + 1) & np.isfinite(u + v)
            if own.any() and (grey := _decoded(content)) is not None:
                at = (1 - v[own]) * len(grey) - 0.5, u[own] * grey.shape[1] - 0.5
                image[own] = map_coordinates(grey, at, order=1, mode="nearest")


def _decoded(content: bytes) -> Array | None:
    try:
        picture = open_image(content)
        picture.thumbnail((_TEXTURE_SIDE, _TEXTURE_SIDE))
        return np.asarray(picture.convert("L"), np.float32) / 255
    except (MalformedError, OSError, ValueError):
        return None  # readers check the header alone, and depth can carry on without colour
