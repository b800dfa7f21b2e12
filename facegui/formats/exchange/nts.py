"""NTSYS matrices, `.nts` and Landmark Editor's `.dta`: a row for each specimen."""

import re
from collections.abc import Sequence
from itertools import count

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen, common_count
from facegui.formats.exchange.remarks import is_remark, remark_on, with_remark

_HEADER = re.compile(
    r"1\s+(?P<rows>\d{1,9})(?P<row_labels>L?)\s+(?P<columns>\d{1,9})(?P<column_labels>L?)"
    r"\s+(?:0(?:\s+[-\d.]+)?|1\s+(?P<missing>\S+))(?:\s+dim\s*=\s*(?P<dimensions>\d))?",
    re.I,
)


def read(text: str) -> list[Specimen]:
    lines = [line for _, line in fields.numbered_lines(text)]
    remarks = [line for line in lines if line[0] in "\"'" and is_remark(line)]
    first, *body = [line for line in lines if line[0] not in "\"'"] or [""]
    if (header := _HEADER.fullmatch(first)) is None:
        raise MalformedError(f"{first[:60]!r} is not an NTS header such as '1 20L 42 0 dim=3'")
    rows, columns = int(header["rows"]), int(header["columns"])
    if header["dimensions"] == "2" or columns == 2:
        raise MalformedError(fields.FLAT)
    if header["dimensions"] != "3" and columns != 3:
        raise MalformedError("its header does not say dim=3, so its points may not be 3D")
    if columns == 0 or columns % 3:
        raise MalformedError(f"its {columns} columns are not a whole number of 3D points")
    words = " ".join(body).split()
    row_labels = rows if header["row_labels"] else 0
    labels = row_labels + (columns if header["column_labels"] else 0)
    fields.check_count(len(words), labels + rows * columns, "labels and numbers")
    names = [fields.from_word(word) for word in words[:row_labels]] or [""] * rows
    values = words[labels:]
    if header["missing"]:
        code = fields.number(header["missing"])
        values = ["NA" if fields.number(value) == code else value for value in values]
    points = [
        fields.point(
            values[at : at + 3], f"point {at % columns // 3 + 1} of row {at // columns + 1}"
        )
        for at in range(0, len(values), 3)
    ]
    if columns == 3 and not remarks:  # geomorph's single specimen, with a row for each point
        return [Specimen("", tuple(map(Slot, names, points)))]
    size = columns // 3
    specimens = [
        Specimen(name, tuple(Slot("", each) for each in points[row * size : (row + 1) * size]))
        for row, name in enumerate(names)
    ]
    return list(map(with_remark, specimens, remarks)) if len(remarks) == rows else specimens


def write(specimens: Sequence[Specimen]) -> str:
    columns = 3 * common_count(specimens)
    used = {value for each in specimens for slot in each.slots for value in slot.position or ()}
    missing = next("9" * digits for digits in count(4) if 10**digits - 1 not in used)
    lines = [f'"{remark_on(specimen)}' for specimen in specimens]
    lines.append(f"1 {len(specimens)}L {columns} 1 {missing} dim=3")
    lines += [fields.as_word(specimen.name) for specimen in specimens]
    for specimen in specimens:
        lines += ["", *(" ".join(fields.spell(slot.position, missing)) for slot in specimen.slots)]
    return "\n".join(lines) + "\n"
