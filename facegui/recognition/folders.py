"""The faces of a folder of scans, where one that cannot be used does not stop the rest."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from facegui.core.errors import FaceguiError, FileError, blaming
from facegui.core.progress import Progress, silent
from facegui.core.threads import in_threads
from facegui.formats.landmark_json import read_labels
from facegui.formats.scans import read_scan
from facegui.methods.pipeline import NoFaceError
from facegui.recognition.faces import LocatedFace, locate_face
from facegui.study.discovery import find_scans
from facegui.study.scan_table import read_scan_table
from facegui.study.study import Study

Result = TypeVar("Result")
Report = Callable[[FileError], None]


@contextmanager
def blaming_scan(path: Path) -> Iterator[None]:
    try:
        with blaming(path):
            yield
    except NoFaceError as error:
        raise FileError(path, str(error)) from error


def open_face(path: Path, progress: Progress = silent, *, use_checked: bool = True) -> LocatedFace:
    """A scan with the labels and the unit that its study has for it."""
    study = Study.around(path)
    return face_of(study, study.specimen(path), progress, use_checked=use_checked)


def face_of(
    study: Study, specimen: str, progress: Progress = silent, *, use_checked: bool = True
) -> LocatedFace:
    scan, label_path = read_scan(study.scans / specimen), study.label_path(specimen)
    labels = read_labels(label_path) if os.path.lexists(label_path) else None
    with blaming_scan(study.scans / specimen):
        unit = study.settings.mm_per_unit
        return locate_face(scan, labels, unit, progress, use_checked=use_checked)


def open_folder(folder: Path) -> tuple[Study, list[str]]:
    """The folder's study and its specimens. A study's subfolder has the study's labels and unit."""
    study = Study.open(folder)
    found = find_scans(study.scans)
    if not found:
        raise FileError(folder, "it holds no scans")
    if study.is_pinned:
        return study, found
    whole = Study.around(study.scans / "any")
    return whole, [whole.specimen(study.scans / name) for name in found]


def name_within(folder: Path, study: Study, specimen: str) -> str:
    """A specimen's path below the folder that was asked for."""
    path, top = study.scans / specimen, os.path.abspath(folder)  # noqa: PTH100 - keeps links
    return path.relative_to(top).as_posix() if path.is_relative_to(top) else specimen


def column_values(
    folders: Sequence[Path], column: str, table: Path | None, notice: Report
) -> dict[Path, str]:
    """What `table`, or without one each folder's study, says of each scan in that column."""
    rows: dict[Path, Mapping[str, str]] = {}
    names: dict[Path, str] = {}
    for study, specimens in map(open_folder, folders):
        names |= {study.scans / each: each for each in specimens}
        rows |= {study.scans / each: study.settings.scans.get(each, {}) for each in specimens}
    if table:
        paths = _table_names(names)
        rows = {paths[name]: row for name, row in read_scan_table(table, [*paths], notice).items()}
    values = {
        path: value
        for path, row in rows.items()
        for heading, value in row.items()
        if heading.casefold() == column.casefold() and value
    }
    if not values and table:
        others = ", ".join(dict.fromkeys(heading for row in rows.values() for heading in row))
        raise FileError(table, f"it gives no {column} for any scan; it has: {others or 'nothing'}")
    if not values:
        raise FaceguiError(f"The study gives no {column} for any scan; name a table with --table.")
    return values


def _table_names(specimens: Mapping[Path, str]) -> dict[str, Path]:
    """Whole paths, so that a row may give any ending of one.

    Where a specimen is also the ending of a deeper one, its row must mean the specimen itself.
    """
    counts = Counter(specimens.values())
    deeper = {name[at + 1 :] for name in counts for at, mark in enumerate(name) if mark == "/"}
    return {
        name if name in deeper and counts[name] == 1 else path.as_posix(): path
        for path, name in specimens.items()
    }


def each_specimen(
    work: Callable[[str], Result],
    specimens: Sequence[str],
    report: Report,
    progress: Progress = silent,
    jobs: int | None = 1,
) -> Iterator[tuple[str, Result]]:
    """In the order given, on `jobs` threads or with None one per core. Failures go to `report`."""

    def attempt(specimen: str) -> Result | FileError:
        try:
            return work(specimen)
        except FileError as error:
            return error

    progress("Reading scans", 0.0)
    outcomes = in_threads(attempt, specimens, jobs)
    for done, (specimen, outcome) in enumerate(zip(specimens, outcomes, strict=True), 1):
        if isinstance(outcome, FileError):
            report(outcome)
        else:
            yield specimen, outcome
        progress(f"Scan {done} of {len(specimens)}", done / len(specimens))
