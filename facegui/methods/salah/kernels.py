"""The cascade of binary kernels on thresholded depth gradients (section 5.7.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from facegui.core.arrays import Array

_SIDES = (7, 11, 15, 21)
WIDEST = max(_SIDES)
_MARGIN = WIDEST // 2 + 2  # around the searched pixels, for the kernel and the gradients
GRADIENTS = ("x", "y", "xx", "xy", "yy")  # his yx is xy
_LEVELS = {1: (0.1, 0.3, 0.5, 1.0), 2: (0.03, 0.06, 0.09, 0.15)}
LENGTH = 8


@dataclass(frozen=True, eq=False)
class Kernel:
    gradient: int  # index in `GRADIENTS`
    low: float  # a pixel is set if its gradient is below this
    high: float  # or above this
    weights: Array  # WIDEST square of +1 and -1; 0 around a smaller kernel


def window(depth: Array, pixel: Array, reach: int) -> Array:
    """The depth that kernels need to answer within `reach` of a (column, row) pixel."""
    offsets = np.arange(-reach - _MARGIN, reach + _MARGIN + 1)
    columns, rows = np.rint(pixel[:2, None]).astype(int) + offsets
    return depth.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")


def responses(windows: Array, cascade: Sequence[Kernel]) -> Array:
    """The summed responses within square windows of depth, less their margin."""
    slopes = _gradients(windows)
    return np.sum(
        [
            _correlated(
                _spectrum(_binary(slopes[each.gradient], each.low, each.high)), each.weights
            )
            for each in cascade
        ],
        axis=0,
    )


def learn_cascade(windows: Array) -> list[Kernel]:
    """From (n, side, side) depth around a landmark. Each kernel is the best one to add."""
    slopes, kernels, answers = _gradients(windows), [], []
    rim = (slopes.shape[-1] - WIDEST) // 2
    from_centre = abs(np.indices((WIDEST, WIDEST)) - WIDEST // 2).max(axis=0)
    for gradient, name in enumerate(GRADIENTS):
        bounds = [(0.0, np.inf)]
        for level in _LEVELS[len(name)]:
            bounds += [(-level, np.inf), (-np.inf, level), (-level, level)]
        for low, high in bounds:
            binary = _binary(slopes[gradient], low, high)
            usual, spectrum = binary[:, rim:-rim, rim:-rim].mean(axis=0), _spectrum(binary)
            for side in _SIDES:
                inside = from_centre <= side // 2
                weights = np.where(usual > usual[inside].mean(), 1, -1) * inside
                kernels.append(Kernel(gradient, low, high, weights.astype(np.int8)))
                answers.append(_correlated(spectrum, weights).reshape(len(windows), -1))
    misses = np.linalg.norm(np.indices((2 * rim + 1,) * 2) - rim, axis=0).ravel()
    cascade, total = [], np.zeros_like(answers[0])
    for _ in range(LENGTH):
        best = np.argmin([misses[(total + each).argmax(axis=1)].mean() for each in answers])
        cascade.append(kernels[best])
        total += answers[best]
    return cascade


def _gradients(windows: Array) -> Array:
    y, x = np.gradient(windows, axis=(-2, -1))
    xy, xx = np.gradient(x, axis=(-2, -1))
    return np.array([x, y, xx, xy, np.gradient(y, axis=-2)])[..., 2:-2, 2:-2]


def _binary(slopes: Array, low: float, high: float) -> Array:
    return ((slopes < low) | (slopes > high)).astype(np.float32)


def _spectrum(binary: Array) -> tuple[Array, int]:
    side = fft.next_fast_len((binary.shape[-1] + 1) // 2, real=True) * 2
    return fft.rfft2(binary, (side, side)), binary.shape[-1] - WIDEST + 1


def _correlated(transformed: tuple[Array, int], weights: Array) -> Array:
    spectrum, valid = transformed
    kernel = fft.rfft2(weights.astype(np.float32), (spectrum.shape[-2],) * 2)
    return np.rint(fft.irfft2(spectrum * kernel.conj())[..., :valid, :valid]).astype(np.int16)
