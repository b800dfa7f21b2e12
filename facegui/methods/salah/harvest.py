"""What training takes from one labelled scan."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity, turn
from facegui.methods.examples import Example
from facegui.methods.salah.gabor import jets
from facegui.methods.salah.kernels import window
from facegui.methods.salah.patches import PATCHINGS
from facegui.methods.salah.preparation import COARSE_STEP, Prepared, downsampled
from facegui.methods.salah.view import View

REACH = 8  # pixels around a landmark in which kernels learn to find it
_PATCHES, _BACKGROUND_PATCHES, _SHAPES = 3, 12, 3
_TURN_DEGREES, _SIZE_SPREAD = (5.0, 5.0, 3.0), 0.04  # of a head that faces the camera
_COARSE_ERROR_MM, _STEEPEST_MM = 2.0, 8.0


@dataclass(frozen=True, eq=False)
class Harvest:
    """From one view. Every array but the last two has a row for each landmark."""

    visible: Array
    patches: dict[str, Array]  # by patching: (landmarks, channels, samples, values)
    windows: Array
    jets: Array | None
    shapes: Array  # (n, landmarks, 3), as the coarse search might find them
    background: dict[str, Array]  # by coarse patching: (channels, samples, values)


def harvest(mean: Array, views: int, example: Example, index: int) -> list[Harvest]:
    random = np.random.default_rng([index, 5])
    upright, harvests = example.frame_on(mean), []
    # An unknown landmark is put at its mean, where it teaches the shape models next to nothing.
    truth = np.where(np.isnan(example.truth), upright.inverse()(mean), example.truth)
    for _ in range(views):
        turned = turn(*random.normal(0, _TURN_DEGREES))
        frame = upright.then(Similarity(turned, random.normal(1, _SIZE_SPREAD), np.zeros(3)))
        prepared = Prepared.of(View(example.scan, example.surface, frame))
        if prepared.coarse_mask.any():
            pixels = prepared.view.pixels(truth + example.surface.origin)
            harvests.append(_from_view(prepared, pixels, np.isfinite(example.truth[:, 0]), random))
    return harvests


def _from_view(
    prepared: Prepared, truth: Array, known: Array, random: np.random.Generator
) -> Harvest:
    has_colour = prepared.view.intensity is not None
    patches, background = {}, {}
    for name, patching in PATCHINGS.items():
        if has_colour or patching.feature == "depth":
            images = patching.images(prepared)
            slack = COARSE_STEP / 2 if patching.is_coarse else 1
            near = truth[:, None, :2] + random.uniform(-slack, slack, (len(truth), _PATCHES, 2))
            patches[name] = np.array([patching.cut(images, each) for each in near], np.float16)
            if patching.is_coarse:
                anywhere = random.choice(prepared.coarse_pixels, _BACKGROUND_PATCHES)
                background[name] = patching.cut(images, anywhere).astype(np.float16)
    found = truth[:, :2] + random.normal(0, _COARSE_ERROR_MM, (_SHAPES, len(truth), 2))
    shapes = np.array([prepared.lifted(each) for each in found])
    shapes[..., 2] = shapes[..., 2].clip(truth[:, 2] - _STEEPEST_MM, truth[:, 2] + _STEEPEST_MM)
    is_seen = known & (abs(prepared.lifted(truth)[:, 2] - truth[:, 2]) < _STEEPEST_MM)
    its_jets = None
    if has_colour:
        last = np.array(prepared.coarse_mask.shape[::-1]) - 1
        column, row = np.rint(truth[:, :2] / COARSE_STEP).astype(int).clip(0, last).T
        its_jets = jets(downsampled(prepared.intensity))[row, column]
    windows = np.array([window(prepared.depth, pixel, REACH) for pixel in truth])
    return Harvest(is_seen, patches, windows, its_jets, shapes, background)
