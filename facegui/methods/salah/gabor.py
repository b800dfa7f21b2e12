"""Gabor wavelets (equations 5.1 to 5.4), and the jet similarities that are his baselines."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from facegui.core.arrays import Array
from facegui.geometry.procrustes import unit_vectors

ORIENTATIONS = 8
_SCALE, _SIGMA = 4, 2.0  # chosen by validation: a wave of 16 mm, under a bell of 5 mm
_JET_SCALES, _JET_SIGMA = range(5), 2 * np.pi
_PADDING = 16


def gabor_responses(image: Array, scales: Sequence[int], sigma: float) -> Array:
    """(scales * orientations, rows, columns) complex responses.

    The term that removes the mean is exp(-σ²/2); equation 5.1 has lost its minus sign.
    """
    rows, columns = image.shape
    padding = [(_PADDING, fft.next_fast_len(n + 2 * _PADDING) - n - _PADDING) for n in image.shape]
    spectrum = fft.fft2(np.pad(image.astype(np.float32), padding, mode="edge"))
    up, across = (2 * np.pi * fft.fftfreq(n) for n in spectrum.shape)
    responses = []
    for scale in scales:
        k = np.pi * 2 ** (-(scale + 2) / 2)

        def bell(x: float, y: float, width: float = k / sigma) -> Array:
            along = (np.exp(-((each / width) ** 2) / 2) for each in (up - y, across - x))
            return np.outer(*(np.where(a > 1e-9, a, 0).astype(np.float32) for a in along))

        mean = np.float32(np.exp(-(sigma**2) / 2)) * bell(0, 0)
        for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS:
            filtered = fft.ifft2(spectrum * (bell(k * np.cos(angle), k * np.sin(angle)) - mean))
            responses.append(filtered[_PADDING : _PADDING + rows, _PADDING : _PADDING + columns])
    return np.array(responses)


def gabor_magnitudes(image: Array) -> Array:
    return abs(gabor_responses(image, [_SCALE], _SIGMA))


def jets(image: Array) -> Array:
    """(rows, columns, 40) complex jets of length 1."""
    responses = np.moveaxis(gabor_responses(image, _JET_SCALES, _JET_SIGMA), 0, -1)
    return unit_vectors(abs(responses)) * np.exp(1j * np.angle(responses))


def bunch_similarity(found: Array, bunch: Array, *, phase: bool) -> Array:
    """Each jet's likeness to the nearest of the bunch: equation 5.6, or 5.5 without phase."""
    return ((found @ bunch.conj().T).real if phase else abs(found) @ abs(bunch).T).max(axis=-1)
