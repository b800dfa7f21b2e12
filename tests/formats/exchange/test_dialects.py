"""Each format's own ways, in files spelt as other tools spell them."""

import json

import pytest

from facegui.core.landmarks import Status
from facegui.formats.exchange.files import format_named
from facegui.formats.exchange.points import Slot, Specimen

A, B = (1, 2, 3), (-4, -5.5, 6)
FCSV = "# Markups fiducial file version = 5.2\n# CoordinateSystem = {}\n"


def written(format, *slots, name="a"):
    return format_named(format).encode([Specimen(name, slots)]).decode()


@pytest.mark.parametrize(
    ("format", "mark"),
    [
        ("tps", "\nNA NA NA\n"),
        ("pts", "\nn 9999 9999 9999\n"),
        ("nts", "1 1L 6 1 9999 dim=3\na\n\n9999 9999 9999\n"),
        ("morphologika", "\nNA NA NA\n"),
        ("pp", 'active="0" name="n"'),
        ("fcsv", ",n,,,0,0\n"),
        ("slicer", '"positionStatus": "undefined"'),
        ("ljson", "null"),
        ("csv", "\na,n,,,,,unknown\r\n"),
    ],
)
def test_a_missing_point_is_written_in_the_formats_own_way(format, mark):
    assert mark in written(format, Slot("n", None), Slot("prn", A))


def test_slicer_lists_are_joined_in_one_space(read):
    controls = [
        {"label": "a", "position": A},
        {"label": "b", "position": "", "positionStatus": "missing"},
        {"label": "c", "position": A, "positionStatus": "preview"},
    ]
    lists = [
        {"coordinateUnits": ["um", "UCUM", "micrometer"], "controlPoints": controls},
        {"type": "Line", "coordinateSystem": "RAS", "controlPoints": [{"position": B}]},
    ]
    (specimen,) = read(json.dumps({"markups": lists}))
    assert specimen.slots == (
        Slot("a", A),
        Slot("b", None, Status.ABSENT),
        Slot("c", None),
        Slot("", (4, 5.5, 6)),
    )
    assert (specimen.space, specimen.mm_per_unit) == ("LPS", 0.001)


def test_a_proposal_is_a_defined_point_for_slicer():
    document = json.loads(written("slicer", Slot("prn", A, Status.PROPOSED)))
    assert document["@schema"].endswith("markups-schema-v1.0.3.json#")
    assert document["markups"][0]["controlPoints"][0]["positionStatus"] == "defined"


def test_a_point_placed_in_slicer_outlives_its_old_status(read):
    row = "1,1,2,3,0,0,0,1,1,1,0,n,facegui status: absent,,2,0\n"
    assert read(FCSV.format("LPS") + row)[0].slots == (Slot("n", A),)


def test_fcsv_ignores_the_numbers_of_unplaced_rows(points, cause):
    rows = '1,1,2,3,0,0,0,1,1,1,0,"a, b",,\n2,7,7,7,0,0,0,1,1,1,0,c,,,0,0\n'
    assert points(FCSV.format("1") + rows) == [("a, b", A), ("c", None)]
    assert "neither LPS nor RAS" in cause(FCSV.format("IJK") + rows)
    assert "line 3" in cause(FCSV.format("LPS") + "1,1,2,3,0,0")


def test_meshlab_inactive_points_and_entities(points, cause):
    body = '<PickedPoints><point name="a" z="3" y="2" x="1"/><point active="0" x="1e38" name="b"/>'
    assert points(f"<!DOCTYPE PickedPoints>{body}</PickedPoints>") == [("a", A), ("b", None)]
    assert "entities" in cause(f'<!DOCTYPE p [<!ENTITY e "text">]>{body}</PickedPoints>')


def test_tps_scales_after_finding_the_missing_points(read):
    first, second = read(
        "lm=2 Anna\n1 2 3\n-1 -1 -1\nSCALE=2\n"
        "LM3=2\n-4 -5,5 6\nNA NA NA\nIMAGE=b.jpg\nID=1\nSCALE=\n"
    )
    assert (first.name, first.slots) == ("Anna", (Slot("", (2, 4, 6)), Slot("", None)))
    assert (second.name, second.slots) == ("b.jpg", (Slot("", B), Slot("", None)))


def test_tps_curves_stay_curves(read):
    text = "LM3=1\n1.0 2.0 3.0\nCURVES=2\nPOINTS=1\n4.0 5.0 6.0\nPOINTS=1\n7.0 8.0 9.0\nID=a\n"
    (specimen,) = read(text)
    assert specimen.names == ("", "C000-000", "C001-000")
    assert written("tps", *specimen.slots).startswith(text)


def test_a_remark_that_no_longer_fits_is_ignored(read):
    text = written("tps", Slot("n", A, Status.PLACED), Slot("prn", B, Status.PROPOSED))
    assert read(text.replace("LM3=2\n1.0 2.0 3.0", "LM3=1"))[0].slots == (Slot("", B),)


def test_landmark_editor(points, cause):
    text = "Version 1.0\n2\nS000  1.0e+00 2 3\nC000-000 9999 9999 9999\n"
    assert points(text) == [("S000", A), ("C000-000", None)]
    assert "announces 3 points and has 2" in cause(text.replace("\n2\n", "\n3\n"))


@pytest.mark.parametrize("header", ["1 2 3 0 dim=3", '"one face\n1 2 3 0', "1 1 6 0 DIM=3"])
def test_nts_of_one_specimen(points, header):
    assert points(f"{header}\n1 2 3\n-4 -5.5 6\n") == [("", A), ("", B)]


def test_nts_labels_and_missing_code(read, cause):
    text = (
        "' note\n1 2L 6L 1 -999 Dim=3\na b\nx y z x y z\n1 2 3 -4\n-5.5 6\n1 2 3 -999 -999.0 -999\n"
    )
    assert [(each.name, each.slots[1].position) for each in read(text)] == [("a", B), ("b", None)]
    assert "2D" in cause(text.replace("Dim=3", "dim=2"))


def test_morphologika_skips_other_sections(read):
    text = (
        "[Individuals]\n2\n[landmarks]\n1\n[dimensions]\n3\n[names]\nA b\nc\n[labels]\nSex\n"
        "[labelvalues]\nF\nM\n[rawpoints]\n'#1\n1\t2\t3\n\n'#2\n-4, -5.5, 6\n[wireframe]\n1 1\n"
    )
    assert [(each.name, each.slots[0].position) for each in read(text)] == [("A b", A), ("c", B)]


def test_morphologika_names_never_look_like_sections_to_geomorph():
    text = written("morphologika", Slot("label", A), name="landmarks")
    assert (text.count("landmarks"), text.count("label")) == (1, 0)


def test_bosphorus_goes_by_label(points, cause):
    text = "# Bosphorus\r\n\r\n2 landmarks:\r\nNose tip\r\n1 2 3\r\nChin middle\r\n-4 -5.5 6\r\n"
    assert points(text) == [("Nose tip", A), ("Chin middle", B)]
    assert "cut short" in cause(text.replace("2 landmarks", "22 landmarks"))
    assert "2D" in cause("1 landmarks:\nLabels:\nNose tip\n2D Image coordinates:\n1 2\n")


def test_bu3dfe_vertex_indices_are_not_names(points):
    assert points("4012\t\t1\t2\t3\r\n77\t\t-4\t-5.5\t6\r\n") == [("", A), ("", B)]
