"""Earlier states of a scan's labels, kept in the user's folder and found by the scan's bytes."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.core.locations import user_folder
from facegui.formats.landmark_json import read_labels

_RECENT = 100  # states that are always kept; older ones are thinned to one a minute
_MINUTE_NS = 60 * 10**9


@dataclass(frozen=True)
class EarlierState:
    time: datetime
    labels: Labels


@dataclass(frozen=True)
class History:
    scan_sha256: str
    label_set: str

    @property
    def _folder(self) -> Path:
        return user_folder() / "history" / f"{self.scan_sha256[:24]}-{self.label_set}".rstrip("-")

    def keep(self, content: bytes) -> None:
        """A history that cannot be written must not stop the save itself."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            files, digest = self._files(), hashlib.sha256(content).hexdigest()[:12]
            if not (files and files[-1].stem.endswith(digest)):
                (self._folder / f"{time.time_ns()}-{digest}.json").write_bytes(content)
            for older, newer in pairwise(files[:-_RECENT]):
                if _nanoseconds(older) // _MINUTE_NS == _nanoseconds(newer) // _MINUTE_NS:
                    older.unlink()

    def states(self) -> list[EarlierState]:
        """Newest first."""
        states = []
        for path in reversed(self._files()):
            with suppress(FaceguiError):  # cut short by a crash
                when = datetime.fromtimestamp(_nanoseconds(path) / 1e9)
                states.append(EarlierState(when, read_labels(path)))
        return states

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*-*.json"))


def _nanoseconds(path: Path) -> int:
    return int(path.name.partition("-")[0])
