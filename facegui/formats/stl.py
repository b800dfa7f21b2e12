"""STL, binary and ASCII. Equal corners become one vertex, in order of first use."""

import re
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.formats.limits import check_mesh_size
from facegui.geometry.compiled import kernel

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_VERTEX = re.compile(rb"vertex[ \t]++(\S++[ \t]*+\S*+[ \t]*+\S*+)")


def read_stl(content: bytes, path: Path) -> Scan:
    count = int.from_bytes(content[80:_HEADER_BYTES], "little")
    # Binary files may start with "solid" too, but text never has a zero byte.
    if b"solid" in content[:80].lower() and b"\0" not in content[:1000]:
        corners = _ascii_corners(content)
    elif len(content) >= _HEADER_BYTES + count * _FACET.itemsize:
        check_mesh_size(0, count)
        corners = np.frombuffer(content, _FACET, count, _HEADER_BYTES)["corners"]
    else:
        raise MalformedError("it is shorter than its header says, so it is cut short or not STL")
    corners = corners.reshape(-1, 3).astype(np.float64) + 0.0  # -0.0 must weld with 0.0
    first_use, triangles = _weld(corners.view(np.int64))
    return Scan(corners[first_use], triangles.reshape(-1, 3))


def _ascii_corners(content: bytes) -> Array:
    if b"endsolid" not in content.rstrip()[-1000:].lower().rpartition(b"endfacet")[2]:
        raise MalformedError("it does not end with 'endsolid', so it is cut short")
    text = content.lower()
    rows = _VERTEX.findall(text, max(text.find(b"facet"), 0), text.rfind(b"endfacet"))
    check_mesh_size(0, len(rows) // 3)
    try:
        numbers = np.fromstring(b" ".join(rows).replace(b",", b"."), sep=" ")
        return numbers.reshape(len(rows) // 3, 3, 3)
    except ValueError as error:
        raise MalformedError("a facet does not have three vertices of three numbers") from error


@kernel
def _weld(bits: Array) -> tuple[Array, Array]:
    size = 2
    while size < 2 * len(bits):
        size *= 2
    slots = np.zeros(size, np.int32)
    first_use, vertex_of = np.empty(len(bits), np.int32), np.empty(len(bits), np.int32)
    count = 0
    for i in range(len(bits)):
        mixed = 0
        for axis in range(3):
            mixed = (mixed ^ bits[i, axis] ^ (bits[i, axis] >> 32)) * 0x2545F4914F6CDD1D
        slot = (mixed >> 32) & (size - 1)
        while slots[slot]:
            j = first_use[slots[slot] - 1]
            if bits[i, 0] == bits[j, 0] and bits[i, 1] == bits[j, 1] and bits[i, 2] == bits[j, 2]:
                break
            slot = (slot + 1) & (size - 1)
        if not slots[slot]:
            first_use[count] = i
            count += 1
            slots[slot] = count
        vertex_of[i] = slots[slot] - 1
    return first_use[:count], vertex_of
