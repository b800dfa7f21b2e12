"""Patches of an image, and the mixtures that say how much one looks like a landmark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from facegui.core.arrays import Array
from facegui.learning.factor_mixture import FactorMixture
from facegui.methods.salah.gabor import ORIENTATIONS
from facegui.methods.salah.preparation import COARSE_STEP, Prepared

_DEEPEST_MM = 15.0  # the step from a cheek to whatever is behind it says nothing more


@dataclass(frozen=True)
class Patching:
    feature: str  # depth, gabor or albedo
    side: int
    step: int  # each sample of a patch is the mean of this many pixels, squared

    def images(self, prepared: Prepared) -> Array:
        return uniform_filter(prepared.channels(self.feature), self.step, axes=(1, 2))

    def cut(self, images: Array, pixels: Array) -> Array:
        """(channels, pixels, side²) normalised patches around (column, row) pixels."""
        offsets = self.step * (np.arange(self.side) - self.side // 2)
        column, row = np.rint(pixels[:, :2]).astype(int).T
        rows = (row[:, None] + offsets).clip(0, images.shape[1] - 1)
        columns = (column[:, None] + offsets).clip(0, images.shape[2] - 1)
        index = rows[:, :, None] * images.shape[2] + columns[:, None]
        patches = images.reshape(len(images), -1).take(index.reshape(-1, self.side**2), axis=1)
        if self.feature == "depth":
            return np.tanh((patches - patches[..., self.side**2 // 2, None]) / _DEEPEST_MM)
        patches -= patches.min(axis=2, keepdims=True)
        return patches / patches.max(axis=2, keepdims=True).clip(1e-9)

    @property
    def channels(self) -> int:
        return 1 if self.feature == "depth" else ORIENTATIONS

    @property
    def is_coarse(self) -> bool:
        return self.step == COARSE_STEP

    @property
    def mirror(self) -> tuple[Array, Array]:
        """The order of the channels, and of each one's samples, in a mirrored image."""
        channels = -np.arange(self.channels) % self.channels
        return channels, np.arange(self.side**2).reshape(self.side, -1)[:, ::-1].ravel()


PATCHINGS = {
    "depth": Patching("depth", 7, COARSE_STEP),
    "gabor": Patching("gabor", 7, COARSE_STEP),
    "albedo": Patching("albedo", 7, COARSE_STEP),
    "fine depth": Patching("depth", 9, 3),
    "fine gabor": Patching("gabor", 7, 3),
}
Mixtures = Sequence[FactorMixture]  # one for each channel


def log_likelihoods(mixtures: Mixtures, patches: Array) -> Array:
    """(channels, pixels)"""
    return np.array([each.score_samples(own) for each, own in zip(mixtures, patches, strict=True)])
