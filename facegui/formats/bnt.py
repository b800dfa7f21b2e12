"""The Bosphorus database's range images, `.bnt`, with the photograph that each names."""

import struct
from pathlib import Path

import numpy as np

from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.core.units import MM_PER_UNIT
from facegui.formats.limits import check_mesh_size
from facegui.formats.range_grid import mesh_grid
from facegui.formats.textures import image_beside, load_texture

_HEADER = struct.Struct("<HHdH")  # rows, columns, the background's z, length of the image's name
_PLANES = 5  # x, y, z, u, v


def read_bnt(content: bytes, path: Path) -> Scan:
    try:
        rows, columns, background, length = _HEADER.unpack_from(content)
        image, count = struct.unpack_from(f"<{length}sI", content, _HEADER.size)
    except struct.error as error:
        raise MalformedError("it is cut short within its header, or not a BNT file") from error
    if count != _PLANES * rows * columns:
        raise MalformedError("the sizes in its header disagree, so it is not a BNT file")
    check_mesh_size(rows * columns, 0)
    start = _HEADER.size + length + 4
    if len(content) < start + 8 * count:
        raise MalformedError("it is shorter than its header says, so it is cut short")
    planes = np.frombuffer(content, "<f8", count, start).reshape(_PLANES, rows, columns)
    valid = (planes[2] != background) & np.isfinite(planes[:3]).all(axis=0)
    vertices, triangles = mesh_grid(np.moveaxis(planes[:3], 0, -1), valid)
    uv = np.column_stack([planes[3][valid], 1 - planes[4][valid]])  # the file's v runs downwards
    named = image.decode(errors="replace").strip("\0 ")
    names = image_beside(path) or ([named] if named else [])
    texture, warnings = load_texture(
        path.parent, names, uv, triangles, np.zeros(len(triangles), int)
    )
    return Scan(
        vertices,
        triangles,
        texture=texture,
        declared_mm_per_unit=MM_PER_UNIT["mm"],
        warnings=tuple(warnings),
    )
