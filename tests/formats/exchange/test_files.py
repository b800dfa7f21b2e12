"""What holds for every format that is written."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.core.errors import FileError, MalformedError
from facegui.core.landmarks import Status
from facegui.formats.exchange import files
from facegui.formats.exchange.files import FORMATS, decode_specimens, format_named, format_of
from facegui.formats.exchange.points import Slot, Specimen

every_format = pytest.mark.parametrize("format", FORMATS, ids=lambda each: each.name)
many_scan_formats = pytest.mark.parametrize(
    "format", [each for each in FORMATS if each.holds_many], ids=lambda each: each.name
)
AWKWARD = [
    "=1+1",
    "'@a",
    " b ",
    "a,b;c",
    '"q',
    "#1",
    "LM=3",
    "[names]",
    "<&>",
    "a%20b",
    "NA",
    "1",
    "labels",
    "a\nb",
]
NAMES = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["C"]), min_size=1, max_size=6
)
POINTS = st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 3)
FACE = Specimen(
    "visit 1/顔.obj",
    (
        Slot("prn", (1.5, -2.25, 3e-7), Status.PLACED),
        Slot("n", None, Status.UNPLACED),
        Slot("sn", (-1.0, -1.0, -1.0), Status.PROPOSED),
        Slot("t_r", None, Status.ABSENT),
        Slot("t_l", None, Status.OCCLUDED),
        Slot("pg", (9999.0, 0.0, 5.0), Status.OCCLUDED),
        Slot("ls", (0.0, 0.0, 0.0), Status.CONFIRMED),
    ),
    1000.0,
)


def through(format, *specimens):
    return decode_specimens(format.encode(specimens).decode())


@every_format
def test_statuses_and_missing_slots_survive(format):
    (back,) = through(format, FACE)
    unmarked = tuple(replace(slot, status=None) for slot in FACE.slots)
    assert back.slots == (FACE.slots if format.keeps_status else unmarked)
    assert back.mm_per_unit == (None if format.name in ("fcsv", "pp", "pts") else 1000)


@every_format
@given(st.dictionaries(NAMES, st.none() | POINTS, min_size=1, max_size=4), NAMES)
def test_any_names_and_numbers_survive_and_stay_unchecked(format, named, scan):
    (back,) = through(format, Specimen(scan, tuple(map(Slot, named, named.values()))))
    assert [(slot.name, slot.position) for slot in back.slots] == list(named.items())
    assert not any(slot.status and slot.status.is_checked for slot in back.slots)
    assert back.name == scan or not format.holds_many


@every_format
def test_unnamed_and_repeated_points_are_all_kept(format):
    slots = tuple(Slot(name, (index, 1.0, 2.0)) for index, name in enumerate(["", "", "a", "a"]))
    (back,) = through(format, Specimen("a", slots))
    assert [slot.position for slot in back.slots] == [slot.position for slot in slots]
    assert not any(name.isdigit() for name in back.names)


@many_scan_formats
def test_many_specimens_line_up_by_name(format):
    other = replace(FACE, name="b.obj", slots=FACE.slots[:0:-1])
    first, second = through(format, FACE, other)
    assert (first, second.name) == (FACE, "b.obj")
    assert set(other.slots) <= set(second.slots)
    assert second.names == (FACE.names if format.by_order else other.names)


@pytest.mark.parametrize("name", ["nts", "morphologika"])
def test_a_matrix_refuses_specimens_of_different_sizes(name):
    with pytest.raises(MalformedError, match="has 7 and b has 1"):
        format_named(name).encode([FACE, Specimen("b", (Slot("", (1, 2, 3)),))])


@every_format
@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n\n"])
def test_line_ends_and_a_byte_order_mark_change_nothing(format, line_end, read):
    text = format.encode([FACE]).decode()
    assert read("\ufeff" + line_end.join(text.splitlines()))[0].slots == read(text)[0].slots


@every_format
def test_a_cut_file_never_crashes_and_where_it_can_tell_is_refused(format):
    text = format.encode([FACE]).decode()
    for size in range(1, len(text), 3):
        try:
            (back,) = decode_specimens(text[:size])
        except MalformedError:
            continue
        assert len(back.slots) == len(FACE.slots) or format.name in ("csv", "txt", "fcsv")


@every_format
@given(place=st.floats(0, 1), mark=st.sampled_from('\0\n\r\t ",;=[]{}<#-9e²'))
def test_a_damaged_character_gives_an_error_or_points(format, place, mark):
    text = format.encode([FACE]).decode()
    at = int(place * len(text))
    try:
        assert decode_specimens(text[:at] + mark + text[at + 1 :])
    except MalformedError as error:
        assert str(error)


def test_other_content_is_refused(cause, tmp_path):
    assert cause(" \n") == "the file is empty"
    assert "UTF-8" in cause(b"\x89PNG\r\n")
    assert "not a landmark file" in cause("Dear all,\nsee the points attached.\n")
    assert "it is JSON, but" in cause('{"name": 1}')
    assert "no landmarks" in cause("<html><p/></html>")
    with pytest.raises(FileError, match="it is a scan"):
        files.read_specimens(tmp_path / "a.obj")


def test_the_size_limit_holds_both_ways(cause, monkeypatch):
    monkeypatch.setattr(files, "MOST_TABLE_BYTES", 100)
    assert "past the limit" in cause("1 2 3\n" * 100)
    with pytest.raises(MalformedError, match="past the limit"):
        format_named("csv").encode([FACE])


def test_formats_are_chosen_by_extension_or_name():
    assert format_of(Path("A.MRK.JSON")) is format_named("mrk.json") is format_named("Slicer")
    assert format_of(Path("a.txt")).name == "txt"
    with pytest.raises(files.FormatChoiceError, match="morphologika"):
        format_of(Path("a.lm3"))


@pytest.mark.parametrize(
    ("name", "count", "first", "space"),
    [
        ("slicer3_unversioned.fcsv", 56, Slot("midsag2", (12.5, -93.5, 7.5)), "RAS"),
        ("slicer_4.4_ras_numeric.fcsv", 2, Slot("L1-P1", (43.3769, 23.1343, 0)), "RAS"),
        ("slicer_5.11_lps_16col.fcsv", 12, Slot("F_1-1", (-6.2828, -51.0622, -10.2143)), "LPS"),
        ("slicer_v1.0.3_lps.mrk.json", 7, Slot("Ba", (-2.7512, 11.5481, 2.6314)), "LPS"),
        ("meshlab_no_active.pp", 3, Slot("Femoral_epicon_med_lft", (0.0443, 0.4677, -0.06)), None),
        *((f"bunny_v{v}.ljson", 5, Slot("", (-0.0872, 0.1144, 0.0445)), None) for v in (1, 2, 3)),
    ],
)
def test_real_files(name, count, first, space, shared_data):
    (specimen,) = files.read_specimens(shared_data / "landmark-files" / name)
    assert (specimen.point_count, specimen.names[0], specimen.space) == (count, first.name, space)
    assert specimen.slots[0].position == pytest.approx(first.position, abs=1e-4)
    assert {slot.status for slot in specimen.slots} == {None}


@pytest.mark.parametrize("name", ["curves_2d.tps", "ibug_2d.pts"])
def test_real_files_of_image_points_are_refused(name, shared_data):
    with pytest.raises(FileError, match="2D"):
        files.read_specimens(shared_data / "landmark-files" / name)
