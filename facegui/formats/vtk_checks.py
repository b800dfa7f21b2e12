"""Checking the sizes that a VTK file states. VTK trusts them, and crashes on a damaged one."""

import base64
import re

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.formats.limits import MOST_SCAN_BYTES, check_bytes
from facegui.geometry.compiled import kernel

_VERSION = re.compile(rb"\s*# vtk DataFile Version (\d)\.\d", re.IGNORECASE)
_LIST = re.compile(
    rb"\n[ \t]*(?:POLYGONS|TRIANGLE_STRIPS|VERTICES|LINES|CELLS)[ \t]+(\S{1,18})[ \t]+(\S{1,18})"
    rb"[^\n]*\n?(\s*OFFSETS)?",
    re.IGNORECASE,
)
_WHOLE_NUMBERS = re.compile(rb"[\d\s]*")
_TITLE_LINES = re.compile(rb"\s*[^\n]*\n[^\n]*")
_ARRAY = re.compile(rb"<(?:Data)?Array\s([^<>]*)>\s*")
_APPENDED = re.compile(rb"<AppendedData([^<>]*)>\s*_")
# By VTK's numbers for the types of cell. Any number of corners suits those with 0.
_CORNERS = {0: 0, 1: 1, 2: 0, 3: 2, 4: 0, 5: 3, 6: 0, 7: 0, 8: 4, 9: 4, 10: 4, 11: 8, 12: 8}
_CORNERS |= {13: 6, 14: 5, 21: 3, 22: 6, 23: 8, 24: 10, 25: 20}


def check_cell_types(types: Array, sizes: Array) -> None:
    """For an unstructured grid."""
    for kind in np.unique(types).tolist():
        if kind not in _CORNERS:
            raise MalformedError(f"it has cells of type {kind}; save its surface as PolyData")
        if len(types) != len(sizes) or (
            _CORNERS[kind] and (sizes[types == kind] != _CORNERS[kind]).any()
        ):
            raise MalformedError("it is damaged: its cells do not fit their types")


def check_cell_lists(content: bytes, is_text: bool) -> None:
    """For a legacy file."""
    version, title = _VERSION.match(content), _TITLE_LINES.match(content)
    has_offsets = version is not None and int(version[1]) >= 5
    for found in _LIST.finditer(content, title.end() if title else 0):
        damaged = MalformedError("a list of its cells is cut short or damaged")
        if not (found[1] + found[2]).isdigit():
            raise damaged
        cells, size, start = int(found[1]), int(found[2]), found.end()
        if size > len(content) - start or (size and bool(found[3]) != has_offsets):
            raise damaged
        if has_offsets:
            continue
        if is_text:
            run = _WHOLE_NUMBERS.match(content, start)
            numbers = np.fromstring(run[0].strip() if run else b"", np.int64, sep=" ")
        else:
            numbers = np.frombuffer(content, ">i4", min(size, (len(content) - start) // 4), start)
        if len(numbers) != size or _count_cells(numbers.astype(np.int64)) != cells:
            raise damaged


def check_compressed_blocks(content: bytes) -> None:
    """For an XML file. Each array starts with its number of blocks and their sizes."""
    root = content[:2000].partition(b"<VTKFile")[2].partition(b">")[0]
    if b"compressor" not in root:
        return
    if not re.search(rb"byte_order=.(?:Big|Little)Endian", root):
        raise MalformedError("it is damaged: it does not give its byte order")
    word = np.dtype((">" if b"BigEndian" in root else "<") + ("u8" if b"UInt64" in root else "u4"))
    appended = _APPENDED.search(content)
    unpacked = 0
    for array in _ARRAY.finditer(content, 0, appended.start() if appended else len(content)):
        offset = re.search(rb"""offset=["']\s*(\d{1,18})""", array[1])
        if appended and offset:
            start, is_raw = appended.end() + int(offset[1]), b"raw" in appended[1]
        elif re.search(rb"format=.binary", array[1]) and not content.startswith(b"<", array.end()):
            start, is_raw = array.end(), False
        else:
            continue
        try:
            blocks, block_size, last_size = _words(content, start, is_raw, word, 3)
            packed = sum(_words(content, start, is_raw, word, 3 + blocks)[3:])
            if packed > len(content) - start or last_size > block_size:
                raise ValueError("the blocks are longer than the file")
        except (ValueError, OverflowError) as error:
            raise MalformedError("a compressed array is cut short or damaged") from error
        unpacked += blocks * block_size
        check_bytes(unpacked, MOST_SCAN_BYTES)


def _words(content: bytes, start: int, is_raw: bool, word: np.dtype, count: int) -> list[int]:
    if not is_raw:
        length = 4 * ((count * word.itemsize + 2) // 3)
        content, start = base64.b64decode(content[start : start + length], validate=True), 0
    return np.frombuffer(content, word, count, start).tolist()


@kernel
def _count_cells(numbers: Array) -> int:
    """Each cell is its length and then its vertices. -1 unless they fill the list exactly."""
    at = cells = 0
    while at < len(numbers):
        if not 0 <= numbers[at] < len(numbers) - at:
            return -1
        at += numbers[at] + 1
        cells += 1
    return cells
