"""Cleaning a range image (section 5.5.2), and the images that features are cut from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from facegui.core.arrays import Array
from facegui.geometry.range_image import fill_holes
from facegui.methods.salah.albedo import recover_albedo
from facegui.methods.salah.gabor import gabor_magnitudes
from facegui.methods.salah.view import View

COARSE_STEP = 5  # pixels of the image to one of the coarse level
DIAMOND, MEDIAN, MEAN = 15, 3, 3


@dataclass(frozen=True, eq=False)
class Prepared:
    view: View
    mask: Array
    depth: Array  # finite everywhere

    @classmethod
    def of(
        cls, view: View, diamond: int = DIAMOND, median: int = MEDIAN, mean: int = MEAN
    ) -> "Prepared":
        mask = face_mask(np.isfinite(view.depth), diamond // 2)
        depth = fill_holes(np.where(mask, view.depth, np.float32(np.nan)))
        depth = ndimage.median_filter(depth, median | 1)
        return cls(view, mask, ndimage.uniform_filter(depth, mean | 1))

    @property
    def coarse_mask(self) -> Array:
        return self.mask[::COARSE_STEP, ::COARSE_STEP]

    @cached_property
    def coarse_pixels(self) -> Array:
        """(column, row) in the full image of every place that the coarse search looks at."""
        return COARSE_STEP * np.argwhere(self.coarse_mask)[:, ::-1]

    @cached_property
    def intensity(self) -> Array:
        assert self.view.intensity is not None
        return fill_holes(self.view.intensity)

    @cached_property
    def albedo(self) -> Array:
        return fill_holes(recover_albedo(self.intensity, self.depth, self.mask))

    @cached_property
    def gabor(self) -> Array:
        return gabor_magnitudes(self.intensity)

    def channels(self, feature: str) -> Array:
        """(channels, rows, columns) of depth, or of Gabor magnitudes of intensity or albedo."""
        if feature == "depth":
            return self.depth[None]
        return self.gabor if feature == "gabor" else gabor_magnitudes(self.albedo)

    def lifted(self, pixels: Array) -> Array:
        """(column, row) with the depth there."""
        depths = ndimage.map_coordinates(self.depth, pixels.T[1::-1], order=1, mode="nearest")
        return np.column_stack([pixels[:, :2], depths])


def face_mask(valid: Array, radius: int) -> Array:
    """Closing and then opening by a diamond, which fills gaps and drops scraps."""

    def grown(mask: Array) -> Array:
        # SciPy reads zero iterations as "until nothing changes".
        return ndimage.binary_dilation(mask, iterations=radius) if radius > 0 else mask

    closed = ~grown(~grown(valid))
    return grown(~grown(~closed))


def downsampled(image: Array) -> Array:
    return ndimage.uniform_filter(image, COARSE_STEP)[::COARSE_STEP, ::COARSE_STEP]
