"""What a method shows of its work. Viewers know these types and nothing about any method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from facegui.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Heatmap:
    """One value per vertex of the scan, in the file's order, computed when first asked for."""

    name: str
    compute: Callable[[], Array]
    kind: Literal["sequential", "diverging", "classes"] = "sequential"
    limits: tuple[float, float] | None = None  # None: take them from the values
    unit: str = ""
    classes: tuple[str, ...] = ()
    landmark: str | None = None  # set when the map is about one landmark

    @cached_property
    def values(self) -> Array:
        return self.compute()


@dataclass(frozen=True, eq=False)
class Candidates:
    """Places where one landmark might be, best first."""

    name: str
    landmark: str
    compute: Callable[[], tuple[Array, Array]]

    @cached_property
    def _ranked(self) -> tuple[Array, Array]:
        return self.compute()

    @property
    def positions(self) -> Array:
        return self._ranked[0]

    @property
    def scores(self) -> Array:
        return self._ranked[1]


@dataclass(frozen=True, eq=False)
class LandmarkSet:
    name: str
    positions: Mapping[str, Array]


Layer = Heatmap | Candidates | LandmarkSet
