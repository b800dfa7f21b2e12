"""Wavefront OBJ, with MTL materials, several textures and vertex colours."""

import codecs
import re
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan, Texture
from facegui.formats import obj_lines as lines
from facegui.formats.limits import MOST_LANDMARK_BYTES, check_mesh_size, read_bytes
from facegui.formats.polygons import check_last_index, fan_corners
from facegui.formats.textures import as_colours, find_companion, image_beside, load_texture

_LINE_KINDS = {lines.BAD_VERTEX: "vertex", lines.BAD_UV: "texture point", lines.BAD_FACE: "face"}
_DECLARED_FACES = re.compile(rb"^# Faces: (\d{1,12})\s*$", re.MULTILINE)  # MeshLab's header
_MAP_OPTIONS = re.compile(r"^(?:-[a-z]+(?:\s+(?:on|off|[-+.\d]+)(?=\s))+\s+)*")


def read_obj(content: bytes, path: Path) -> Scan:
    text = content.removeprefix(codecs.BOM_UTF8)
    ends_cleanly = text.rstrip(b" \t").endswith((b"\n", b"\r"))
    if b"\\" in text:
        text = text.replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
    if not text.endswith(b"\n"):
        text += b"\n"
    counts, (vertices, uv, sizes, corners, directives) = _parse(text)
    if len(vertices) == 0:
        raise MalformedError("it has no vertices, so it is not an OBJ mesh")
    indices, uv_indices = corners[:, 0], corners[:, 1]
    if len(indices) and not 0 <= indices.min() <= indices.max() < len(vertices):
        raise MalformedError(
            "a face uses a vertex that the file lacks, so it is cut short or damaged"
        )
    warnings = _check_complete(text, ends_cleanly, len(vertices), len(uv), sizes, indices)
    if not content[-200:].rpartition(b"\n")[2].startswith(b"#"):
        check_last_index(content, len(vertices))
    fan, polygon = fan_corners(sizes)
    corner_uv = np.where(uv_indices < len(uv), uv_indices, -1)[fan]
    statements = [(text[a:b].decode(errors="replace"), face) for a, b, face in directives.tolist()]
    texture, missing = _texture(path, statements, uv, corner_uv, polygon)
    return Scan(
        np.ascontiguousarray(vertices[:, :3]),
        indices[fan],
        as_colours(vertices[:, 3:]) if counts[lines.COLOURED] == len(vertices) else None,
        texture,
        warnings=(*warnings, *missing),
    )


def _parse(text: bytes) -> tuple[Array, tuple[Array, Array, Array, Array, Array]]:
    counts = np.zeros(lines.LINE_START + 1, np.int64)
    for fill in (False, True):
        check_mesh_size(
            max(counts[lines.VERTICES], counts[lines.UVS] // 3),
            counts[lines.CORNERS] - 2 * counts[lines.FACES],
        )
        parts = (
            np.zeros((counts[lines.VERTICES], 6)),
            np.zeros((counts[lines.UVS], 2)),
            np.empty(counts[lines.FACES], np.int32),
            np.empty((counts[lines.CORNERS], 2), np.int32),
            np.empty((counts[lines.DIRECTIVES], 3), np.int64),
        )
        counts[:] = 0
        if problem := lines.read_lines(np.frombuffer(text, np.uint8), counts, *parts, fill):
            start = counts[lines.LINE_START]
            number, is_last = text.count(b"\n", 0, start) + 1, text.count(b"\n", start) == 1
            cause = ", so the file is cut short" if is_last else ""
            raise MalformedError(f"line {number} is not a whole {_LINE_KINDS[problem]}{cause}")
    return counts, parts


def _check_complete(
    text: bytes, ends_cleanly: bool, vertex_count: int, uv_count: int, sizes: Array, indices: Array
) -> list[str]:
    """OBJ has no end mark, so a cut shows only through what it leaves unfinished."""
    declared = _DECLARED_FACES.search(text, 0, 2000)
    if declared and int(declared[1]) > len(sizes):
        promised = int(declared[1])
        raise MalformedError(f"it is cut short: it has {len(sizes):,} of its {promised:,} faces")
    if len(sizes) == 0 and uv_count:
        raise MalformedError("it is cut short: it has texture points but no faces")
    used = np.zeros(vertex_count, bool)
    used[indices] = True
    unused = vertex_count - int(used.sum())
    last_line = text[text.rfind(b"\n", 0, -1) + 1 :].lstrip()
    if unused and not ends_cleanly and not last_line.startswith(b"#"):
        raise MalformedError(
            f"it looks cut short: it stops within a line, and {unused:,} vertices are in no face"
            " (if it is whole, add a line break at its end)"
        )
    if len(sizes) and unused > vertex_count // 20:
        return [
            f"{unused:,} of {vertex_count:,} vertices are in no face; the file may be cut short."
        ]
    return []


def _texture(
    path: Path, statements: list[tuple[str, int]], uv: Array, corner_uv: Array, polygon: Array
) -> tuple[Texture | None, list[str]]:
    if len(uv) == 0:
        return None, []
    maps: dict[str, str] = {}
    warnings: list[str] = []
    uses: list[tuple[int, str]] = []
    for statement, face in statements:
        keyword, argument = _split(statement)
        if keyword == "usemtl":
            uses.append((face, argument))
        elif keyword == "mtllib":
            # The argument is one name with spaces in it, or several names.
            for name in [argument] if find_companion(path.parent, argument) else _names(argument):
                try:
                    maps |= _read_mtl(path.parent, name)
                except (MalformedError, OSError) as error:
                    warnings.append(f"The material file {name} cannot be used: {error}.")
    names = list(dict.fromkeys(maps[material] for _, material in uses if material in maps))
    if names:
        image_of_use = [names.index(maps[each]) if each in maps else -1 for _, each in uses]
        use = np.searchsorted([face for face, _ in uses], polygon, side="right")
        triangle_image = np.array([-1, *image_of_use])[use]
    else:
        names = list(maps.values())[:1] or image_beside(path)
        triangle_image = np.zeros(len(polygon), int)
    texture, missing = load_texture(path.parent, names, uv, corner_uv, triangle_image)
    return texture, warnings + missing


def _names(argument: str) -> list[str]:
    return re.split(r"(?<=\.mtl)\s+", argument, flags=re.IGNORECASE)


def _split(statement: str) -> tuple[str, str]:
    keyword, argument, *_ = [*statement.split(maxsplit=1), "", ""]
    return keyword.lower(), argument.strip()


def _read_mtl(folder: Path, name: str) -> dict[str, str]:
    """Each material's diffuse image, as a path from `folder`."""
    if (path := find_companion(folder, name)) is None:
        raise MalformedError("it is missing")
    maps, material = {}, ""
    for line in read_bytes(path, MOST_LANDMARK_BYTES).decode("utf-8-sig", "replace").splitlines():
        keyword, argument = _split(line)
        if keyword == "newmtl":
            material = argument
        elif keyword == "map_kd" and argument:
            image = _MAP_OPTIONS.sub("", argument)
            found = find_companion(path.parent, image)
            maps[material] = str(found.relative_to(folder)) if found else image
    return maps
