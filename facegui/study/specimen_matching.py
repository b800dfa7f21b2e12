"""Finding each scan's points: in a file of many specimens, or a folder of files."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facegui.core.errors import FileError
from facegui.core.progress import Progress, silent
from facegui.formats.exchange.files import (
    LANDMARK_SUFFIXES,
    OWN,
    read_specimens,
    without_suffix,
)
from facegui.formats.exchange.points import Specimen
from facegui.formats.scans import SCAN_SUFFIXES
from facegui.formats.textures import IMAGE_SUFFIXES
from facegui.study.discovery import files_below, find_label_files, natural_order
from facegui.study.name_matching import sole_matches

_Parts = tuple[str, ...]
_SUFFIXES = "|".join(map(re.escape, SCAN_SUFFIXES + IMAGE_SUFFIXES))
_ENDINGS = re.compile(rf"(?:{_SUFFIXES})?(?:[ _.-](?:landmarks|picked_points))?\Z", re.I)


@dataclass(frozen=True)
class Found:
    """A specimen, and the file that it came from."""

    path: Path
    specimen: Specimen


@dataclass(frozen=True)
class StudyPoints:
    by_scan: dict[str, Found]
    unclaimed: tuple[Found, ...]  # they fit no scan's name, or several
    failures: tuple[FileError, ...]


def find_study_points(
    source: Path, scans: Sequence[str], progress: Progress = silent
) -> StudyPoints:
    """`source` is a file or a folder, and `scans` are paths within the study."""
    if source.is_dir():
        found, failures = read_other_files(source, progress)
        if not found:
            found, unreadable = read_label_files(source, progress=progress)
            failures += unreadable
    else:
        found, failures = [Found(source, each) for each in read_specimens(source)], []
    pairs = pair_specimens([each.specimen.name for each in found], scans)
    return StudyPoints(
        {scans[scan]: found[index] for index, scan in sorted(pairs.items(), key=lambda p: p[1])},
        tuple(each for index, each in enumerate(found) if index not in pairs),
        tuple(failures),
    )


def read_label_files(
    folder: Path, label_set: str = "", progress: Progress = silent
) -> tuple[list[Found], list[FileError]]:
    files = [each for each in find_label_files(folder) if each.label_set == label_set]
    return _read_all([(each.path, each.specimen) for each in files], progress)


def read_other_files(
    folder: Path, progress: Progress = silent
) -> tuple[list[Found], list[FileError]]:
    """Every landmark file below `folder` that is not facegui's own."""
    names = (
        name
        for name in sorted(files_below(folder), key=natural_order)
        if name.lower().endswith(LANDMARK_SUFFIXES) and not name.lower().endswith(OWN.suffixes)
    )
    return _read_all([(folder / name, without_suffix(name)) for name in names], progress)


def pair_specimens(names: Sequence[str], scans: Sequence[str]) -> dict[int, int]:
    """For each index of `names` that can mean only one of `scans`, the index of that scan.

    Either may lack the other's leading folders. Extensions count first, and then do not.
    """
    pairs = sole_matches(enumerate(names), enumerate(scans))
    spellings: tuple[Callable[[str], _Parts], ...] = (_parts, _bare_parts)
    for spell in spellings:
        theirs, ours = list(map(spell, names)), list(map(spell, scans))
        for cut_theirs, cut_ours in ((False, False), (False, True), (True, False)):
            taken = set(pairs.values())
            free_theirs = {i: parts for i, parts in enumerate(theirs) if i not in pairs}
            free_ours = {i: parts for i, parts in enumerate(ours) if i not in taken}
            if cut_theirs:
                free_theirs = _cut_to(free_theirs, set(free_ours.values()))
            if cut_ours:
                free_ours = _cut_to(free_ours, set(free_theirs.values()))
            pairs |= sole_matches(free_theirs.items(), free_ours.items())
    return pairs


def _read_all(
    files: Sequence[tuple[Path, str]], progress: Progress
) -> tuple[list[Found], list[FileError]]:
    """A file of one specimen is named by its place, since a name within it may be out of date."""
    found, failures = [], []
    for done, (path, name) in enumerate(files):
        progress(f"Reading {path.name}", done / len(files))
        try:
            specimens = read_specimens(path)
        except FileError as error:
            failures.append(error)
            continue
        if len(specimens) == 1:
            specimens = [replace(specimens[0], name=name)]
        found += [Found(path, each) for each in specimens]
    return found, failures


def _cut_to(paths: dict[int, _Parts], wanted: set[_Parts]) -> dict[int, _Parts]:
    """Each path's longest ending that is wanted."""
    return {
        index: next((parts[at:] for at in range(len(parts)) if parts[at:] in wanted), ())
        for index, parts in paths.items()
    }


def _parts(name: str) -> _Parts:
    plain = unicodedata.normalize("NFC", name).strip().casefold().replace(" ", "_")
    return tuple(filter(None, re.split(r"[/\\]", plain)))


def _bare_parts(name: str) -> _Parts:
    return _parts(_ENDINGS.sub("", name))
