"""Morphologika's text files, with any number of specimens."""

import re
from collections.abc import Sequence

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen, common_count
from facegui.formats.exchange.remarks import is_remark, remark_on, with_remark

# geomorph takes any line that holds one of these words for the start of that section.
_SECTION_WORD = re.compile(
    r"(?=individuals|landmarks|dimensions|names|label|rawpoints|groups|wireframe|polygon).", re.I
)


def read(text: str) -> list[Specimen]:
    sections: dict[str, list[fields.Line]] = {}
    section: list[fields.Line] = []
    remarks = []
    for line in fields.numbered_lines(text):
        if heading := re.fullmatch(r"\[(\w+)\]", line[1]):
            section = sections.setdefault(heading[1].lower(), [])
        elif line[1][0] not in "'\"":
            section.append(line)
        elif is_remark(line[1]):
            remarks.append(line[1])

    def announced(name: str) -> int:
        if not sections.get(name):
            raise MalformedError(f"it has no [{name}] section with a number")
        return fields.count(sections[name][0][1], name)

    count, size, dimensions = map(announced, ("individuals", "landmarks", "dimensions"))
    if dimensions != 3:
        raise MalformedError(fields.FLAT)
    rows = sections.get("rawpoints", [])
    fields.check_count(len(rows), count * size, "points")
    if not rows:
        return []
    names = [fields.from_word(name) for _, name in sections.get("names", [])] or [""] * count
    fields.check_count(len(names), count, "names")
    slots = [Slot("", fields.point_on((number, _spaced(row)))) for number, row in rows]
    specimens = [
        Specimen(name, tuple(slots[index * size : (index + 1) * size]))
        for index, name in enumerate(names)
    ]
    return list(map(with_remark, specimens, remarks)) if len(remarks) == count else specimens


def write(specimens: Sequence[Specimen]) -> str:
    lines = ["[individuals]", str(len(specimens)), "[landmarks]", str(common_count(specimens))]
    lines += ["[dimensions]", "3", "[names]"]
    lines += [_disguised(fields.as_word(specimen.name), "%{:02X}") for specimen in specimens]
    lines.append("[rawpoints]")
    for number, specimen in enumerate(specimens, 1):
        lines.append(f"'#{number} " + _disguised(remark_on(specimen), "\\u{:04x}"))
        lines += [" ".join(fields.spell(slot.position, "NA")) for slot in specimen.slots]
    return "\n".join(lines) + "\n"


def _spaced(row: str) -> str:
    """Some files separate by semicolons or commas; three commas would be decimal marks."""
    return row.replace("," if row.count(",") == 2 and "." in row else ";", " ")


def _disguised(text: str, escape: str) -> str:
    return _SECTION_WORD.sub(lambda letter: escape.format(ord(letter[0])), text)
