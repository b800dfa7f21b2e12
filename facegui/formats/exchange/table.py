"""CSV and plain text tables. BU-3DFE's `.bnd` is one: a vertex index, then x, y and z."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from facegui.core.errors import MalformedError
from facegui.core.landmarks import Status
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen
from facegui.formats.exchange.remarks import described_status
from facegui.formats.exchange.table_layout import Layout, find_layout, is_comment, with_whole_name

_HEADER = ("specimen", "name", "x", "y", "z", "status", "unit")
_STATUSES = {status.value: status for status in Status}

_Row = tuple[int, list[str]]


def read(text: str) -> list[Specimen]:
    layout = find_layout(text)
    if "id" in layout.columns and "specimen" not in layout.columns:
        layout = _with_id_as_specimen(text, layout)
    slots: dict[str, list[Slot]] = {}
    units: dict[str, float] = {}
    marks: dict[str, str] = {}
    specimen = ""
    for line, cells in _body(text, layout):
        said = {role: cells[column] for role, column in layout.columns.items()}
        specimen = fields.from_cell(said.get("specimen", "")) or specimen  # as in merged cells
        status = _STATUSES.get(said.get("status", "").strip().lower())
        status = status or described_status(said.get("description", ""))
        is_defined = said.get("defined", "").strip().lower() not in ("0", "false")
        for name, axes in layout.points.items():
            values = [cells[column] for column in axes]
            position = fields.point(values, f"line {line}") if is_defined else None
            if position:
                _check_decimal_marks(marks, values, line)
            name = name or fields.from_cell(said.get("name", ""))
            slots.setdefault(specimen, []).append(Slot.read(name, position, status))
        unit = fields.unit_length(said.get("unit", "")) or fields.unit_length(layout.unit)
        if unit and units.setdefault(specimen, unit) != unit:
            raise MalformedError(f"line {line} changes the unit within one specimen")
    return [
        Specimen(name, tuple(own), units.get(name), layout.space) for name, own in slots.items()
    ]


def write(specimens: Sequence[Specimen], separator: str = ",") -> str:
    rows: list[Sequence[str]] = [_HEADER]
    for specimen in specimens:
        name, unit = fields.as_cell(specimen.name), fields.unit_name(specimen.mm_per_unit)
        rows += [
            [
                name,
                fields.as_cell(slot.name),
                *fields.spell(slot.position, ""),
                slot.status or "",
                unit,
            ]
            for slot in specimen.named().slots
        ]
    return fields.encode_rows(rows, separator)


def _body(text: str, layout: Layout) -> Iterator[_Row]:
    """The rows that hold a point, each with a cell for every column."""
    coordinates = [column for axes in layout.points.values() for column in axes]
    needed = max(coordinates) + 1
    width = max(needed, len(layout.header), *(column + 1 for column in layout.columns.values()))
    gap = 0
    for line, cells in fields.rows(text, layout.separator):
        if line < layout.first_line or cells == layout.header:
            continue
        if not any(map(str.strip, cells)):
            gap = gap or (line if len(cells) >= 3 and not layout.columns else 0)
            continue
        if is_comment(cells) and (len(cells) < needed or not layout.header):
            continue
        if layout.separator == " " and layout.columns == {"name": 0}:
            cells = with_whole_name(cells)
        if gap:
            raise MalformedError(
                f"line {gap} has empty cells and the points have no names;"
                " write NA there for a missing point, or delete the line"
            )
        if len(cells) < needed:
            raise MalformedError(f"line {line} is cut short: it has {len(cells)} of {width} values")
        if any(map(str.strip, cells[width:])):
            raise MalformedError(
                f"line {line} has {len(cells)} values where the table has {width} columns;"
                " put quotes around any value that holds the separator"
            )
        cells += [""] * (width - len(cells))
        if not _is_aside(cells, layout):
            yield line, cells


def _is_aside(cells: list[str], layout: Layout) -> bool:
    """A spreadsheet's row of totals, or a note below the table."""
    if layout.header and cells[0].strip().lower() in ("total", "sum", "mean", "average"):
        return not any(cells[c].strip() for c in layout.columns.values() if c > 0)
    filled = [column for column, cell in enumerate(cells) if cell.strip()]
    return "name" in layout.columns and filled == [layout.columns.get("specimen")]


def _with_id_as_specimen(text: str, layout: Layout) -> Layout:
    """A column called id numbers the points, unless its values repeat."""
    column = layout.columns["id"]
    ids = [cells[column] for _, cells in _body(text, layout)]
    if len(set(ids)) == len(ids):
        return layout
    return replace(layout, columns=layout.columns | {"specimen": column})


def _check_decimal_marks(seen: dict[str, str], values: list[str], line: int) -> None:
    """Where both marks occur, one of them may be grouping thousands."""
    joined = "".join(values)
    for mark in ".,":
        if mark not in seen and mark in joined:
            seen[mark] = f"{next(value for value in values if mark in value)!r} on line {line}"
    if len(seen) == 2:
        raise MalformedError(f"it has both {seen['.']} and {seen[',']}; use one decimal mark")
