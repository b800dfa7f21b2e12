"""What every landmark format is read into and written from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from facegui.core.errors import MalformedError
from facegui.core.landmarks import Labels, Point, Status, as_point

# Slicer's two frames. One is the other turned half way round the z axis.
Space = Literal["LPS", "RAS"]


@dataclass(frozen=True, slots=True)
class Slot:
    """One place in a list of landmarks. A missing point keeps its slot."""

    name: str  # empty where the file gives none
    position: Point | None
    status: Status | None = None  # None where the file does not say whose work it is

    @classmethod
    def read(cls, name: str, position: Point | None, status: Status | None) -> "Slot":
        """Forgets a status that another program has made untrue by placing or removing a point."""
        if status in (Status.UNPLACED, Status.ABSENT):
            is_nowhere = position is None or not any(position)
            return cls(name, None, status) if is_nowhere else cls(name, position)
        if position is None and status is not Status.OCCLUDED:
            return cls(name, None)
        return cls(name, position, status)


@dataclass(frozen=True)
class Specimen:
    """The points of one scan."""

    name: str
    slots: tuple[Slot, ...]
    mm_per_unit: float | None = None
    space: Space | None = None
    sides_unsure: bool = False  # "left" in a name may be the viewer's
    labels: Labels | None = None  # all that facegui's own file holds beyond the slots

    @classmethod
    def of(cls, labels: Labels, name: str = "") -> "Specimen":
        slots = tuple(Slot(each.name, each.position, each.status) for each in labels.landmarks)
        return cls(name or labels.scan_file, slots, labels.unit.mm_per_unit, labels=labels)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.slots)

    @property
    def point_count(self) -> int:
        return sum(slot.position is not None for slot in self.slots)

    def named(self) -> "Specimen":
        """For formats that need names. A bare number would pass for a name in `ibug68`."""
        slots = (
            slot if slot.name else replace(slot, name=f"point{number}")
            for number, slot in enumerate(self.slots, 1)
        )
        return replace(self, slots=tuple(slots))

    def scaled(self, factors: Point) -> "Specimen":
        def moved(position: Point) -> Point:
            return as_point(a * b + 0.0 for a, b in zip(position, factors, strict=True))

        slots = (Slot(s.name, s.position and moved(s.position), s.status) for s in self.slots)
        return replace(self, slots=tuple(slots), labels=None)

    def in_space(self, space: Space | None) -> "Specimen":
        if self.space in (None, space) or space is None:
            return self
        return replace(self.scaled((-1, -1, 1)), space=space)


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken, repeats, result = set(names), Counter[str](), []
    for name in names:
        repeats[name] += 1
        unique = name
        if repeats[name] > 1:
            while (unique := f"{name} ({repeats[name]})") in taken:
                repeats[name] += 1
            taken.add(unique)
        result.append(unique)
    return result


def aligned(specimens: Sequence[Specimen]) -> Sequence[Specimen]:
    """The same slots in the same order, for formats in which order is all that names a point.

    Lists that have little in common by name, like Slicer's F_1-1 and F_2-1, keep their order.
    """
    lists = dict.fromkeys(specimen.names for specimen in specimens)
    longest = max(lists, key=len)
    union = list(dict.fromkeys([*longest, *(name for names in lists for name in names)]))
    known = set(longest)
    if (
        len(lists) == 1
        or len(union) >= 2 * len(longest)
        or any("" in names or len(set(names)) < len(names) for names in lists)
        or any(names and known.isdisjoint(names) for names in lists)
    ):
        return specimens

    def filled(specimen: Specimen) -> Specimen:
        by_name = {slot.name: slot for slot in specimen.slots}
        return replace(specimen, slots=tuple(by_name.get(n) or Slot(n, None) for n in union))

    return [filled(specimen) for specimen in specimens]


def common_count(specimens: Sequence[Specimen]) -> int:
    first = specimens[0]
    for other in specimens:
        if len(other.slots) != len(first.slots):
            raise MalformedError(
                f"this format needs the same points for every specimen, but {first.name} has"
                f" {len(first.slots)} and {other.name} has {len(other.slots)}"
            )
    return len(first.slots)
