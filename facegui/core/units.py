"""The length of a scan's unit, and how we came to know it."""

from dataclasses import dataclass
from typing import Literal

UnitSource = Literal["file", "user", "inferred", "unknown"]

# In order of how often scans come in them.
MM_PER_UNIT = {"mm": 1.0, "m": 1000.0, "cm": 10.0, "in": 25.4}


@dataclass(frozen=True)
class Unit:
    mm_per_unit: float | None = None
    source: UnitSource = "unknown"

    @property
    def name(self) -> str:
        if self.mm_per_unit is None:
            return "arbitrary scale"
        named = (name for name, mm in MM_PER_UNIT.items() if mm == self.mm_per_unit)
        return next(named, f"{self.mm_per_unit:g} mm per unit")

    def to_mm(self, length: float | None) -> float | None:
        if length is None or self.mm_per_unit is None:
            return None
        return length * self.mm_per_unit
