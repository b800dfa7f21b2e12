"""Files that come compressed with gzip."""

import gzip
import io
import zlib

from facegui.core.errors import MalformedError
from facegui.formats.limits import MOST_UNPACKED_BYTES


def unpacked(content: bytes) -> bytes:
    """The content itself if it is not compressed: downloads often unpack but keep the name."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_UNPACKED_BYTES + 1)
    except (EOFError, OSError, zlib.error) as error:
        raise MalformedError("its compressed data is cut short or damaged") from error
    if len(plain) > MOST_UNPACKED_BYTES:
        raise MalformedError(f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 20} MB")
    return plain
