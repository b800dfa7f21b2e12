import struct

import pytest

FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex {}\nendloop\nendfacet\n"
TEXT = f"solid a\n{FACET.format('1 1 0')}{FACET.format('-0 1 0')}endsolid a\n"


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.upper(), *(TEXT.replace("\n", end) for end in ("\r\n", "\r", " "))]
)
def test_equal_corners_are_welded_in_order_of_first_use(opened, text):
    scan = opened("a.stl", text)
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 1, 3]]
    assert scan.vertices[3].tolist() == [0, 1, 0]


def test_a_binary_file_may_start_with_solid(opened):
    facet = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0)
    scan = opened("a.stl", b"solid".ljust(80) + struct.pack("<I", 1) + facet)
    assert scan.vertices.tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0]]


def test_damage_is_named(refusal):
    assert "cut short" in refusal("a.stl", bytes(80) + struct.pack("<I", 2**32 - 1) + bytes(50))
    assert "three numbers" in refusal("a.stl", TEXT.replace("1 1 0", "1 1"))
    assert "fewer than three" in refusal("a.stl", "solid a\nendsolid a\n")
