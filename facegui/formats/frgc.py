"""FRGC range images, `.abs` and `.abs.gz`, coloured from the `.ppm` beside them."""

import re
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.core.units import MM_PER_UNIT
from facegui.formats.limits import MOST_TEXTURE_BYTES, check_mesh_size, read_bytes
from facegui.formats.packed import unpacked
from facegui.formats.range_grid import mesh_grid
from facegui.formats.textures import find_companion, open_image

_HEADER = re.compile(rb"\s*(\d{1,9}) rows\s+(\d{1,9}) columns\s+pixels[^\r\n]*", re.IGNORECASE)


def read_abs(content: bytes, path: Path) -> Scan:
    text = unpacked(content)
    if (header := _HEADER.match(text)) is None:
        raise MalformedError("it does not start with its rows and columns, so it is not FRGC's")
    rows, columns = int(header[1]), int(header[2])
    check_mesh_size(rows * columns, 0)
    try:
        numbers = np.fromstring(text[header.end() :].strip(), sep=" ")
    except ValueError as error:
        raise MalformedError("it is cut short, or has other text among its numbers") from error
    if len(numbers) != 4 * rows * columns:
        raise MalformedError(
            f"it is cut short or damaged: it has {len(numbers):,} of {4 * rows * columns:,} numbers"
        )
    planes = numbers.reshape(4, rows, columns)
    valid = (planes[0] != 0) & np.isfinite(planes).all(axis=0)
    if valid[-1:, -1:].any() and not text[-1:].isspace():
        raise MalformedError("it stops within its last number, so it is cut short")
    vertices, triangles = mesh_grid(np.moveaxis(planes[1:], 0, -1), valid)
    colours, warnings = _colours(path, valid)
    return Scan(
        vertices, triangles, colours, declared_mm_per_unit=MM_PER_UNIT["mm"], warnings=warnings
    )


def _colours(path: Path, valid: Array) -> tuple[Array | None, tuple[str, ...]]:
    found = (find_companion(path.parent, f"{stem}.ppm") for stem in _photograph_stems(path))
    if (photograph := next(filter(None, found), None)) is None:
        return None, ()
    try:
        image = open_image(read_bytes(photograph, MOST_TEXTURE_BYTES))
        if image.size[::-1] != valid.shape:
            raise MalformedError("it is not the size of the range image")
        return np.asarray(image.convert("RGB"))[valid], ()
    except (MalformedError, OSError, ValueError) as error:
        return None, (f"The photograph {photograph.name} cannot be used: {error}.",)


def _photograph_stems(path: Path) -> list[str]:
    """The scan's own, or in FRGC's naming the next: 02463d453.ppm goes with 02463d452.abs."""
    stem = path.name[: path.name.lower().rindex(".abs")]
    if (numbered := re.fullmatch(r"(\d+d)(\d+)", stem)) is None:
        return [stem]
    return [stem, f"{numbered[1]}{int(numbered[2]) + 1:0{len(numbered[2])}}"]
