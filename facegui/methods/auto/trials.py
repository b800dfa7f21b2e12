"""In which order scales and sides of the surface are searched."""

from typing import NamedTuple

import numpy as np

from facegui.core.units import MM_PER_UNIT
from facegui.geometry.surface import Surface
from facegui.methods.scales import trial_scales

_INSIDE_OUT_TRIALS, _INSIDE_OUT_DELAY = 5, 2.5
# A trial's cost follows its area. A unit that makes the scan larger than this many mm² waits
# for one guessed scale each time the area doubles, which a real body hardly notices.
_CHEAP_AREA = 1.8e5
_LIKELY_UNITS, _LIKELY_BONUS = (MM_PER_UNIT["mm"], MM_PER_UNIT["m"]), 2.0


class Trial(NamedTuple):
    scale: float  # mm per unit
    inside_out: bool = False

    def is_among(self, others: list["Trial"], tolerance: float) -> bool:
        """`tolerance` is a difference in log scale."""
        scales = [other.scale for other in others if other.inside_out == self.inside_out]
        return any(abs(np.log(self.scale / scale)) < tolerance for scale in scales)


def planned_trials(surface: Surface, known: float | None) -> list[Trial]:
    """Likely and cheap ones first. The first is never inside out."""
    scales = trial_scales(surface, known)
    guessed = [scale for scale in scales if scale not in (known, *MM_PER_UNIT.values())]

    def turn_of(scale: float) -> float:
        if scale in guessed:
            return guessed.index(scale)
        cheap = _CHEAP_AREA * (_LIKELY_BONUS if scale in _LIKELY_UNITS else 1)
        doublings = np.log2(surface.area * scale**2 / cheap)
        return -1 if scale == known or doublings < 0 else doublings

    scales.sort(key=turn_of)
    turns = {Trial(scale): float(turn) for turn, scale in enumerate(scales)}
    for turn, scale in enumerate(scales[:_INSIDE_OUT_TRIALS]):
        turns[Trial(scale, True)] = turn + _INSIDE_OUT_DELAY
    return sorted(turns, key=turns.__getitem__)
