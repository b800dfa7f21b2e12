"""One landmark file, read and written so that nobody's work is lost."""

import hashlib
from contextlib import suppress
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError, blaming
from facegui.core.landmarks import Labels
from facegui.formats.atomic import write_atomically
from facegui.formats.landmark_json import decode_labels, encode_labels
from facegui.formats.limits import MOST_LANDMARK_BYTES, read_bytes
from facegui.formats.locking import exclusively
from facegui.study.history import History
from facegui.study.unsaved import Unsaved, forget_unsaved


class ConflictError(FileError):
    """The file is no longer what was last read or written here."""


class LabelStore:
    """Without a `history` it is a program's, and keeps nothing in the user's folder."""

    def __init__(self, path: Path, history: History | None = None) -> None:
        self.path, self._history = path, history
        self._seen = b""  # the file as it was last read or written here
        self.base: Labels | None = None  # what it held then

    def load(self) -> Labels | None:
        """None without a file. After a `FileError` saving is refused, and the file is left."""
        content = self._read()
        with blaming(self.path):
            self.base = None if content is None else decode_labels(content)
        self._seen = content or b""
        if content and self._history and self.base and self.base.checked_count:
            self._history.keep(content)
        return self.base

    def save(self, labels: Labels) -> None:
        content = encode_labels(labels)
        try:
            with exclusively(self.path):
                write_atomically(self.path, content, self._check_unchanged)
        except FileError:
            if self._history:
                Unsaved(self.path, self._seen, content).keep()
            raise
        finally:
            if self._history:
                self._history.keep(content)
        self._seen, self.base = content, labels
        if self._history:
            self.forget_unsaved()

    def recover(self) -> Labels | None:
        """Work that could not be saved last time. Call after `load`.

        If the file has changed since, the next save reports the conflict.
        """
        if (unsaved := Unsaved.of(self.path)) and unsaved.content != self._seen:
            with suppress(FaceguiError):
                labels = decode_labels(unsaved.content)
                self.base = decode_labels(unsaved.base) if unsaved.base else None
                self._seen = unsaved.base
                return labels
        return None

    def forget_unsaved(self) -> None:
        forget_unsaved(self.path)

    def move_to(self, path: Path) -> None:
        if unsaved := Unsaved.of(self.path):
            unsaved.move_to(path)
        self.path = path

    def is_unreadable(self) -> bool:
        try:
            decode_labels(self._read() or b"")
        except FaceguiError:
            return self.path.is_file()
        return False

    def set_aside(self) -> Path:
        """Rename a file that cannot be read, at a person's request, so that saving can go on."""
        digest = hashlib.sha256(self._read() or b"").hexdigest()
        aside = self.path.with_name(f"{self.path.name}.{digest[:8]}.unreadable")
        with blaming(self.path):
            self.path.rename(aside)
        self._seen, self.base = b"", None
        return aside

    def holds_a_copy_of(self, labels: Labels) -> bool:
        """Whether work that could not be saved is safe in the user's own folder."""
        unsaved = Unsaved.of(self.path)
        return unsaved is not None and unsaved.content == encode_labels(labels)

    def _read(self) -> bytes | None:
        with blaming(self.path):
            try:
                return read_bytes(self.path, MOST_LANDMARK_BYTES)
            except (FileNotFoundError, NotADirectoryError):
                return None

    def _check_unchanged(self) -> None:
        if (content := self._read()) is not None and (content != self._seen or not content):
            with blaming(self.path):
                decode_labels(content)  # says so if the file is damaged or newer
            raise ConflictError(self.path, "someone else changed it after it was opened here")
