"""Taking turns at a file that people on several computers may change."""

import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import SoftFileLock, Timeout

from facegui.core.errors import FileError, blaming

_LONGEST_TURN_S = 10  # an older lock was left by a crash

# A lock that never expired would stop a whole study after one computer crashed.
warnings.filterwarnings("ignore", r"SoftFileLock\(lifetime")


@contextmanager
def exclusively(path: Path) -> Iterator[None]:
    # Shared drives often ignore the system's locks, but all can create a file exclusively.
    name = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
    lock = SoftFileLock(
        path.with_name(f".{name}.lock"), timeout=_LONGEST_TURN_S + 2, lifetime=_LONGEST_TURN_S
    )
    with blaming(path):
        try:
            lock.acquire(poll_interval=0.01)
        except Timeout as error:
            raise FileError(path, "someone else is changing it; try again") from error
        try:
            yield
        finally:
            lock.release()
