import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.core.errors import FileError

HEADER = "#VRML V2.0 utf8\n"
SHAPE = """DEF Face Shape {
 appearance Appearance { material Material { diffuseColor .9 .9 .9 }
   texture ImageTexture { url [ "skin #1.png" ] repeatS FALSE } }
 geometry IndexedFaceSet { solid FALSE creaseAngle 1e-1
  coord DEF Points Coordinate { point [ 0 0 0, 1 0 0, # a ] in a comment
    1 1 0, 0 1 0, ] }
  coordIndex [ 0, 1, 2, -1, 0, 2, 3 ]
  texCoord TextureCoordinate { point [ 0 0, 1 0, 1 1, .5 .5, 0 1 ] }
  texCoordIndex [ 0 1 2 -1 3 2 4 -1 ] } }"""
SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_textured_face_set_keeps_its_vertices_across_a_seam(opened, picture, pack):
    image = picture("skin #1.png")
    scan = opened("a.wrl", pack((HEADER + SHAPE).encode()))
    assert scan.vertices.tolist() == SQUARE
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert scan.texture.images == (image,)
    assert scan.texture.corner_uv.tolist() == [[0, 1, 2], [3, 2, 4]]


def test_transforms_nest_and_apply_to_each_use(opened):
    inner = "Transform { scale 2 2 2 center 1 0 0 children USE Face }"
    outer = f"Transform {{ children [ {inner} ] rotation 0 0 2 {np.pi / 2} translation 0 0 5 }}"
    scan = opened("a.wrl", f"{HEADER}{SHAPE}\n{outer}")
    moved = [[0, -1, 5], [0, 1, 5], [-2, 1, 5], [-2, -1, 5]]
    np.testing.assert_allclose(scan.vertices, SQUARE + moved, atol=1e-12)
    assert scan.triangles[2:].tolist() == [[4, 5, 6], [4, 6, 7]]


def test_shapes_share_coordinates_and_take_vertex_colours(opened):
    colours = "color Color { color [ 1 0 0, 0 0 1 ] } colorIndex [ 0 1 1 0 -1 ]"
    other = (
        f"Shape {{ geometry IndexedFaceSet {{ coord USE Points coordIndex [0 1 2 3] {colours} }} }}"
    )
    scan = opened("a.wrl", HEADER + SHAPE + other)
    assert (len(scan.vertices), len(scan.triangles)) == (4, 4)
    assert scan.colours[:, 2].tolist() == [0, 255, 255, 0]


def test_a_point_set_is_a_cloud(opened):
    points = (
        "coord Coordinate { point [0 0 0 1 0 0 0 1 0] } color Color { color [1 0 0 1 0 0 0 0 1] }"
    )
    scan = opened("a.wrl", f"{HEADER}Shape {{ geometry PointSet {{ {points} }} }}")
    assert scan.is_cloud
    assert scan.colours[:, 0].tolist() == [255, 255, 0]


def test_scenery_is_skipped_and_links_are_not_followed(opened, refusal, tmp_path):
    (tmp_path / "part.wrl").write_text(HEADER + SHAPE)
    link = 'Inline { url "part.wrl" }\n'
    scenery = (
        "PROTO Lamp [ field SFBool on TRUE ] { PointLight { on IS on } } Lamp { }"
        ' WorldInfo { info "}" }'
        " ROUTE a.b TO c.d Switch { whichChoice -1 choice [ USE Face ] }"
    )
    scan = opened("a.wrl", HEADER + link + SHAPE + scenery)
    assert scan.vertices.tolist() == SQUARE
    assert len(scan.triangles) == 2
    assert "Inline" in scan.warnings[0]
    assert "skin #1.png is missing" in scan.warnings[1]
    assert "links to other files" in refusal("a.wrl", HEADER + link)


def test_a_cut_at_any_byte_is_refused(refusal):
    text = HEADER + SHAPE
    for size in range(len(text)):
        assert refusal("a.wrl", text[:size])


@given(st.integers(0, len(SHAPE) - 1), st.sampled_from('{}[]"#-9e. \\x'))
def test_a_damaged_character_gives_an_error_or_a_sound_mesh(opened, place, character):
    try:
        scan = opened("a.wrl", HEADER + SHAPE[:place] + character + SHAPE[place + 1 :])
    except FileError as error:
        assert error.path.name == "a.wrl"
    else:
        assert scan.triangles.max(initial=0) < len(scan.vertices)


def test_old_versions_and_endless_scenes_are_refused(refusal):
    assert "VRML 1" in refusal("a.wrl", "#VRML V1.0 ascii\nSeparator { }")
    assert "nested" in refusal("a.wrl", HEADER + "Group { children " * 500)
    doubling = (f"DEF g{n + 1} Group {{ children [ USE g{n} USE g{n} ] }}\n" for n in range(40))
    assert "limit" in refusal("a.wrl", HEADER + "DEF g0 Group { }\n" + "".join(doubling))
