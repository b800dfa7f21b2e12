import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.core.errors import FileError, MalformedError
from facegui.core.landmarks import How, Labels, Landmark, Proposal, Status
from facegui.core.template import Definition, Template
from facegui.core.units import Unit
from facegui.formats.landmark_json import decode_labels, encode_labels, read_labels

POINTS = st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 3)
PROPOSALS = st.builds(Proposal, POINTS, st.none() | st.floats(0, 99), st.text(), st.booleans())
SHORT = {
    "format": "facegui-landmarks",
    "version": 1,
    "template": {"name": "face14"},
    "scan": {"file": "a.obj", "mm_per_unit": 10.0, "unit_source": "inferred"},
    "landmarks": [
        {"name": "prn", "position": [1, 2, 3], "status": "proposed", "expected_error_mm": 0.9}
    ],
}


def short(**changes):
    return json.dumps(SHORT | changes).encode()


@st.composite
def landmarks(draw):
    status = draw(st.sampled_from(Status))
    return Landmark(
        draw(st.text(min_size=1)),
        None if status in (Status.UNPLACED, Status.ABSENT) else draw(POINTS),
        status,
        draw(PROPOSALS if status is Status.PROPOSED else st.none() | PROPOSALS),
        draw(st.none() | st.sampled_from(How)),
        draw(st.booleans()),
        draw(st.none() | st.text()),
        extras={"note": draw(st.text())},
    )


@given(st.lists(landmarks(), min_size=1, max_size=4, unique_by=lambda each: each.name), st.text())
def test_round_trip(points, scan_file):
    template = Template("own", tuple(Definition(each.name, "title") for each in points))
    labels = Labels(template, tuple(points), scan_file, "ab", Unit(25.4, "user"), {"lab": [1]})
    assert decode_labels(encode_labels(labels)) == labels


def test_a_short_file_takes_the_rest_from_its_template():
    labels = decode_labels(b"\xef\xbb\xbf" + short())
    assert len(labels.landmarks) == 14
    assert labels["prn"].expected_error == pytest.approx(0.09)
    assert labels["n"].status is Status.UNPLACED


def test_zeros_of_a_missing_point_are_no_position():
    absent = {"name": "n", "position": [0, 0, 0], "status": "absent"}
    assert decode_labels(short(landmarks=[absent]))["n"].position is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "newer facegui"),
        ({"format": "other"}, "not a facegui-landmarks file"),
        ({"landmarks": SHORT["landmarks"] * 2}, "listed twice"),
        ({"landmarks": [{"name": "n", "status": "placed"}]}, "no position"),
        ({"landmarks": [{"name": "n", "status": "placed", "position": [1, 2]}]}, "position"),
        ({"landmarks": [{"name": "n", "status": "good"}]}, "status"),
        ({"scan": {"mm_per_unit": 0}}, "mm_per_unit"),
        ({"template": {"name": "own"}, "landmarks": []}, "no landmarks"),
    ],
)
def test_damage_is_named(changes, cause, tmp_path):
    (tmp_path / "a.json").write_bytes(short(**changes))
    with pytest.raises(FileError, match=rf"a\.json: .*{cause}"):
        read_labels(tmp_path / "a.json")


def test_a_cut_at_any_byte_is_refused():
    for size in range(len(short())):
        with pytest.raises(MalformedError, match="damaged"):
            decode_labels(short()[:size])
