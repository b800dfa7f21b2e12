"""The Bosphorus database's `.lm3`: a count, then each point's label and position on two lines."""

import re

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen


def read(text: str) -> list[Specimen]:
    lines = [line for line in fields.numbered_lines(text) if not line[1].startswith("#")]
    if len(lines) > 1 and lines[1][1].lower() == "labels:":  # the .lm2 beside it
        raise MalformedError(fields.FLAT)
    if (heading := re.match(r"(\d+)\s+landmarks", lines[0][1], re.I)) is None:
        raise MalformedError(f"line {lines[0][0]} should give the number of landmarks")
    labels, positions = lines[1::2], lines[2::2]
    fields.check_count(len(positions), fields.count(heading[1], "landmarks"), "landmarks")
    fields.check_count(len(labels), len(positions), "labels")
    slots = (
        Slot(name, fields.point_on(row)) for (_, name), row in zip(labels, positions, strict=True)
    )
    return [Specimen("", tuple(slots), sides_unsure=True)]
