"""One landmark file, read and written so that nobody's work is lost."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError, blaming
from facegui.core.landmarks import Labels
from facegui.core.locations import user_folder
from facegui.formats.atomic import write_atomically
from facegui.formats.landmark_json import decode_labels, encode_labels
from facegui.formats.limits import MOST_LANDMARK_BYTES, read_bytes
from facegui.study.history import History


class ConflictError(FileError):
    """The file is no longer what was last read or written here."""


class LabelStore:
    def __init__(self, path: Path, history: History | None = None) -> None:
        self.path, self._history = path, history
        self._seen = _digest(None)
        self.base: Labels | None = None  # what the file held then

    def load(self) -> Labels | None:
        """None without a file. After a `FileError` saving is refused, and the file is left."""
        content = self._read()
        with blaming(self.path):
            self.base = None if content is None else decode_labels(content)
        self._seen = _digest(content)
        if content is not None and self._history and self.base and self.base.checked_count:
            self._history.keep(content)
        return self.base

    def save(self, labels: Labels) -> None:
        content = encode_labels(labels)
        try:
            write_atomically(self.path, content, self._check_unchanged)
        except FileError:
            self._keep_unsaved(content)
            raise
        finally:
            if self._history:
                self._history.keep(content)
        self._seen, self.base = _digest(content), labels
        self.forget_unsaved()

    def recover(self) -> Labels | None:
        """Work that could not be saved last time. Call after `load`.

        If the file has changed since, the next save reports the conflict.
        """
        with suppress(OSError, FaceguiError):
            seen, _, content = self._unsaved.read_bytes().partition(b"\n")
            labels = decode_labels(content)
            if seen != self._seen:
                self._seen, self.base = seen, None
            return labels
        return None

    def forget_unsaved(self) -> None:
        with suppress(OSError):
            self._unsaved.unlink()

    def move_to(self, path: Path) -> None:
        self.forget_unsaved()
        self.path = path

    def is_unreadable(self) -> bool:
        try:
            decode_labels(self._read() or b"")
        except FaceguiError:
            return self.path.is_file()
        return False

    def set_aside(self) -> Path:
        """Rename a file that cannot be read, at a person's request, so that saving can go on."""
        aside = self.path.with_name(
            f"{self.path.name}.{_digest(self._read())[:8].decode()}.unreadable"
        )
        with blaming(self.path):
            self.path.rename(aside)
        self._seen, self.base = _digest(None), None
        return aside

    def holds_a_copy_of(self, labels: Labels) -> bool:
        """Whether work that could not be saved is safe in the user's own folder."""
        with suppress(OSError):
            return self._unsaved.read_bytes().partition(b"\n")[2] == encode_labels(labels)
        return False

    @property
    def _unsaved(self) -> Path:
        name = hashlib.sha256(os.fsencode(self.path.absolute())).hexdigest()[:24]
        return user_folder() / "unsaved" / name

    def _keep_unsaved(self, content: bytes) -> None:
        if self._history:
            with suppress(FileError):
                write_atomically(self._unsaved, self._seen + b"\n" + content)

    def _read(self) -> bytes | None:
        with blaming(self.path):
            try:
                return read_bytes(self.path, MOST_LANDMARK_BYTES)
            except (FileNotFoundError, NotADirectoryError):
                return None

    def _check_unchanged(self) -> None:
        content = self._read()
        if content is not None and _digest(content) != self._seen:
            with blaming(self.path):
                decode_labels(content)  # says so if the file is damaged or newer
            raise ConflictError(self.path, "someone else changed it after it was opened here")


def _digest(content: bytes | None) -> bytes:
    return b"" if content is None else hashlib.sha256(content).hexdigest().encode()
