import io
import json
import struct

import numpy as np
import trimesh
from PIL import Image


def textured(patch, colour):
    uv, image = patch.vertices[:, :2] / 8, Image.new("RGB", (4, 4), colour)
    visual = trimesh.visual.TextureVisuals(uv, image=image)
    return trimesh.Trimesh(patch.vertices, patch.triangles, visual=visual, process=False)


def edited(content, edit):
    size = struct.unpack_from("<I", content, 12)[0]
    description = json.loads(content[20 : 20 + size])
    edit(description)
    text = json.dumps(description).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + content[20 + size :]
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def test_meshes_are_joined_in_the_frame_of_the_scene(patch, opened):
    scene = trimesh.Scene(textured(patch, "red"))
    shift = trimesh.transformations.translation_matrix([0, 0, 5])
    scene.add_geometry(textured(patch, "blue"), transform=shift)
    scan = opened("a.glb", scene.export(file_type="glb"))
    expected = np.concatenate([patch.vertices, patch.vertices + shift[:3, 3]])
    np.testing.assert_array_equal(scan.vertices, expected)
    np.testing.assert_allclose(scan.texture.uv, expected[:, :2] / 8, atol=1e-6)
    pixels = [Image.open(io.BytesIO(image)).getpixel((0, 0))[:3] for image in scan.texture.images]
    assert pixels == [(255, 0, 0), (0, 0, 255)]
    assert scan.texture.triangle_image.tolist() == [0] * 12 + [1] * 12
    assert scan.declared_mm_per_unit == 1000


def test_a_texture_that_is_not_in_the_file_is_reported(patch, opened):
    content = textured(patch, "red").export(file_type="glb")
    scan = opened("a.glb", edited(content, lambda d: d.update(images=[{"uri": "gone.png"}])))
    assert (len(scan.triangles), scan.texture) == (12, None)
    assert "missing" in scan.warnings[0]


def test_compression_and_false_counts_are_named(patch, refusal):
    content = textured(patch, "red").export(file_type="glb")
    draco = edited(content, lambda d: d.update(extensionsRequired=["KHR_draco_mesh_compression"]))
    assert "compressed" in refusal("a.glb", draco)
    for count, cause in ((3000, "damaged"), (10**12, "past the limit")):
        claim = edited(content, lambda d, count=count: d["accessors"][0].update(count=count))
        assert cause in refusal("a.glb", claim)
