import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.formats.templates import load_template
from facegui.geometry.procrustes import turn
from facegui.methods.auto.model import load_model
from facegui.study.misfits import find_misfits

ANGLES = st.floats(-180, 180)
FACE14 = load_template("face14")


def face(template="face14"):
    return {name: load_model().places[name] for name in load_template(template).names}


@given(
    st.sampled_from(["face14", "clinical32", "ibug68"]),
    st.integers(0, 13),
    st.tuples(ANGLES, ANGLES, ANGLES),
    st.floats(1e-3, 1e3),
)
def test_a_slip_is_found_in_any_pose_and_unit(template, index, angles, scale):
    def posed(point):
        return scale * (turn(*angles) @ point + 500)

    points = {name: posed(at) for name, at in face(template).items()}
    assert find_misfits(points) == {}
    name = list(points)[index]
    misfits = find_misfits(points | {name: posed(face(template)[name] + [14, 6, 0])})
    assert list(misfits) == [name]
    assert np.linalg.norm(misfits[name].expected - points[name]) < scale


@pytest.mark.parametrize("pair", FACE14.pairs)
def test_both_of_a_swapped_pair_are_sent_back(pair):
    points, (right, left) = face(), pair
    misfits = find_misfits(points | {right: points[left], left: points[right]})
    assert set(misfits) == set(pair)
    assert misfits[right].expected == pytest.approx(points[right], abs=1)


@given(st.sets(st.sampled_from(FACE14.names)))
def test_missing_and_unknown_points_are_passed_over(names):
    points = dict.fromkeys(FACE14.names) | {name: face()[name] for name in names}
    assert find_misfits(points | {"mine": (1, 2, 3), "g": (np.nan,) * 3}) == {}


def test_three_points_show_that_one_is_wrong():
    points = face()
    three = {name: points[name] for name in ("ex_r", "ex_l")} | {"prn": points["prn"] - [0, 90, 0]}
    assert len(find_misfits(three)) == 1


@given(st.lists(st.tuples(*[st.integers(-2, 2)] * 3), max_size=14))
def test_any_jumble_gets_a_finite_answer(points):
    misfits = find_misfits(dict(zip(FACE14.names, points, strict=False)))
    assert np.isfinite([each.expected for each in misfits.values()]).all()
