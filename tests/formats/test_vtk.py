import os
import sys

import numpy as np
import pytest
import pyvista

from facegui.formats.scans import read_scan

START = "# vtk DataFile Version 3.0\nface\nASCII\nDATASET POLYDATA\n"
SQUARE = START + "POINTS 4 float\n0 0 0 1 0 0 1 1 0 0 1 0\n"


@pytest.mark.parametrize("cells", ["POLYGONS 1 5\n4 0 1 2 3\n", "TRIANGLE_STRIPS 1 5\n4 0 1 3 2\n"])
def test_quads_and_strips_become_triangles(opened, cells):
    scan = opened("a.vtk", SQUARE + cells)
    assert scan.triangles.shape == (2, 3)
    assert set(scan.triangles.ravel()) == {0, 1, 2, 3}


def test_a_whole_file_needs_no_final_line_break(opened):
    assert len(opened("a.vtk", SQUARE + "POLYGONS 1 5\n4 0 1 2 3").triangles) == 2


@pytest.mark.parametrize("name", ["a.vtk", "a.vtp"])
def test_a_picture_of_the_same_name_is_the_texture(name, patch, picture, tmp_path):
    mesh = pyvista.PolyData.from_regular_faces(patch.vertices, patch.triangles)
    mesh.active_texture_coordinates = patch.vertices[:, :2] / 8
    mesh.save(tmp_path / name)
    assert read_scan(tmp_path / name).texture is None
    image = picture("a.png")
    texture = read_scan(tmp_path / name).texture
    assert texture.images == (image,)
    np.testing.assert_array_equal(texture.uv, patch.vertices[:, :2] / 8)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("suffix", [".vtk", ".vtp"])
def test_a_file_name_that_is_not_unicode(suffix, patch, opened, tmp_path):
    pyvista.PolyData(patch.vertices).save(tmp_path / f"a{suffix}")
    content = (tmp_path / f"a{suffix}").read_bytes()
    assert len(opened(os.fsdecode(b"caf\xe9") + suffix, content).vertices) == 12


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SQUARE + "POLYGONS 1 4\n3 0 1 7\n", "vertex that the file lacks"),
        (SQUARE + "POLYGONS 2 8\n3 0 1 2\n", "cut short"),
        (SQUARE + "POLYGONS 1 4\n9 0 1 2\n", "damaged"),
        (SQUARE + "POLYGONS 2 3\nOFFSETS vtktypeint64\n0 3\n", "damaged"),
        (SQUARE + "POLYGONS 1 99999999999\n3 0 1 2\n", "cut short"),
        (START + "POINTS 19000000 float\n0 0 0\n", "cut short"),
        (START + "POINTS 99999999999 float\n0 0 0\n", "past the limit"),
    ],
)
def test_damage_is_named(refusal, text, cause):
    assert cause in refusal("a.vtk", text)


def test_a_compressed_array_that_claims_billions_of_blocks(patch, refusal, tmp_path):
    pyvista.PolyData(patch.vertices).save(tmp_path / "a.vtp")
    one_block, billions = b"AQAAAACA", b"AQAA9ACA"
    content = (tmp_path / "a.vtp").read_bytes().replace(one_block, billions, 1)
    assert "compressed array" in refusal("a.vtp", content)


@pytest.mark.parametrize(("kind", "cause"), [(12, "do not fit"), (32, "type 32")])
def test_a_grid_whose_cells_are_not_of_their_type(refusal, kind, cause):
    cells = f"CELLS 1 4\n3 0 1 2\nCELL_TYPES 1\n{kind}\n"
    assert cause in refusal("a.vtk", SQUARE.replace("POLYDATA", "UNSTRUCTURED_GRID") + cells)
