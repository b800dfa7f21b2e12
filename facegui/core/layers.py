"""What a method shows of its work. Viewers know these types and nothing about any method.

Positions are in the scan's own frame and units. Anything given as `compute` is worked out when a
viewer first asks, so that a batch never pays for it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Literal, TypeVar

from facegui.core.arrays import Array

Content = TypeVar("Content")


@dataclass(frozen=True, eq=False)
class LazyLayer(Generic[Content]):
    name: str
    compute: Callable[[], Content]

    @cached_property
    def content(self) -> Content:
        return self.compute()

    @property
    def is_computed(self) -> bool:
        return "content" in vars(self)


@dataclass(frozen=True, eq=False)
class Heatmap(LazyLayer[Array]):
    """One value per vertex of the scan, in the file's order; NaN where there is none."""

    kind: Literal["sequential", "diverging", "classes"] = "sequential"
    limits: tuple[float, float] | None = None  # None: take them from the values
    unit: str = ""
    classes: tuple[str, ...] = ()
    landmark: str | None = None  # set when the map is about one landmark


@dataclass(frozen=True, eq=False)
class Ranked:
    positions: Array  # (n, 3), best first
    scores: Array
    inliers: Array | None = None  # once a fit has chosen among them


@dataclass(frozen=True, eq=False)
class Candidates(LazyLayer[Ranked]):
    """Places where one landmark might be."""

    landmark: str = ""


@dataclass(frozen=True, eq=False)
class LandmarkSet:
    name: str
    positions: Mapping[str, Array]
    stressed: frozenset[str] = frozenset()  # such as the points that a fit rests on
    moved_from: Mapping[str, Array] = field(default_factory=dict)
    # A centre and (3, 3) rows of half axes: the region in which a landmark is accepted.
    ellipsoids: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Steps(LazyLayer[Sequence[LandmarkSet]]):
    """Hypotheses or iterations to step through. Each one's name is its caption."""


@dataclass(frozen=True, eq=False)
class Modes:
    """A shape model. `shape` takes `count` weights, in standard deviations."""

    name: str
    count: int
    shape: Callable[[Array], LandmarkSet]


@dataclass(frozen=True, eq=False)
class Picture(LazyLayer[Array]):
    """(rows, columns) values or (rows, columns, 3) uint8 colours, with row 0 at the bottom."""

    marks: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # (column, row)


@dataclass(frozen=True, eq=False)
class Curves(LazyLayer[Mapping[str, tuple[Array, Array]]]):
    """Named series of (x, y)."""

    x_label: str = ""
    y_label: str = ""


@dataclass(frozen=True, eq=False)
class Reading:
    descriptor: Array  # as an image
    scores: Mapping[str, float]  # by landmark
    learned: Mapping[str, Array] = field(default_factory=dict)  # each landmark's typical image


@dataclass(frozen=True, eq=False)
class Probe:
    """What the method sees at a clicked point."""

    name: str
    read: Callable[[Array], Reading]


Layer = Heatmap | Candidates | LandmarkSet | Steps | Modes | Picture | Curves | Probe
