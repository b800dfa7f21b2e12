import struct

import numpy as np
import pytest
import pyvista
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from facegui.formats.ply import encode_ply

XYZ = "property float x\nproperty float y\nproperty float z\n"
INDICES = "property list uchar int vertex_indices\n"
SQUARE = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"


def header(faces, face_properties=INDICES, encoding="ascii", comments="", vertices=4):
    return (
        f"ply\nformat {encoding} 1.0\n{comments}element vertex {vertices}\n{XYZ}"
        f"element face {faces}\n{face_properties}end_header\n"
    )


@given(
    arrays(np.float32, (5, 3), elements=st.floats(width=32)),
    arrays(np.int32, st.tuples(st.integers(0, 6), st.just(3)), elements=st.integers(0, 4)),
    st.none() | arrays(np.uint8, (5, 3)),
)
def test_round_trip(opened, vertices, triangles, colours):
    scan = opened("a.ply", encode_ply(vertices, triangles, "test", colours))
    np.testing.assert_array_equal(scan.vertices, vertices)
    np.testing.assert_array_equal(scan.triangles, triangles)
    np.testing.assert_array_equal(scan.colours, colours)


def test_vtk_reads_what_is_written(patch, tmp_path):
    (tmp_path / "a.ply").write_bytes(encode_ply(patch.vertices, patch.triangles, "", patch.colours))
    mesh = pyvista.read(tmp_path / "a.ply")
    np.testing.assert_array_equal(mesh.regular_faces, patch.triangles)
    np.testing.assert_array_equal(mesh["RGB"], patch.colours)


def test_big_endian_polygons_of_mixed_sizes(opened):
    start = header(2, "property list ushort uint vertex_indices\n", "binary_big_endian").encode()
    body = struct.pack(">12f", *map(float, SQUARE.split()))
    scan = opened("a.ply", start + body + struct.pack(">H4IH3I", 4, 0, 1, 2, 3, 3, 3, 2, 1))
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [3, 2, 1]]
    assert scan.vertices[2].tolist() == [1, 1, 0]


def test_textures_by_face_as_meshlab_writes_them(opened, picture):
    second = picture("b.png")
    properties = INDICES + "property list uchar float texcoord\nproperty int texnumber\n"
    comments = "comment TextureFile gone.png\ncomment TextureFile b.png\n"
    faces = "3 0 1 2 6 0 0 1 0 1 1 0\n3 0 2 3 6 .5 .5 1 1 0 1 1\n"
    scan = opened("a.ply", header(2, properties, comments=comments) + SQUARE + faces)
    assert scan.texture.images == (second,)
    assert scan.texture.triangle_image.tolist() == [-1, 0]
    assert scan.texture.uv[scan.texture.corner_uv[1, 0]].tolist() == [0.5, 0.5]
    assert scan.warnings == ("The texture gone.png is missing.",)


def test_windows_line_ends_and_no_final_one(opened):
    text = (header(1) + SQUARE + "4 0 1 2 3").replace("\n", "\r\n")
    assert opened("a.ply", text).triangles.tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (header(1, vertices=19_000_000) + SQUARE, "cut short"),
        (header(1, vertices=10**12) + SQUARE, "past the limit"),
        (header(2) + SQUARE + "3 0 1 2\n", "cut short"),
        (header(1) + SQUARE + "250 0 1 2\n", "cut short"),
        (header(1) + SQUARE + "3 0 1 4\n", "vertex that the file lacks"),
        (header(1) + SQUARE + "3 0 1 nan\n", "vertex that the file lacks"),
        (header(1) + SQUARE + "3 0 1 2\n3 0 2 3\n", "more numbers than its header"),
        (header(1, "property quad q\n"), "not PLY"),
    ],
)
def test_a_header_that_disagrees_with_the_body(refusal, text, cause):
    assert cause in refusal("a.ply", text)
