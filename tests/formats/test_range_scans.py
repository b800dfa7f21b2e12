"""FRGC's and Bosphorus's range images, built as their descriptions say."""

import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from facegui.geometry.surface import vertex_normals

ROW, COLUMN = np.indices((4, 5))
VALID = (ROW > 0) | (COLUMN > 0)
POINTS = np.stack([COLUMN * 0.5, -ROW * 0.5, np.where(COLUMN == 4, -1600.25, -1500.25)], axis=-1)


def abs_file():
    planes = [VALID.astype(int), *np.moveaxis(np.where(VALID[..., None], POINTS, -999999), -1, 0)]
    lines = (" ".join(map(str, plane.ravel())) + " " for plane in planes)
    return "\r\n".join(["4 rows", "5 columns", "pixels (flag X Y Z):", *lines, ""]).encode()


def bnt_file():
    xyz = np.moveaxis(np.where(VALID[..., None], POINTS, -1e9), -1, 0)
    planes = np.array([*xyz, COLUMN / 4, ROW / 4])[:, ::-1]
    return struct.pack("<HHdH9sI", 4, 5, -1e9, 9, b"photo.png", 100) + planes.tobytes()


FILES = {"a.abs": abs_file(), "a.abs.gz": gzip.compress(abs_file()), "a.bnt": bnt_file()}


@pytest.mark.parametrize("name", FILES)
def test_valid_neighbours_are_joined_but_not_across_a_jump(opened, name):
    scan = opened(name, FILES[name])
    expected = POINTS[::-1][VALID[::-1]] if name == "a.bnt" else POINTS[VALID]
    np.testing.assert_array_equal(scan.vertices, expected)
    assert len(scan.triangles) == 3 * 3 * 2 - 1
    assert (vertex_normals(scan.vertices, scan.triangles)[scan.triangles, 2] == 1).all()
    assert scan.declared_mm_per_unit == 1


@pytest.mark.parametrize("name", FILES)
def test_a_cut_at_any_byte_is_refused(refusal, name):
    for size in range(len(FILES[name].rstrip(b"\r\n "))):
        assert refusal(name, FILES[name][:size])


@pytest.mark.parametrize("photograph", ["02463d099.ppm", "02463d100.ppm"])
def test_frgc_takes_its_colours_pixel_for_pixel(opened, tmp_path, photograph):
    pixels = np.stack([ROW, COLUMN, ROW + 9], axis=-1).astype(np.uint8)
    Image.fromarray(pixels).save(tmp_path / photograph)
    scan = opened("02463d099.abs.gz", FILES["a.abs.gz"])
    np.testing.assert_array_equal(scan.colours, pixels[VALID])


def test_frgc_reports_a_photograph_of_another_size(opened, picture):
    picture("a.ppm")
    scan = opened("a.abs", FILES["a.abs"])
    assert scan.colours is None
    assert "a.ppm cannot be used" in scan.warnings[0]


def test_bosphorus_maps_the_photograph_that_it_names(opened, picture):
    assert opened("a.bnt", FILES["a.bnt"]).warnings == ("The texture photo.png is missing.",)
    picture("photo.png")
    scan = opened("a.bnt", FILES["a.bnt"])
    assert scan.texture.uv[scan.vertices[:, 1] == 0, 1].tolist() == [1] * 4


def test_headers_that_claim_too_much(refusal):
    assert "past the limit" in refusal("a.abs", FILES["a.abs"].replace(b"4 rows", b"99999999 rows"))
    assert "cut short" in refusal("a.abs", FILES["a.abs"].replace(b"4 rows", b"400 rows"))
    assert "disagree" in refusal("a.bnt", b"\xff" + FILES["a.bnt"][1:])
