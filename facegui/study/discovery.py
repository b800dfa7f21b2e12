"""Finding the scans and landmark files below a folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from facegui.core.errors import FileError
from facegui.formats.landmark_json import SUFFIX
from facegui.formats.scans import SCAN_SUFFIXES

_SCAN_NAME = rf".+(?:{'|'.join(map(re.escape, SCAN_SUFFIXES))})"
_LABEL_NAME = re.compile(rf"({_SCAN_NAME}|.+?)(?:\.([\w-]+))??{re.escape(SUFFIX)}", re.I | re.S)
_DIGITS = re.compile(r"([0-9]+)")


@dataclass(frozen=True)
class LabelFile:
    """A specimen is a scan's path within its study. The main set of labels has no name."""

    specimen: str
    label_set: str
    folder: Path

    @property
    def path(self) -> Path:
        infix = f".{self.label_set}" if self.label_set else ""
        return self.folder / f"{self.specimen}{infix}{SUFFIX}"


def find_scans(folder: Path) -> list[str]:
    """Specimens, in the order that a person counts them: scan2 before scan10."""
    names = (name for name in files_below(folder) if name.lower().endswith(SCAN_SUFFIXES))
    return sorted(names, key=natural_order)


def find_label_files(folder: Path, *, below: bool = True) -> list[LabelFile]:
    files = files_below(folder) if below else (path.name for path in folder.iterdir())
    names = (name for name in files if name.endswith(SUFFIX))
    matches = filter(None, map(_LABEL_NAME.fullmatch, sorted(names, key=natural_order)))
    return [LabelFile(match[1], match[2] or "", folder) for match in matches]


def natural_order(name: str) -> list[str | int]:
    parts = _DIGITS.split(name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def files_below(folder: Path) -> Iterator[str]:
    """Hidden files are left out: macOS leaves a `._a.obj` beside each `a.obj` on shared drives."""
    if not folder.is_dir():
        raise FileError(folder, "no such folder")
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        place = os.path.realpath(parent)
        if place in visited:  # a link that leads back up
            folders.clear()
            continue
        visited.add(place)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        within = Path(parent).relative_to(folder).as_posix()
        prefix = "" if within == "." else f"{within}/"
        yield from (prefix + name for name in files if not name.startswith("."))
