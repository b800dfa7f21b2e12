"""Coarse saliency over the whole image (section 5.5), and the fine search around a pixel (5.7)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.methods.salah.gabor import bunch_similarity, jets
from facegui.methods.salah.kernels import responses, window
from facegui.methods.salah.model import SalahModel
from facegui.methods.salah.patches import PATCHINGS, log_likelihoods
from facegui.methods.salah.preparation import COARSE_STEP, Prepared, downsampled

Feature = Literal["depth", "gabor", "albedo", "depth+gabor", "jets", "jets with phase"]
Fine = Literal["gradients", "depth", "gabor", "depth+gabor", "none"]
CONTRAST = 0.85
# How much more of a response makes a pixel e times as likely; chosen by validation.
_KERNEL_TEMPERATURE, _MIXTURE_TEMPERATURE = 4.0, 4.0


@dataclass(frozen=True, eq=False)
class Saliency:
    prepared: Prepared
    feature: Feature
    conspicuity: Array  # (landmarks, channels, coarse pixels)

    @cached_property
    def master(self) -> Array:
        return self.conspicuity.sum(axis=1)

    @cached_property
    def peaks(self) -> Array:
        return self.prepared.lifted(self.prepared.coarse_pixels[self.master.argmax(axis=1)] + 0.0)

    def as_image(self, values: Array) -> Array:
        image = np.full(self.prepared.coarse_mask.shape, np.nan)
        image[self.prepared.coarse_mask] = values
        return image

    def best_near(self, landmark: int, pixel: Array, side: int) -> Array:
        """The most salient of the `side` by `side` coarse pixels around one."""
        pixels = self.prepared.coarse_pixels
        near = np.flatnonzero(abs(pixels - pixel).max(axis=1) <= COARSE_STEP * side / 2)
        return pixels[near[self.master[landmark, near].argmax()]] if len(near) else pixel


def measure_saliency(
    model: SalahModel, prepared: Prepared, feature: Feature, *, contrast: float
) -> Saliency:
    if feature.startswith("jets"):
        found, phase = (
            jets(downsampled(prepared.intensity))[prepared.coarse_mask],
            feature != "jets",
        )
        alike = [bunch_similarity(found, bunch, phase=phase) for bunch in model.bunches]
        return Saliency(prepared, feature, np.array(alike)[:, None])
    maps = []
    for name in feature.split("+"):
        patches = PATCHINGS[name].cut(PATCHINGS[name].images(prepared), prepared.coarse_pixels)
        *own, background = (log_likelihoods(each, patches) for each in model.mixtures[name])
        maps.append(np.array(own) - contrast * background)
    return Saliency(prepared, feature, np.concatenate(maps, axis=1))


def fine_maps(
    model: SalahModel, prepared: Prepared, pixels: Array, fine: Fine, reach: int, kernels: int
) -> Array:
    """(landmarks, side, side) log-odds within `reach` of each landmark's (column, row)."""
    if fine == "gradients":
        maps = [
            responses(window(prepared.depth, pixel, reach), cascade[:kernels])
            / (_KERNEL_TEMPERATURE * np.sqrt(len(cascade[:kernels])))
            for pixel, cascade in zip(pixels, model.cascades, strict=True)
        ]
        return np.array(maps)
    offsets, total = offsets_within(reach), np.zeros((len(pixels), (2 * reach + 1) ** 2))
    for feature in fine.split("+"):
        patching, mixtures = PATCHINGS[f"fine {feature}"], model.mixtures[f"fine {feature}"]
        images = patching.images(prepared)
        for i, pixel in enumerate(pixels):
            total[i] += log_likelihoods(mixtures[i], patching.cut(images, pixel + offsets)).sum(0)
    return total.reshape(len(pixels), 2 * reach + 1, -1) / _MIXTURE_TEMPERATURE


def fine_shifts(maps: Array, *, soft: bool) -> Array:
    """(column, row) from each map's centre to its peak, or to its mean if `soft`."""
    reach = maps.shape[1] // 2
    offsets, scores = offsets_within(reach), maps.reshape(len(maps), -1)
    if not soft:
        return offsets[scores.argmax(axis=1)]
    scores = scores - 2 * (offsets**2).sum(axis=1) / reach**2  # the coarse place is evidence too
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds @ offsets / odds.sum(axis=1, keepdims=True)


def offsets_within(reach: int) -> Array:
    return np.indices((2 * reach + 1,) * 2).reshape(2, -1).T[:, ::-1] - reach
