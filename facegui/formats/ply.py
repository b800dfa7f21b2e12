"""Stanford PLY, ASCII and binary.

VTK's reader crashes on a truncated file and miniply drops per-face texture coordinates.
"""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan, Texture
from facegui.formats.limits import check_mesh_size
from facegui.formats.polygons import check_last_index, fan_corners
from facegui.formats.textures import as_colours, image_beside, load_texture
from facegui.geometry.compiled import kernel

_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "float": "f4", "double": "f8", "int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2",
    "int32": "i4", "uint32": "u4", "int64": "i8", "uint64": "u8", "float32": "f4", "float64": "f8",
}  # fmt: skip
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_HEADER_END = re.compile(rb"[\r\n]end_header[ \t]*(?:\r\n|\n|\r)", re.IGNORECASE)
_MOST_PROPERTIES = 100

# Each property's values, flat; a list property also has its lengths under "<name> sizes".
Columns = dict[str, Array]


@dataclass
class _Element:
    name: str
    count: int
    # (name, type of the values, type of the length if it is a list)
    properties: list[tuple[str, np.dtype, np.dtype | None]] = field(default_factory=list)


def read_ply(content: bytes, path: Path) -> Scan:
    content = content.removeprefix(codecs.BOM_UTF8)
    if content[:3].lower() != b"ply":
        raise MalformedError("it does not start with 'ply', so it is not a PLY file")
    if (end := _HEADER_END.search(content, 0, 1 << 20)) is None:
        raise MalformedError("it is cut short within its header")
    is_ascii, elements, images = _read_header(content[: end.start()].decode(errors="replace"))
    body = (
        _ascii_numbers(content[end.end() :])
        if is_ascii
        else np.frombuffer(content, np.uint8)[end.end() :]
    )
    tables = {}
    for element in elements:
        tables[element.name], body = _read_element(body, element)
    if is_ascii and len(body):
        raise MalformedError("it has more numbers than its header announces")
    vertex, face = tables.get("vertex", {}), tables.get("face", {})
    if (vertices := _stacked(vertex, "x y z")) is None:
        raise MalformedError("it has no vertices with x, y and z")
    listed = next(
        (name for name in ("vertex_indices", "vertex_index") if f"{name} sizes" in face), None
    )
    if listed is None and any(
        len(column) for column in [*face.values(), *tables.get("tristrips", {}).values()]
    ):
        raise MalformedError("its faces are not lists of vertices; save it again as triangles")
    colours = _stacked(vertex, "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
    colours = None if colours is None else as_colours(colours)
    if listed is None:
        return Scan(vertices, colours=colours)
    if is_ascii and list(face)[-2] == listed and len(face[listed]):
        check_last_index(content, len(vertices))
    fan, polygon = fan_corners(face[f"{listed} sizes"])
    triangles = face[listed][fan]
    texture, warnings = _texture(path, images, vertex, face, triangles, fan, polygon)
    return Scan(vertices, triangles, colours, texture, warnings=tuple(warnings))


def encode_ply(
    vertices: Array, triangles: Array, comment: str, colours: Array | None = None
) -> bytes:
    vertex = np.zeros(
        len(vertices), [("xyz", "<f4", 3), ("rgb", "u1", 0 if colours is None else 3)]
    )
    vertex["xyz"] = vertices
    properties = [f"property float {axis}" for axis in "xyz"]
    if colours is not None:
        vertex["rgb"] = colours
        properties += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    face = np.zeros(len(triangles), [("size", "u1"), ("corners", "<i4", 3)])
    face["size"], face["corners"] = 3, triangles
    header = [
        "ply", "format binary_little_endian 1.0", f"comment {comment}",
        f"element vertex {len(vertices)}", *properties,
        f"element face {len(triangles)}", "property list uchar int vertex_indices", "end_header\n",
    ]  # fmt: skip
    return "\n".join(header).encode() + vertex.tobytes() + face.tobytes()


def _read_header(header: str) -> tuple[bool, list[_Element], list[str]]:
    order, images = "", []
    elements: list[_Element] = []

    def type_of(name: str) -> np.dtype:
        stored = np.dtype(order + _TYPES[name])
        return np.dtype(float) if order == "=" else stored  # text is parsed to doubles

    for line in header.splitlines()[1:]:
        try:
            match line.lower().split():
                case ["format", encoding, _]:
                    order = _BYTE_ORDERS[encoding]
                case ["comment", "texturefile", _, *_]:
                    images.append(line.split(maxsplit=2)[2])
                case ["element", name, count] if order and int(count) >= 0:
                    elements.append(_Element(name, int(count)))
                case ["property", "list", length, kind, name]:
                    elements[-1].properties.append((name, type_of(kind), type_of(length)))
                case ["property", kind, name]:
                    elements[-1].properties.append((name, type_of(kind), None))
                case ["element" | "property" | "format", *_]:
                    raise ValueError(line)
        except (KeyError, IndexError, ValueError) as error:
            raise MalformedError(f"its header has a line that is not PLY: {line[:60]!r}") from error
    if any(len(element.properties) > _MOST_PROPERTIES for element in elements):
        raise MalformedError(f"an element has more than {_MOST_PROPERTIES} properties")
    counts = {element.name: element.count for element in elements}
    check_mesh_size(counts.get("vertex", 0), counts.get("face", 0))
    return order == "=", elements, images


def _ascii_numbers(text: bytes) -> Array:
    try:
        return np.fromstring(text.replace(b",", b".").strip(), sep=" ").view(np.uint8)
    except ValueError as error:
        raise MalformedError("it is cut short, or has other text among its numbers") from error


def _read_element(body: Array, element: _Element) -> tuple[Columns, Array]:
    """The element's columns, and the bytes after it."""
    cut_short = MalformedError(
        f"it is cut short: it ends within its {element.count:,} {element.name} rows"
    )
    properties = element.properties
    if not properties:
        return {}, body
    if element.count * sum((length or kind).itemsize for _, kind, length in properties) > len(body):
        raise cut_short
    if all(length is None for _, _, length in properties):
        row = np.dtype([("", kind) for _, kind, _ in properties])
        table = body[: element.count * row.itemsize].view(row)
        columns = {name: table[f"f{index}"] for index, (name, _, _) in enumerate(properties)}
        return columns, body[table.nbytes :]
    layout = np.array(
        [(kind.itemsize, *_length_layout(length)) for _, kind, length in properties], np.int64
    )
    sizes = np.empty((len(properties), element.count), np.int32)
    offsets = np.empty((len(properties), element.count), np.int64)
    body = body.view()
    body.flags.writeable = False  # one compiled version serves text and binary
    if (end := _walk(body, layout, sizes, offsets)) < 0:
        raise cut_short
    columns = {}
    for (name, kind, length), size, offset in zip(properties, sizes, offsets, strict=True):
        values = np.empty(int(size.sum(dtype=np.int64)) * kind.itemsize, np.uint8)
        _copy_runs(body, offset, size, kind.itemsize, values)
        columns[name] = values.view(kind)
        if length is not None:
            columns[f"{name} sizes"] = size
    return columns, body[end:]


def _length_layout(length: np.dtype | None) -> tuple[int, int]:
    """Bytes of a list's length, and how to read them: 0 little-endian, 1 big, 2 a double."""
    if length is None:
        return 0, 0
    return length.itemsize, 2 if length == np.dtype(float) else int(length.byteorder == ">")


def _stacked(table: Columns, *spellings: str) -> Array | None:
    for names in map(str.split, spellings):
        if all(name in table and f"{name} sizes" not in table for name in names):
            return np.column_stack([table[name] for name in names])
    return None


def _texture(
    path: Path,
    images: list[str],
    vertex: Columns,
    face: Columns,
    triangles: Array,
    fan: Array,
    polygon: Array,
) -> tuple[Texture | None, list[str]]:
    uv, corner_uv = _stacked(vertex, "s t", "u v", "texture_u texture_v"), triangles
    if "texcoord sizes" in face and len(fan) and len(face["texcoord"]) == 2 * (fan.max() + 1):
        uv, corner_uv = face["texcoord"].reshape(-1, 2), fan
    if uv is None:
        return None, []
    number = _stacked(face, "texnumber")
    image = np.zeros(len(polygon)) if number is None else np.nan_to_num(number[polygon, 0])
    names = images or image_beside(path)
    return load_texture(path.parent, names, uv, corner_uv.astype(np.int32), image.astype(int))


@kernel
def _walk(body: Array, layout: Array, sizes: Array, offsets: Array) -> int:
    """Find each value of rows that hold lists. Returns where they end, or -1 if `body` does."""
    doubles = body[: len(body) // 8 * 8].view(np.float64)
    at = 0
    for row in range(sizes.shape[1]):
        for column in range(len(layout)):
            width, length_width, reading = layout[column, 0], layout[column, 1], layout[column, 2]
            if at + length_width > len(body):
                return -1
            size = 0.0 if length_width else 1.0
            if reading == 2:
                size = doubles[at // 8]
            else:
                for k in range(length_width):
                    size = 256 * size + body[at + (k if reading else length_width - 1 - k)]
            at += length_width
            if not 0 <= size <= min((len(body) - at) // width, 1 << 30):
                return -1
            sizes[column, row], offsets[column, row] = size, at
            at += int(size) * width
    return at


@kernel
def _copy_runs(body: Array, offsets: Array, sizes: Array, width: int, values: Array) -> None:
    filled = 0
    for row in range(len(offsets)):
        for at in range(offsets[row], offsets[row] + sizes[row] * width):
            values[filled] = body[at]
            filled += 1
