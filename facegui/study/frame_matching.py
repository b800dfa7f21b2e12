"""Settling the frame and unit of imported points, by which reading puts them on the surface."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from facegui.core.arrays import Array
from facegui.core.landmarks import Point
from facegui.core.units import MM_PER_UNIT, Unit
from facegui.geometry.procrustes import centroid_size
from facegui.geometry.proximity import closest_points
from facegui.geometry.surface import Surface

ON_SURFACE_MM = 3.0
_TYPICAL_ROOT_AREA_MM = 300.0  # between a face patch and a bust
_LEAST_SPREAD_MM = 5.0  # shrunk further, any points would seem to lie on the surface
_MOST_PROBES = 100
_OTHER_SCALES = sorted({a / b for a, b in permutations([*MM_PER_UNIT.values(), 0.001], 2)})


@dataclass(frozen=True)
class Frame:
    """What turns a file's coordinates into the scan's."""

    scale: float = 1.0
    turned: bool = False  # from RAS to LPS or back

    @property
    def factors(self) -> Point:
        across = -self.scale if self.turned else self.scale
        return across, across, self.scale


def one_mm(surface: Surface, unit: Unit) -> float:
    """In the scan's units. At an unknown scale it is a guess, good enough for tolerances."""
    if unit.mm_per_unit:
        return 1 / unit.mm_per_unit
    return float(np.sqrt(surface.area)) / _TYPICAL_ROOT_AREA_MM


def surface_distances(surface: Surface, points: Array, reach: float) -> Array:
    """No more than `reach`."""
    queries = points.reshape(-1, 3) - surface.origin
    closest, _ = closest_points(surface.points, surface.triangles, queries, reach)
    return np.nan_to_num(np.linalg.norm(closest - queries, axis=1), nan=reach)


def settle_frame(surface: Surface, points: Array, stated: Frame, mm: float) -> Frame | None:
    """The frame that puts most of the points on the surface, or None. `stated` wins a near tie."""
    points = points[:: len(points) // _MOST_PROBES + 1]
    reach, spread = ON_SURFACE_MM * mm, centroid_size(points)
    best, least = None, np.inf
    for scale in dict.fromkeys([stated.scale, 1.0, *_OTHER_SCALES]):
        is_plain = scale in (stated.scale, 1.0)
        if not is_plain and (len(points) < 3 or spread * scale < _LEAST_SPREAD_MM * mm):
            continue
        if is_plain and 0 < spread * scale < _LEAST_SPREAD_MM * mm / 5:
            continue
        for frame in (Frame(scale, stated.turned), Frame(scale, not stated.turned)):
            distances = surface_distances(surface, points * frame.factors, reach)
            if np.mean(distances < reach) >= 0.5 and distances.mean() < least - 0.1 * reach:
                best, least = frame, distances.mean()
        if least < 0.1 * reach:
            break
    return best
