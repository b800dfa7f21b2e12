"""A person's table of scans: whose face each one is, and which groups it belongs to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from facegui.core.errors import FileError, MalformedError, blaming
from facegui.formats.exchange import fields
from facegui.formats.exchange.files import text_of
from facegui.study.specimen_matching import pair_specimens

SUBJECT = "subject"
_SEPARATORS = "\t;|,"
_SCAN_HEADING = re.compile(r"(specimen|scan|file|path|mesh)[ _-]?(name|id|file|path)?", re.I)
_SUBJECT_HEADING = re.compile(r"subject([ _-]?id)?", re.I)
_MOST_NAMED = 10

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class _Reading:
    """The table as one separator splits it, with one column taken to name the scans."""

    rows: list[_Row]
    column: int
    specimens: dict[str, str]  # by the cell that names it

    @property
    def header(self) -> _Row | None:
        """Above the first scan, and below any title."""
        first = next(line for line, cells in self.rows if cells[self.column] in self.specimens)
        above = [row for row in self.rows if row[0] < first and any(row[1])]
        return max(above, key=self._likeness_to_a_header, default=None)

    @property
    def merit(self) -> tuple[bool, int, int]:
        """A heading comes first, since subjects' numbers can look like scans' names."""
        headings = self.header[1] if self.header else None
        is_headed = bool(headings and _SCAN_HEADING.fullmatch(headings[self.column]))
        return is_headed, len(self.specimens), sum(map(bool, headings or []))

    def _likeness_to_a_header(self, row: _Row) -> tuple[bool, bool, int]:
        cells = row[1]
        has_subject = any(map(_SUBJECT_HEADING.fullmatch, cells))
        return bool(_SCAN_HEADING.fullmatch(cells[self.column])), has_subject, sum(map(bool, cells))


def read_scan_table(
    path: Path, specimens: Sequence[str], report: Callable[[FileError], None] | None = None
) -> dict[str, dict[str, str]]:
    """Each specimen's cells that are not empty, by heading; the subject's heading is `subject`.

    A row names its scan by path, file name or stem. Rows that fit no scan or several, or that
    contradict each other, are named in a `FileError`. It is raised, unless there is a `report`
    to take it; then the other rows are returned.
    """
    with blaming(path):
        reading = _best_reading(unicodedata.normalize("NFC", text_of(path)), specimens)
        said = _values_by_name(reading)
    table = {
        reading.specimens[name]: versions[0]
        for name, versions in said.items()
        if name in reading.specimens and len(versions) == 1
    }
    unmatched = [name for name in said if name not in reading.specimens]
    contradicted = [name for name, versions in said.items() if len(versions) > 1]
    causes = [
        f"{cause}: {_listed(names)}"
        for cause, names in (
            ("these rows fit no scan, or do not single one out", unmatched),
            ("these scans have rows that disagree", contradicted),
        )
        if names
    ]
    if causes:
        error = FileError(path, "; ".join(causes))
        if report is None:
            raise error
        report(error)
    return table


def _best_reading(text: str, specimens: Sequence[str]) -> _Reading:
    readings = []
    for separator in [each for each in _SEPARATORS if each in text]:
        try:
            split = list(fields.rows(text, separator))
        except MalformedError:  # with the wrong separator, a whole row is one overlong cell
            continue
        width = max(len(cells) for _, cells in split)
        rows = [
            (line, [*map(fields.from_cell, cells), *[""] * (width - len(cells))])
            for line, cells in split
        ]
        for column in range(width):
            names = list(dict.fromkeys(cells[column] for _, cells in rows))
            if width > 1 and (pairs := pair_specimens(names, specimens)):
                found = {names[name]: specimens[scan] for name, scan in pairs.items()}
                readings.append(_Reading(rows, column, found))
    if not readings:
        example = f", such as {specimens[0]}" if specimens else ""
        raise MalformedError(
            f"no column singles out any of the scans{example};"
            " columns are separated by commas, semicolons or tabs"
        )
    return max(readings, key=lambda reading: reading.merit)


def _values_by_name(reading: _Reading) -> dict[str, list[dict[str, str]]]:
    """For each name in the column of scans, the different things that its rows say."""
    if reading.header is None:
        raise MalformedError("it has no row of headings, such as: scan,subject")
    header_line, header = reading.header
    headings = [SUBJECT if _SUBJECT_HEADING.fullmatch(cell) else cell for cell in header]
    if repeated := [name for name, count in Counter(headings).items() if name and count > 1]:
        raise MalformedError(f"it has two columns called {repeated[0]}")
    width = max(column for column, heading in enumerate(headings) if heading) + 1
    if headings[reading.column] != SUBJECT:
        headings[reading.column] = ""
    said: dict[str, list[dict[str, str]]] = {}
    for line, cells in reading.rows:
        name = cells[reading.column]
        if line <= header_line or cells == header or not name:
            continue
        if name in reading.specimens and any(cells[width:]):
            raise MalformedError(
                f"line {line} has more values than the table has headings;"
                " put quotes around any value that holds the separator"
            )
        values = {key: cell for key, cell in zip(headings, cells, strict=True) if key and cell}
        is_note = not values and name not in reading.specimens
        if not is_note and values not in said.setdefault(name, []):
            said[name].append(values)
    return said


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
