"""Saving edits within a second, and keeping them when that fails."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from facegui.core.errors import FaceguiError, FileError
from facegui.gui.notices import Notices
from facegui.gui.worker import Worker
from facegui.study.document import Document
from facegui.study.store import ConflictError

_DELAY_MS, _RETRY_MS = 250, 5000


class Saver(QObject):
    """A document stays here until it is saved, whether or not it is still on screen."""

    saved = Signal(object)
    state_changed = Signal()

    def __init__(self, notices: Notices, parent: QObject) -> None:
        super().__init__(parent)
        self._notices = notices
        self.worker = Worker(self)  # its own, so that no long job delays a save
        self.pending: dict[Path, Document] = {}
        self.failing: dict[Path, str] = {}
        self.other_choices: dict[str, Callable[[], object]] = {}
        self._soon = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        for timer in (self._soon, self._retry):
            timer.timeout.connect(self.flush)

    def note(self, document: Document) -> None:
        if document.has_unsaved_work:
            self.pending[document.store.path] = document
            if not self._soon.isActive():  # not restarted, or steady work would never be saved
                self._soon.start()
        self.state_changed.emit()

    def flush(self) -> None:
        for document in self.pending.values():
            self.save(document)

    def save(self, document: Document, *, is_asked_for: bool = False) -> None:
        if is_asked_for:
            self.failing.pop(document.store.path, None)
        self.worker.submit(
            "Saving",
            lambda _: document.save(),
            lambda _: self._succeeded(document),
            partial(self._failed, document),
        )

    def save_now(self) -> list[Document]:
        """Before quitting. Returns the documents whose work is on no disk at all."""
        for document in list(self.pending.values()):
            with suppress(FileError):
                document.save()
                self._succeeded(document)
        return [
            each for each in self.pending.values() if not each.store.holds_a_copy_of(each.labels)
        ]

    def drop(self, document: Document) -> None:
        """Its work has gone elsewhere, or has been given up."""
        path = document.store.path
        self.pending.pop(path, None)
        self.failing.pop(path, None)
        self._notices.clear(f"save {path}")
        self.state_changed.emit()

    def _succeeded(self, document: Document) -> None:
        if not document.has_unsaved_work:
            self.drop(document)
        self._notices.clear("scan unreadable")
        self.saved.emit(document)

    def _failed(self, document: Document, error: Exception) -> None:
        path = document.store.path
        self._retry.start()
        if self.failing.get(path) == str(error):
            return
        self.failing[path] = str(error)
        self.state_changed.emit()
        if not isinstance(error, FaceguiError):
            self._notices.fail(error)
            return
        choices: dict[str, Callable[[], object]] = {
            "Try again": partial(self.save, document, is_asked_for=True),
            **self.other_choices,
        }
        if isinstance(error, ConflictError):
            choices = {
                "Keep both": partial(self._resolve, document, document.merge),
                "Use theirs": partial(self._resolve, document, document.take_theirs),
            }
        elif document.store.is_unreadable():
            choices = {
                "Set that file aside and save": partial(
                    self._resolve, document, document.store.set_aside
                )
            }
        message = f"Not saved. {error}. Your work is kept, and the file is as it was."
        self._notices.post(f"save {path}", message, "error", choices)

    def _resolve(self, document: Document, resolve: Callable[[], object]) -> None:
        resolve()
        self.drop(document)
        self.note(document)
