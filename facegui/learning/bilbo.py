"""BILBO, Beumer's correction of plane shapes by a subspace, as Salah's section 5.6.2 tells it."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array

# The thesis gives none of these.
_PERTURBATION = 0.05  # of the turn, the size and the position
_KEPT_VARIANCE = 0.9
_FIRST_THRESHOLD, _GROWTH = 0.12, 0.004  # as shares of the size of the shape
_MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class Bilbo:
    mean: Array  # (landmarks, 2), centred and of size 1
    basis: Array  # (modes, 2 * landmarks)

    @classmethod
    def fit(cls, shapes: Array) -> "Bilbo":
        """From (n, landmarks, 2) shapes that are roughly upright."""
        points = _complex(shapes - shapes.mean(axis=1, keepdims=True))
        mean = points.mean(axis=0) / points.mean(axis=0).std()
        registered = points * (points.conj() @ mean / (abs(points) ** 2).sum(axis=1))[:, None]
        jitter = np.random.default_rng(0).normal(0, _PERTURBATION, (2, len(shapes), 1, 2))
        turn, shift = _complex(jitter)
        offsets = _real(registered * (1 + turn) + shift - mean).reshape(len(shapes), -1)
        _, spreads, basis = np.linalg.svd(offsets, full_matrices=False)
        count = np.searchsorted(np.cumsum(spreads**2) / (spreads**2).sum(), _KEPT_VARIANCE) + 1
        return cls(_real(mean), basis[:count])

    def correct(self, shape: Array) -> Array:
        """Points that the subspace would move far are moved, under an ever looser threshold."""
        points, mean = _complex(shape), _complex(self.mean)
        for rounds in range(_MOST_ROUNDS):
            centre = points.mean()
            if (pose := mean.conj() @ (points - centre) / len(mean)) == 0:
                break
            offsets = _real((points - centre) / pose - mean).ravel()
            change = _complex((offsets @ self.basis.T @ self.basis - offsets).reshape(-1, 2))
            if abs(change).max() < _FIRST_THRESHOLD + _GROWTH * rounds:
                break
            worst = abs(change).argmax()
            points[worst] += pose * change[worst]
        return _real(points)


def _complex(points: Array) -> Array:
    return points[..., 0] + 1j * points[..., 1]


def _real(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1)
