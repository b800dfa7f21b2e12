"""Where exported landmarks may be written."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from facegui.core.errors import FileError
from facegui.formats.exchange.files import OWN, Format
from facegui.formats.landmark_json import read_labels
from facegui.formats.scans import SCAN_SUFFIXES
from facegui.formats.textures import IMAGE_SUFFIXES

_PARTS_OF_A_SCAN = (*SCAN_SUFFIXES, *IMAGE_SUFFIXES, ".mtl", ".ppm")
_NOT_IN_A_FILE_NAME = re.compile(r'[<>:"|?*\x00-\x1f]')


def paths_in(folder: Path, specimens: Sequence[str], suffix: str) -> list[Path]:
    """A file for each specimen, always within `folder`, since a name may come from any file."""
    paths: dict[str, tuple[Path, str]] = {}
    for specimen in specimens:
        parts = [part for part in re.split(r"[/\\]", specimen) if part.strip(". ")] or ["_"]
        path = folder / (_NOT_IN_A_FILE_NAME.sub("_", "/".join(parts)) + suffix)
        if (key := str(path).casefold()) in paths:  # many drives ignore letter case
            raise FileError(path, f"both {paths[key][1]} and {specimen} would be written here")
        paths[key] = path, specimen
    return [path for path, _ in paths.values()]


def identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def check_target(path: Path, format: Format, sources: Collection[tuple[int, int] | None]) -> None:
    """Raise `FileError` if writing would destroy a scan, a source or a person's points."""
    names = (path.name.lower(), os.path.realpath(path).lower())
    is_ours = any(name.endswith(OWN.suffixes) for name in names)
    if any(name.endswith(_PARTS_OF_A_SCAN) for name in names):
        raise FileError(path, "that is the name of a scan or its texture, which are never written")
    if is_ours and format is not OWN:
        raise FileError(path, f"that name is for facegui's own files, not for {format.title}")
    if (existing := identity(path)) is None:
        return
    if existing in sources:
        raise FileError(path, "it is the source; choose another name")
    try:
        checked = read_labels(path).checked_count
    except FileError as error:
        if is_ours:
            raise FileError(path, f"it may hold a person's points, and {error.cause}") from error
        return
    if checked:
        raise FileError(
            path, f"it holds {checked} points that a person checked; choose another name"
        )
