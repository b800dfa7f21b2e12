"""Binary glTF. Its meshes are joined in the scene's frame, each keeping its vertex order."""

import io
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan, Texture
from facegui.core.units import MM_PER_UNIT
from facegui.formats.limits import check_mesh_size
from facegui.formats.textures import CLAY

_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def read_glb(content: bytes, path: Path) -> Scan:
    if content[:4] != b"glTF":
        raise MalformedError("it does not start with 'glTF', so it is not a GLB file")
    if len(content) < 20 or len(content) < struct.unpack_from("<I", content, 8)[0]:
        raise MalformedError("it is shorter than its header says, so it is cut short")
    try:
        description = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
        if _COMPRESSIONS & set(description.get("extensionsRequired", [])):
            raise MalformedError(
                "its mesh is compressed (Draco or meshopt); export it uncompressed"
            )
        for accessor in description.get("accessors", []):
            check_mesh_size(0, accessor["count"] // 3)
        scene = trimesh.load_scene(io.BytesIO(content), file_type="glb", process=False)
        in_file = {name: index for index, name in enumerate(scene.geometry)}
        nodes = sorted(scene.graph.nodes_geometry)  # trimesh lists them in no fixed order
        placed = sorted((scene.graph[node] for node in nodes), key=lambda each: in_file[each[1]])
        parts = [(scene.geometry[name], transform) for transform, name in placed]
        parts = [
            part for part in parts if isinstance(part[0], trimesh.Trimesh | trimesh.PointCloud)
        ]
        if not parts:
            raise MalformedError("it holds no mesh or points")
        return _joined(parts, bool(description.get("images")))
    except MalformedError:
        raise
    except Exception as error:  # trimesh has no error type of its own
        raise MalformedError(f"its content is damaged ({error!r})") from error


def _joined(parts: list[tuple[Any, Array]], names_images: bool) -> Scan:
    vertices, triangles, colours, uv, triangle_image = [], [], [], [], []
    images: dict[bytes, int] = {}
    count = 0
    for part, transform in parts:
        faces = np.asarray(getattr(part, "faces", np.empty((0, 3), int)))
        vertices.append(part.vertices @ transform[:3, :3].T + transform[:3, 3])
        triangles.append(count + faces)
        count += len(part.vertices)
        check_mesh_size(count, sum(map(len, triangles)))
        colours.append(_colours(part))
        image = _image(part.visual)
        uv.append(np.zeros((len(part.vertices), 2)) if image is None else part.visual.uv)
        number = -1 if image is None else images.setdefault(image, len(images))
        triangle_image.append(np.full(len(faces), number, np.int32))
    joined, rgb, texture = np.concatenate(triangles), None, None
    if any(each is not None for each in colours):
        filled = zip(vertices, colours, strict=True)
        rgb = np.concatenate(
            [np.full(v.shape, CLAY, np.uint8) if c is None else c for v, c in filled]
        )
    if images:
        texture = Texture(
            tuple(images),
            np.concatenate(uv).astype(np.float32),
            joined,
            np.concatenate(triangle_image),
        )
    missing = ("Its texture is missing or cannot be used.",) if names_images and not images else ()
    return Scan(
        np.concatenate(vertices),
        joined,
        rgb,
        texture,
        declared_mm_per_unit=MM_PER_UNIT["m"],
        warnings=missing,
    )


def _colours(part: Any) -> Array | None:
    if part.visual.kind == "vertex":
        rgba = part.visual.vertex_colors
    else:
        rgba = getattr(part.visual, "vertex_attributes", {}).get("color")
    if rgba is None or len(rgba) != len(part.vertices):
        return None
    return np.asarray(trimesh.visual.color.to_rgba(rgba))[:, :3]


def _image(visual: Any) -> bytes | None:
    material = getattr(visual, "material", None)
    image = getattr(material, "baseColorTexture", None)
    if image is None:
        image = getattr(material, "emissiveTexture", None)  # how unlit scans are often exported
    if image is None or visual.uv is None:
        return None
    if isinstance(getattr(image, "fp", None), io.BytesIO):  # not decoded yet
        return image.fp.getvalue()
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, "BMP")
    return encoded.getvalue()
