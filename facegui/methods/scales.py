"""Which scales a scan might be at, and what the size of its face says about its unit."""

import numpy as np

from facegui.core.scan import Scan
from facegui.core.units import MM_PER_UNIT, Unit
from facegui.geometry.surface import Surface

# Areas in mm²: a patch of an infant's face, a usual scan, and a whole body.
_LEAST_AREA, _USUAL_AREA, _MOST_AREA = 5e3, 8e4, 3e6
_LADDER_AREAS = (9e4, 4.5e4, 1.8e5, 2.2e4, 3.6e5, 7.2e5, 1.5e6, 3e6)
_COARSEST_TRIANGLE = 150.0  # mm², on average; no face shows in a coarser mesh
_SAME_SCALE = 0.12  # the difference in log scale that saliency does not notice
# Sizes of faces, where an average adult's is 1. Few scans are in inches, so that needs more proof.
_HUMAN_SIZES = {"in": (0.87, 1.13)}
_ANY_HUMAN = (0.48, 1.3)
_SIZE_AGAINST_SHAPE = 0.3


def trial_scales(surface: Surface, known: float | None = None) -> list[float]:
    """mm per unit, most likely first. A wrong `known` unit delays a face but never hides it."""
    area = surface.area
    usual = sorted(
        MM_PER_UNIT.items(),
        key=lambda unit: (unit[0] == "in", abs(np.log(area * unit[1] ** 2 / _USUAL_AREA))),
    )
    named = [known] * (known is not None) + [mm for _, mm in usual]
    scales: list[float] = []
    possible = [mm for mm in named if mm and _LEAST_AREA <= area * mm**2 <= _MOST_AREA]
    most = max(_COARSEST_TRIANGLE * len(surface.triangles), _LADDER_AREAS[0])
    for scale in possible + [float(np.sqrt(each / area)) for each in _LADDER_AREAS if each <= most]:
        if all(abs(np.log(scale / tried)) > _SAME_SCALE for tried in scales):
            scales.append(scale)
    return scales


def infer_unit(scan: Scan, adult_scale: float, size_from_shape: float | None = None) -> Unit:
    """`adult_scale` would make the face as large as an average adult's, in mm.

    `size_from_shape` tells an infant from an adult who was scaled down.
    """
    for name, mm in MM_PER_UNIT.items():
        size = mm / adult_scale
        least, most = _HUMAN_SIZES.get(name, _ANY_HUMAN)
        suits_shape = abs(np.log(size / (size_from_shape or size))) < _SIZE_AGAINST_SHAPE
        if least < size < most and suits_shape:
            return Unit(mm, "file" if mm == scan.declared_mm_per_unit else "inferred")
    return Unit()
