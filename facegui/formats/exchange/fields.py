"""Numbers, names and units as the text formats spell them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote, unquote

from facegui.core.errors import MalformedError
from facegui.core.landmarks import Point
from facegui.core.units import MM_PER_UNIT, Unit

FLAT = "its points are 2D, and facegui works with 3D points"
_MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-", "."}
_SPELLINGS = str.maketrans({",": ".", "\N{MINUS SIGN}": "-", "_": "x"})  # float() allows 1_0
_UNITS = MM_PER_UNIT | {"um": 0.001, "µm": 0.001, "μm": 0.001, "inch": 25.4, "inches": 25.4}
_METRE = re.compile(r"(milli|centi|micro|)met(?:er|re)s?")
_PREFIXES = {"milli": "mm", "centi": "cm", "micro": "um", "": "m"}
_UNSAFE_IN_A_CELL = re.compile(r"\A'*+(?:[=+\-@\s]|.*\s\Z)", re.S)
_UNSAFE_IN_A_WORD = re.compile(r"""[\s%=,;\x00-\x1f]|\A['"#\[]""")

Line = tuple[int, str]


def numbered_lines(text: str) -> list[Line]:
    """The lines that are not blank, stripped, each with its number."""
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return [(number, stripped) for number, line in lines if (stripped := line.strip())]


def rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """A table's rows, each with its line number. A space stands for any run of blanks."""
    if separator == " ":
        text = re.sub(r" +(?=[\r\n]|\Z)", "", re.sub(r"[ \t]+", " ", text))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise MalformedError(f"line {reader.line_num} is not a row of a table ({error})") from error


def encode_rows(table: Iterable[Sequence[object]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table)
    return text.getvalue()


def number(text: str) -> float | None:
    """NaN for the usual spellings of a missing value, and None for other text."""
    text = text.strip()
    if text.lower() in _MISSING:
        return math.nan
    try:
        value = float(text.translate(_SPELLINGS))
    except ValueError:
        return None
    return None if math.isinf(value) else value


def point(cells: Sequence[str], where: str) -> Point | None:
    if len(cells) != 3:
        raise MalformedError(f"{where} has {len(cells)} values where x, y and z should be")
    x, y, z = values = [number(cell) for cell in cells]
    if x is None or y is None or z is None:
        raise MalformedError(f"{where}: {cells[values.index(None)][:40]!r} is not a number")
    missing = math.isnan(x) + math.isnan(y) + math.isnan(z)
    if missing in (1, 2):
        raise MalformedError(f"{where} has only some of x, y and z")
    return None if missing else (x, y, z)


def point_on(line: Line) -> Point | None:
    return point(line[1].split(), f"line {line[0]}")


def count(text: str, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()):
        raise MalformedError(f"its number of {what} is {text[:40]!r}, not a whole number")
    return int(text)


def check_count(found: int, promised: int, what: str) -> None:
    if found != promised:
        cause = "cut short" if found < promised else "damaged"
        raise MalformedError(f"it is {cause}: it announces {promised:,} {what} and has {found:,}")


def spell(position: Point | None, missing: str) -> list[str]:
    """With every digit, so that reading gives the very same numbers."""
    return [missing] * 3 if position is None else [repr(float(value)) for value in position]


def unit_name(mm_per_unit: float | None) -> str:
    if mm_per_unit is None:
        return "unknown"
    if mm_per_unit in MM_PER_UNIT.values():
        return Unit(mm_per_unit).name
    return "um" if mm_per_unit == _UNITS["um"] else f"{mm_per_unit!r} mm per unit"


def unit_length(name: str) -> float | None:
    """The inverse of `unit_name`, which also takes the names that people write."""
    name = name.strip().lower()
    if metric := _METRE.fullmatch(name):
        name = _PREFIXES[metric[1]]
    if name.endswith(" mm per unit"):
        length = number(name.removesuffix(" mm per unit"))
        return length if length and length > 0 else None
    return _UNITS.get(name)


def as_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text, and keeps its blanks."""
    return f"'{text}" if _UNSAFE_IN_A_CELL.match(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _UNSAFE_IN_A_CELL.match(cell[1:]) else cell.strip()


def as_word(text: str) -> str:
    """For formats that split at blanks or give some marks a meaning: `a b` becomes `a%20b`."""
    return _UNSAFE_IN_A_WORD.sub(lambda mark: quote(mark[0]), text)


def from_word(word: str) -> str:
    return unquote(word)
