"""Writing a file so that a crash leaves the old content or the new, never a mixture."""

import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from facegui.core.errors import blaming


def write_atomically(
    path: Path, content: bytes, last_check: Callable[[], None] = lambda: None
) -> None:
    """`last_check` runs just before the file is replaced, and may raise to prevent that."""
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    with blaming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # a new file, or a drive without permissions
                shutil.copymode(target, draft)
            last_check()
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
