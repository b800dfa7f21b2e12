"""Working out a table's separator, where its rows start, and what its columns hold."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import islice, starmap

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Space

_SEPARATORS = "\t;|, "  # a comma may be a decimal mark, and a blank may be within a name
_MOST_TITLE_ROWS = 50
_AXES: dict[str, Space | None] = {"xyz": None, "lps": "LPS", "ras": "RAS"}
_ROLES = {
    "specimen": "specimen scan subject individual case file filename mesh sample patient",
    "name": "name label landmark point lm",
    "id": "id",
    "status": "status",
    "unit": "unit units",
    "defined": "defined",
    "description": "description desc",
}
_UNIT = re.compile(r"(.+?)[\s_]?(?:[(\[](\S+)[)\]]|(?<=[\s_])(mm|cm|um|m))", re.I | re.S)
_AXIS_LAST = re.compile(r"(.+?)[\s._-]?([xyz])", re.I | re.S)
_AXIS_FIRST = re.compile(r"([xyz])[\s._-]?(.+)", re.I | re.S)
_NOT_NAMES = {"pos", "position", "coord", "coordinate"}

Axes = tuple[int, int, int]


@dataclass(frozen=True)
class Layout:
    """A long table has one unnamed entry in `points`. A wide one has a row for each specimen."""

    separator: str
    first_line: int
    points: dict[str, Axes]
    columns: dict[str, int] = field(default_factory=dict)
    header: list[str] = field(default_factory=list)
    unit: str = ""
    space: Space | None = None


def find_layout(text: str) -> Layout:
    start = text[: 1 << 20]
    openings = {each: _opening(start, each) for each in _SEPARATORS}
    missing: list[Layout] = []  # rows without numbers: missing points, or titles with empty cells
    for index in range(_MOST_TITLE_ROWS):
        rows = [(each, *found[index]) for each, found in openings.items() if index < len(found)]
        if headed := next(filter(None, starmap(_from_header, rows)), None):
            return _below_units(headed, openings[headed.separator][index + 1 : index + 2])
        for separator, line, cells in rows:
            if (layout := _from_first_row(separator, line, cells)) is None:
                continue
            if sum(map(_is_value, cells)) < 3:
                missing += [layout] if index == 0 or any(map(str.strip, cells)) else []
                continue
            _check_titles(openings[separator][:index])
            return next((m for m in missing if replace(m, first_line=line) == layout), layout)
    raise MalformedError("it is not a landmark file: it has no rows of x, y and z")


def with_whole_name(cells: list[str]) -> list[str]:
    """Undoes the splitting of a name such as `Nose tip` in a row that blanks separate."""
    if len(cells) > 4 and all(fields.number(cell) is None for cell in cells[:-3]):
        return [" ".join(cells[:-3]), *cells[-3:]]
    return cells


def is_comment(cells: list[str]) -> bool:
    """A row that starts with `#1` or `#DIV/0!` and goes on with numbers is not one."""
    mark = cells[0].partition(" ")[0]
    return mark in ("#", "//") or (mark.startswith(("#", "//")) and sum(map(_is_value, cells)) < 2)


def _opening(text: str, separator: str) -> list[tuple[int, list[str]]]:
    try:
        return list(islice(fields.rows(text, separator), _MOST_TITLE_ROWS))
    except MalformedError:  # with the wrong separator, a whole row is one overlong cell
        return []


def _check_titles(rows: list[tuple[int, list[str]]]) -> None:
    """A first row with a slip in it must not be skipped as if it were a title."""
    for line, cells in rows:
        numbers = sum(_is_value(cell) for cell in cells)
        if numbers >= 2 and len(cells) - numbers <= 2 and not is_comment(cells):
            raise MalformedError(f"line {line} is neither a title nor a row of x, y and z")


def _is_value(cell: str) -> bool:
    value = fields.number(cell)
    return value is not None and not math.isnan(value)


def _from_header(separator: str, line: int, cells: list[str]) -> Layout | None:
    if separator == " " and cells[:1] == ["#"]:
        cells = cells[1:]
    titles, unit = [], ""
    for cell in cells:
        title = cell.strip().lstrip("#/ ")[:200]
        if (measured := _UNIT.fullmatch(title)) and fields.unit_length(measured[2] or measured[3]):
            title, unit = measured[1], measured[2] or measured[3]
        titles.append(title)
    lowered = [title.lower() for title in titles]
    letters = next((each for each in _AXES if set(each) <= set(lowered)), "")
    if letters:
        if any(lowered.count(letter) > 1 for letter in letters):
            raise MalformedError(f"line {line} has several {letters[0]} columns; name each point")
        x, y, z = map(lowered.index, letters)
        points = {"": (x, y, z)}
    elif not (points := _wide_points(titles)):
        return None
    columns = _columns(lowered, points)
    return Layout(separator, line + 1, points, columns, cells, unit, _AXES.get(letters))


def _below_units(layout: Layout, following: list[tuple[int, list[str]]]) -> Layout:
    """A header may have a second row that gives each column's unit."""
    for line, cells in following:
        axes = next(iter(layout.points.values()))
        units = {cells[column].strip("()[] ") for column in axes if column < len(cells)}
        is_bare = all(cell.strip() in ("", "-") or cell[:1] in "([" for cell in cells)
        if len(units) == 1 and fields.unit_length(unit := units.pop()):
            return replace(layout, first_line=line + 1, unit=unit)
        if is_bare and layout.columns:
            return replace(layout, first_line=line + 1)
    return layout


