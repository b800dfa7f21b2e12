"""The largest inputs that are accepted. Anything past them is refused before it is loaded."""

import stat
from pathlib import Path

from facegui.core.errors import MalformedError

MOST_TRIANGLES = 20_000_000
MOST_VERTICES = 20_000_000
MOST_SCAN_BYTES = 3 << 30
MOST_TEXTURE_BYTES = 1 << 30
MOST_TEXTURE_PIXELS = 16_384**2
MOST_LANDMARK_BYTES = 64 << 20
MOST_TABLE_BYTES = 256 << 20
MOST_UNPACKED_BYTES = 512 << 20
MOST_MODEL_BYTES = 1 << 30


def read_bytes(path: Path, most: int) -> bytes:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise MalformedError("it is a folder or a device, not a file")
    check_bytes(status.st_size, most)
    return path.read_bytes()


def check_bytes(size: int, most: int) -> None:
    if size > most:
        raise MalformedError(f"it holds {size >> 20:,} MB, past the limit of {most >> 20:,} MB")


def check_mesh_size(vertices: int, triangles: int) -> None:
    for what, count, most in (
        ("vertices", vertices, MOST_VERTICES),
        ("triangles", triangles, MOST_TRIANGLES),
    ):
        if count > most:
            raise MalformedError(f"it has {count:,} {what}, past the limit of {most:,}")
