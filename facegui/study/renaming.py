"""Labels follow their scan's bytes when it is renamed, renumbered or moved."""

import hashlib
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Review
from facegui.formats.landmark_json import read_labels
from facegui.study.discovery import LabelFile

_SHA256 = re.compile(rb'"sha256":\s*"([0-9a-f]{64})"')


class LabelIndex:
    """A study's landmark files by the scan that each was made for. They are read once."""

    def __init__(self, scans: Path, specimens: list[str], files: list[LabelFile]) -> None:
        self._scans, self._specimens = scans, set(specimens)
        self._files: dict[str, list[LabelFile]] = defaultdict(list)
        for file in files:
            with suppress(OSError):
                if file.path.is_file() and (found := _SHA256.search(file.path.read_bytes())):
                    self._files[found[1].decode()].append(file)

    def knows(self, specimen: str) -> bool:
        """False for a name that has appeared since, which may be a labelled scan's new one."""
        return specimen in self._specimens

    def bring_to(self, specimen: str, sha256: str) -> None:
        """A copy of a scan takes nothing from the original."""
        for file in list(self._files.get(sha256, ())):
            if file.specimen == specimen or file_sha256(self._scans / file.specimen) == sha256:
                continue
            target = replace(file, specimen=specimen)
            with suppress(FaceguiError, OSError):
                if read_labels(file.path).scan_sha256 == sha256 and self._clear(target, sha256):
                    self._move(file, target, sha256)

    def _clear(self, file: LabelFile, sha256: str) -> bool:
        """Work on the scan that had this name before is put by, until that scan is opened."""
        if not file.path.exists():
            return True
        labels = read_labels(file.path)
        if not labels.checked_count and labels.review == Review():
            return True
        name = Path(file.specimen)
        aside = replace(
            file, specimen=name.with_name(f"was-{labels.scan_sha256[:12]}-{name.name}").as_posix()
        )
        if labels.scan_sha256 in ("", sha256) or aside.path.exists():
            return False
        self._move(file, aside, labels.scan_sha256)
        return True

    def _move(self, file: LabelFile, target: LabelFile, sha256: str) -> None:
        target.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.replace(target.path)
        self._files[sha256] = [target, *(each for each in self._files[sha256] if each != file)]


def file_sha256(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None