def _wide_points(titles: list[str]) -> dict[str, Axes]:
    """From titles such as prn_x, prn_y, prn_z or X1, Y1, Z1."""
    for pattern, name, axis in ((_AXIS_LAST, 1, 2), (_AXIS_FIRST, 2, 1)):
        found: dict[str, dict[str, int]] = {}
        for column, title in enumerate(titles):
            if match := pattern.fullmatch(title):
                found.setdefault(match[name], {})[match[axis].lower()] = column
        points = {key: (at["x"], at["y"], at["z"]) for key, at in found.items() if len(at) == 3}
        if len(points) == 1 and next(iter(points)).lower() in _NOT_NAMES:
            return {"": next(iter(points.values()))}
        if points:
            if partial := [key for key, at in found.items() if len(at) == 2]:
                raise MalformedError(f"{partial[0]} has only two of the columns x, y and z")
            return points
    return {}


def _columns(titles: list[str], points: dict[str, Axes]) -> dict[str, int]:
    words = [re.sub(r"(?<=\w)[\s_]?(?:id|name)$", "", title) for title in titles]
    columns = {}
    for role, spellings in _ROLES.items():
        if known := [words.index(word) for word in spellings.split() if word in words]:
            columns[role] = known[0]
    first = min(min(axes) for axes in points.values())
    unknown = [column for column in range(first) if column not in columns.values()]
    key = "name" if "" in points else "specimen"
    if key == "specimen" and "name" in columns:
        columns.setdefault(key, columns.pop("name"))
    if key not in columns and (unknown or "id" in columns):
        columns[key] = columns.pop("id") if "id" in columns else unknown[-1]
    return columns


def _from_first_row(separator: str, line: int, cells: list[str]) -> Layout | None:
    """`x y z`, with a name or an index before it, or a specimen and a name, or a name after it."""
    if not cells or is_comment(cells):
        return None
    cells = with_whole_name(cells) if separator == " " else cells
    kinds = "".join("t" if fields.number(cell) is None else "n" for cell in cells)
    while len(kinds) > 3 and not cells[len(kinds) - 1].strip() and "nnn" in kinds[:-1]:
        kinds = kinds[:-1]
    if kinds == "nnn":
        return Layout(separator, line, {"": (0, 1, 2)})
    if kinds == "nnnt":
        return Layout(separator, line, {"": (0, 1, 2)}, {"name": 3})
    if kinds == "tnnn":
        return Layout(separator, line, {"": (1, 2, 3)}, {"name": 0})
    if kinds == "nnnn" and cells[0].strip().isdigit():
        return Layout(separator, line, {"": (1, 2, 3)}, {"index": 0})
    if kinds == "ttnnn":
        return Layout(separator, line, {"": (2, 3, 4)}, {"specimen": 0, "name": 1})
    if "nnn" in kinds and sum(map(_is_value, cells)) >= 3 and not separator.isspace():
        raise MalformedError(
            f"it is not clear which values of line {line} are x, y and z; add a header row"
        )
    return None
