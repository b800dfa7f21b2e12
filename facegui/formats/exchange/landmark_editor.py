"""IDAV Landmark Editor's `.pts`. It has no place for a status or a unit."""

from collections.abc import Sequence

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen

_MISSING = 9999


def read(text: str) -> list[Specimen]:
    lines = fields.numbered_lines(text)
    if len(lines) < 2:
        raise MalformedError("it is cut short within its header")
    if any(line.startswith("{") for _, line in lines[:4]):  # iBUG's format of the same suffix
        raise MalformedError(f"it is an iBUG image annotation: {fields.FLAT}")
    fields.check_count(len(lines) - 2, fields.count(lines[1][1], "points"), "points")
    slots = []
    for number, line in lines[2:]:
        name, *cells = line.split()
        position = fields.point(cells, f"line {number}")
        slots.append(
            Slot(fields.from_word(name), None if position == (_MISSING,) * 3 else position)
        )
    return [Specimen("", tuple(slots))]


def write(specimens: Sequence[Specimen]) -> str:
    specimen = specimens[0]
    rows = (
        [fields.as_word(slot.name) or f"S{index:03}", *fields.spell(slot.position, str(_MISSING))]
        for index, slot in enumerate(specimen.slots)
    )
    # SlicerMorph skips a file's last line, so that one is blank.
    return "\n".join(["Version 1.0", str(len(specimen.slots)), *map(" ".join, rows), "", ""])
