"""Rohlf's TPS files, with any number of specimens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen
from facegui.formats.exchange.remarks import is_remark, remark_on, with_remark

_KEYWORD = re.compile(r"([a-z][a-z0-9]*)\s*=\s*(.*)", re.I)
_FIRST_CURVE_POINT = "C000-000"  # as Landmark Editor names it
_MISSING = (-1.0, -1.0, -1.0)  # tpsDig's mark


@dataclass
class _Record:
    """`blocks` are the landmarks and then each curve: how many rows are announced, and the rows."""

    blocks: list[tuple[int, list[fields.Line]]]
    keywords: dict[str, str] = field(default_factory=dict)
    remark: str = ""


def read(text: str) -> list[Specimen]:
    records: list[_Record] = []
    for line in fields.numbered_lines(text):
        keyword = _KEYWORD.fullmatch(line[1])
        key, value = (keyword[1].upper(), keyword[2]) if keyword else ("", "")
        if key in ("LM", "LM3"):
            count, *name = value.split(maxsplit=1) or [""]
            records.append(_Record([(fields.count(count, "landmarks"), [])], {"ID": "".join(name)}))
        elif not records:
            continue
        elif key == "POINTS":
            records[-1].blocks.append((fields.count(value, "curve points"), []))
        elif key == "COMMENT" and is_remark(value):
            records[-1].remark = value
        elif key:
            records[-1].keywords[key] = value
        else:
            records[-1].blocks[-1][1].append(line)
    return [_specimen(record) for record in records]


def write(specimens: Sequence[Specimen]) -> str:
    lines = []
    for specimen in specimens:
        landmarks, *curves = _blocks(specimen)
        lines += [f"LM3={len(landmarks)}", *landmarks]
        lines += [f"CURVES={len(curves)}"] if curves else []
        for curve in curves:
            lines += [f"POINTS={len(curve)}", *curve]
        lines += [f"ID={fields.as_word(specimen.name)}", f"COMMENT={remark_on(specimen)}"]
    return "\n".join(lines) + "\n"


def _curve_point(curve: int, index: int) -> str:
    return f"C{curve:03}-{index:03}"


def _blocks(specimen: Specimen) -> list[list[str]]:
    """Rows of the landmarks, then of each curve if the list ends with whole curves."""
    rows = [" ".join(fields.spell(slot.position, "NA")) for slot in specimen.slots]
    names = specimen.names
    start = names.index(_FIRST_CURVE_POINT) if _FIRST_CURVE_POINT in names else len(names)
    curves: list[list[str]] = []
    for name, row in zip(names[start:], rows[start:], strict=True):
        if name == _curve_point(len(curves), 0):
            curves.append([])
        elif name != _curve_point(len(curves) - 1, len(curves[-1])):
            return [rows]
        curves[-1].append(row)
    return [rows[:start], *curves]


def _specimen(record: _Record) -> Specimen:
    slots = []
    for block, (announced, rows) in enumerate(record.blocks):
        fields.check_count(len(rows), announced, "points for a specimen")
        if rows and all(len(row.split()) == 2 for _, row in rows):
            raise MalformedError(fields.FLAT)
        for index, row in enumerate(rows):
            position = fields.point_on(row)
            is_missing = position == _MISSING and not record.remark
            name = _curve_point(block - 1, index) if block else ""
            slots.append(Slot(name, None if is_missing else position))
    keywords = record.keywords
    name = fields.from_word(keywords["ID"])
    if not name or (name.isdigit() and not record.remark):  # tpsDig numbers its specimens
        name = keywords.get("IMAGE") or name
    specimen = with_remark(Specimen(name, tuple(slots)), record.remark)
    if not (written := keywords.get("SCALE")):
        return specimen
    if not (scale := fields.number(written)) or not scale > 0:
        raise MalformedError(f"its SCALE is {written[:40]!r}, not a positive number")
    return replace(specimen.scaled((scale, scale, scale)), mm_per_unit=None)
