import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.core.errors import MalformedError
from facegui.geometry.thin_plate import ThinPlate

CUBE = 50.0 * np.indices((2, 2, 2)).reshape(3, -1).T


@given(st.integers(0, 999))
def test_the_warp_meets_its_points_and_can_be_undone(seed):
    random = np.random.default_rng(seed)
    warp = ThinPlate(CUBE, CUBE + random.normal(0, 3, CUBE.shape))
    points = random.uniform(-20, 70, (30, 3))
    assert warp(CUBE) == pytest.approx(warp.target)
    assert warp.undo(warp(points)) == pytest.approx(points, abs=1e-3)


@given(st.integers(0, 999))
def test_an_affine_map_needs_no_bending(seed):
    random = np.random.default_rng(seed)
    matrix, points = np.eye(3) + random.normal(0, 0.1, (3, 3)), random.normal(0, 200, (9, 3))
    assert ThinPlate(CUBE, CUBE @ matrix + 7)(points) == pytest.approx(points @ matrix + 7)


@pytest.mark.parametrize(("rows", "cause"), [([0, 1, 2, 3], "plane"), ([0, 1, 2, 4, 4], "same")])
def test_points_that_fix_no_warp_are_refused(rows, cause):
    with pytest.raises(MalformedError, match=cause):
        ThinPlate(CUBE[rows], CUBE[rows])
