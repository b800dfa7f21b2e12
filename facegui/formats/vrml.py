"""VRML 2, `.wrl`. Its shapes are joined in the scene's frame, each keeping its vertex order.

Files that it links to with `Inline` are never followed.
"""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.formats.limits import check_mesh_size
from facegui.formats.packed import unpacked
from facegui.formats.polygons import fan_corners
from facegui.formats.textures import CLAY, as_colours, image_beside, load_texture
from facegui.formats.vrml_nodes import MOST_DEPTH, MOST_NODES, Node, parse_nodes
from facegui.geometry.procrustes import unit_vectors


def read_vrml(content: bytes, path: Path) -> Scan:
    text = unpacked(content).removeprefix(codecs.BOM_UTF8).lstrip()
    if text[:10].upper() == b"#VRML V1.0":
        raise MalformedError("it is VRML 1; save it as VRML 2 (VRML97), OBJ or PLY")
    if text[:10].upper() != b"#VRML V2.0":
        raise MalformedError("it does not start with '#VRML V2.0', so it is not a VRML 2 file")
    placed = list(islice(_walk(parse_nodes(text), np.eye(4), 0), MOST_NODES + 1))
    if len(placed) > MOST_NODES:
        raise MalformedError(f"it has more than the limit of {MOST_NODES:,} nodes")
    mesh = _Mesh(path)
    for node, transform in placed:
        if node.child("geometry").kind in ("IndexedFaceSet", "PointSet"):
            mesh.add(node, transform)
    is_linked = any(node.kind == "Inline" for node, _ in placed)
    if not mesh.vertices:
        cause = ", only links to other files; open those instead" if is_linked else ""
        raise MalformedError(f"it holds no mesh or points{cause}")
    return mesh.scan(["Parts that it links to with Inline are not shown."] if is_linked else [])


def _walk(node: Node, transform: Array, depth: int) -> Iterator[tuple[Node, Array]]:
    if depth > MOST_DEPTH:
        raise MalformedError(f"its nodes are nested more than {MOST_DEPTH} deep")
    yield node, transform
    if node.kind == "Transform":
        transform = transform @ _matrix(node)
    children = node.children("children") + node.children("level")[:1]  # the finest of a LOD
    chosen = node.numbers("whichChoice").ravel()[:1]
    children += [each for index, each in enumerate(node.children("choice")) if index in chosen]
    for child in children:
        yield from _walk(child, transform, depth + 1)


def _matrix(node: Node) -> Array:
    def vector(name: str, *default: float) -> Array:
        return next(iter(node.numbers(name, len(default))), np.array(default, float))

    def rotation(name: str) -> Array:
        *axis, angle = np.nan_to_num(vector(name, 0, 0, 1, 0), posinf=0, neginf=0)
        return Rotation.from_rotvec(
            unit_vectors(np.array(axis)) * (angle % (2 * np.pi))
        ).as_matrix()

    along, centre = rotation("scaleOrientation"), vector("center", 0, 0, 0)
    matrix = np.eye(4)
    matrix[:3, :3] = rotation("rotation") @ along @ np.diag(vector("scale", 1, 1, 1)) @ along.T
    matrix[:3, 3] = vector("translation", 0, 0, 0) + centre - matrix[:3, :3] @ centre
    return matrix


@dataclass
class _Mesh:
    path: Path
    vertices: list[Array] = field(default_factory=list)
    colours: list[Array] = field(default_factory=list)
    triangles: list[Array] = field(default_factory=list)
    uv: list[Array] = field(default_factory=list)
    corner_uv: list[Array] = field(default_factory=list)
    triangle_image: list[Array] = field(default_factory=list)
    images: dict[str, int] = field(default_factory=dict)
    # Shapes may share their coordinates: the part that holds them, and its first vertex.
    parts: dict[tuple[Node, bytes], tuple[int, int]] = field(default_factory=dict)
    vertex_count: int = 0
    triangle_count: int = 0
    uv_count: int = 0
    is_coloured: bool = False

    def add(self, shape: Node, transform: Array) -> None:
        geometry = shape.child("geometry")
        part, first = self._part(geometry.child("coord"), transform)
        listed = _indices(geometry, "coordIndex")
        is_corner = listed >= 0
        corners = listed[is_corner]
        if corners.max(initial=-1) >= len(self.vertices[part]):
            raise MalformedError("a face uses a vertex that the file lacks")
        fan, _ = fan_corners(np.bincount(np.cumsum(~is_corner)[is_corner]))
        self.triangles.append(first + corners[fan])
        self.triangle_count += len(fan)

        def per_corner(name: str, available: int) -> Array:
            """A corner's row in another array, or -1. Without its own list, that of the vertex."""
            own = _indices(geometry, name)
            own = own[own >= 0] if len(own) else corners
            return (
                np.where(own < available, own, -1) if len(own) == len(corners) else corners * 0 - 1
            )

        rgb = geometry.child("color").numbers("color", 3)
        if len(rgb) and not geometry.is_off("colorPerVertex"):
            self._colour(
                self.colours[part], as_colours(rgb), corners, per_corner("colorIndex", len(rgb))
            )
        uv = geometry.child("texCoord").numbers("point", 2)
        corner_uv = per_corner("texCoordIndex", len(uv))[fan]
        self.corner_uv.append(np.where(corner_uv < 0, -1, self.uv_count + corner_uv))
        self.uv.append(uv)
        self.uv_count += len(uv)
        check_mesh_size(max(self.vertex_count, self.uv_count // 3), self.triangle_count)
        names = shape.child("appearance").child("texture").strings("url")
        names = (names or image_beside(self.path)) if len(uv) else []
        image = self.images.setdefault(names[0], len(self.images)) if names else -1
        self.triangle_image.append(np.full(len(fan), image))

    def scan(self, warnings: list[str]) -> Scan:
        mapping = map(np.concatenate, (self.uv, self.corner_uv, self.triangle_image))
        texture, missing = load_texture(self.path.parent, list(self.images), *mapping)
        return Scan(
            np.concatenate(self.vertices),
            np.concatenate(self.triangles),
            np.concatenate(self.colours) if self.is_coloured else None,
            texture,
            warnings=(*warnings, *missing),
        )

    def _part(self, coordinates: Node, transform: Array) -> tuple[int, int]:
        key = coordinates, transform.tobytes()
        if key not in self.parts:
            self.parts[key] = len(self.vertices), self.vertex_count
            points = coordinates.numbers("point", 3)
            self.vertices.append(points @ transform[:3, :3].T + transform[:3, 3])
            self.colours.append(np.full(points.shape, CLAY, np.uint8))
            self.vertex_count += len(points)
        return self.parts[key]

    def _colour(self, colours: Array, rgb: Array, corners: Array, rows: Array) -> None:
        if len(corners) == 0 and len(rgb) >= len(colours):
            colours[:] = rgb[: len(colours)]
        colours[corners[rows >= 0]] = rgb[rows[rows >= 0]]
        self.is_coloured = True


def _indices(geometry: Node, name: str) -> Array:
    return np.clip(np.nan_to_num(geometry.numbers(name).ravel()), -1, 1 << 30).astype(np.int64)
