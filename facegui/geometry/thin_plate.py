"""Thin-plate splines in space: the smoothest warp that takes some points to others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError

_INVERSE_ROUNDS = 6
_FLATTEST = 1e-3  # the least spread of the points, as a share of their greatest


@dataclass(frozen=True, eq=False)
class ThinPlate:
    """The kernel is r. Salah's r² log r² (eq. 6.17) bends least in the plane, not in space."""

    source: Array  # (k, 3)
    target: Array

    def __post_init__(self) -> None:
        for points in (self.source, self.target):
            spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
            if len(np.unique(points, axis=0)) < len(points):
                raise MalformedError("two of its landmarks are at the same place")
            if len(points) < 4 or spreads[2] < _FLATTEST * spreads[0]:
                raise MalformedError("its landmarks lie in one plane, so they fix no warp")

    def __call__(self, points: Array) -> Array:
        return self._spline(points)

    def undo(self, warped: Array) -> Array:
        """The points that are warped to these. The reverse spline alone only comes close."""
        reverse = ThinPlate(self.target, self.source)
        points = guess = reverse(warped)
        for _ in range(_INVERSE_ROUNDS):
            points = points + guess - reverse(self(points))
        return points

    @cached_property
    def _spline(self) -> Callable[[Array], Array]:
        from scipy.interpolate import RBFInterpolator

        return RBFInterpolator(self.source, self.target, kernel="linear", degree=1)
