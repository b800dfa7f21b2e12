"""Work that its own folder would not take, kept in the user's folder until it can be saved."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from facegui.core.errors import FileError
from facegui.core.locations import user_folder
from facegui.formats.atomic import write_atomically


@dataclass(frozen=True)
class Unsaved:
    path: Path  # the landmark file that it is meant for
    base: bytes  # what that file held when the work began; empty if there was none
    content: bytes

    @classmethod
    def of(cls, path: Path) -> "Unsaved | None":
        return _read(_place(path))

    @classmethod
    def below(cls, folder: Path) -> Iterator["Unsaved"]:
        every = filter(None, map(_read, sorted((user_folder() / "unsaved").glob("[!.]*"))))
        return (each for each in every if each.path.is_relative_to(folder))

    def keep(self) -> bool:
        parts = (os.fsencode(self.path.absolute()), self.base.hex().encode(), self.content)
        try:
            write_atomically(_place(self.path), b"\0".join(parts))
        except FileError:
            return False
        return True

    def move_to(self, path: Path) -> None:
        if path != self.path and replace(self, path=path).keep():
            forget_unsaved(self.path)


def forget_unsaved(path: Path) -> None:
    with suppress(OSError):
        _place(path).unlink()


def _place(path: Path) -> Path:
    return user_folder() / "unsaved" / hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:24]


def _read(place: Path) -> Unsaved | None:
    with suppress(OSError, ValueError):
        path, base, content = place.read_bytes().split(b"\0", 2)
        return Unsaved(Path(os.fsdecode(path)), bytes.fromhex(base.decode()), content)
    return None
