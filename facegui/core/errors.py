"""Errors whose message is written for the person at the keyboard."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FaceguiError(Exception):
    """Something that a person can understand and act on."""


class MalformedError(FaceguiError):
    """What is wrong with some content; `blaming` adds which file it came from."""


class FileError(FaceguiError):
    """A file that cannot be used, and why."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn bad content and failed reads or writes into a `FileError` that names `path`."""
    try:
        yield
    except MalformedError as error:
        raise FileError(path, str(error)) from error
    except OSError as error:
        raise FileError(path, (error.strerror or str(error)).lower()) from error
