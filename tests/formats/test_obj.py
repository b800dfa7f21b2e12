import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.core.errors import FileError

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
SEAMED = (
    f"mtllib my skin.mtl\n{SQUARE}vt 0 0\nvt 1 0\nvt 1 1\nvt .5 .5\nvt .25 .75\nvt 0 1\n"
    "usemtl one\nf 1/1 2/2 3/3\nusemtl two\nf 1/4 3/5 4/6\n"
)
MATERIALS = "newmtl one\nmap_Kd -s 1 1 1 maps\\one.png\nnewmtl two\nmap_Kd C:\\scans\\TWO 2.png\n"


@given(st.lists(st.floats(-1e9, 1e9), min_size=9, max_size=9), st.sampled_from(["r", ".6f", ".9E"]))
def test_numbers_are_read_as_python_reads_them(opened, values, style):
    words = np.array([repr(v) if style == "r" else format(v, style) for v in values]).reshape(3, 3)
    scan = opened("a.obj", "".join(f"v {' '.join(row)}\n" for row in words) + "f 1 2 3\n")
    np.testing.assert_allclose(scan.vertices, words.astype(float), rtol=1e-15, atol=1e-280)


def test_seams_and_several_textures_keep_the_vertex_order(opened, picture, tmp_path):
    images = picture("maps/one.png"), picture("two 2.png", "blue")
    (tmp_path / "my skin.mtl").write_text(MATERIALS)
    scan = opened("a.obj", SEAMED)
    assert scan.vertices.tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert scan.texture.images == images
    assert scan.texture.triangle_image.tolist() == [0, 1]
    assert scan.texture.uv[scan.texture.corner_uv[1]].tolist() == [[0.5, 0.5], [0.25, 0.75], [0, 1]]


def test_missing_textures_are_reported_and_the_geometry_opens(opened, picture, tmp_path):
    scan = opened("a.obj", SEAMED)
    assert (len(scan.triangles), scan.texture) == (2, None)
    assert "my skin.mtl" in scan.warnings[0]
    (tmp_path / "my skin.mtl").write_text(MATERIALS)
    picture("two 2.png")
    scan = opened("a.obj", SEAMED)
    assert scan.texture.triangle_image.tolist() == [-1, 0]
    assert "one.png is missing" in scan.warnings[0]
    (tmp_path / "two 2.png").write_text("no picture")
    assert "not an image" in opened("a.obj", SEAMED).warnings[1]


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3 4",
        SQUARE + "f -4 -3 -2 -1 # a quad\n",
        SQUARE + "vn 0 0 1\nf 1//1 2//1 \\\n 3//1 4//1\n",
        "\ufeff" + (SQUARE + "f 1 2 3 4\n").replace("\n", "\r\n"),
        (SQUARE + "f 1 2 3 4\n").replace("\n", "\r").replace(" ", "\t"),
        SQUARE.replace(" 1", " 1,0") + "g face\ns off\nl 1 2\nf 1 2 3 4\n",
        SQUARE + "f 1 2\nf 1 2 3 4\n",
    ],
)
def test_spellings_of_one_square(opened, text):
    scan = opened("a.obj", text)
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert scan.vertices[2].tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SQUARE + "v 1 2", "line 5 is not a whole vertex, so the file is cut short"),
        (SQUARE + "f 1 2 3\nf 1 3", "line 6 is not a whole face"),
        (SQUARE + "f 1 2 9\n", "vertex that the file lacks"),
        (SQUARE + "f 0 1 2\n", "line 5"),
        ("# Faces: 2\n" + SQUARE + "f 1 2 3\n", "1 of its 2 faces"),
        (SQUARE + "vt 0 0\n", "no faces"),
    ],
)
def test_damage_is_named(refusal, text, cause):
    assert cause in refusal("a.obj", text)


def test_a_cut_within_a_line_never_opens_silently(opened):
    for size in range(len(SEAMED) - 1):
        if SEAMED[size - 1] != "\n" and not SEAMED[:size].endswith("4/6"):
            with pytest.raises(FileError):
                opened("a.obj", SEAMED[:size])


def test_a_cut_between_faces_is_reported(opened):
    assert "may be cut short" in opened("a.obj", SQUARE + "f 1 2 3\n").warnings[0]
