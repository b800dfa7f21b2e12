import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import cKDTree

from facegui.core.errors import MalformedError
from facegui.geometry.icp import icp
from facegui.geometry.nearest import NONE, NearestPoints
from facegui.geometry.procrustes import Similarity, turn
from facegui.geometry.range_image import Grid, mesh_of
from facegui.geometry.surface import vertex_normals

STILL = Similarity(np.eye(3), 1.0, np.zeros(3))


def hills(half, pitch):
    grid = Grid(-half, -half, pitch, *[int(2 * half / pitch) + 1] * 2)
    x, y, _ = grid.points(np.zeros((grid.rows, grid.columns))).transpose(2, 0, 1)
    points, triangles = mesh_of(8 * np.cos(x / 12) + 6 * np.cos(y / 15 + x / 40), grid, np.inf)
    return points, vertex_normals(points, triangles)


PATCH, WHOLE = hills(30, 1.3), hills(50, 0.8)[0]


def triple(limit):
    return st.tuples(*[st.floats(-limit, limit)] * 3)


@given(st.integers(0, 999), st.integers(1, 400), st.floats(0.01, 9), st.sampled_from([0, 0.1, 1]))
def test_nearest_points_agree_with_a_tree_whatever_the_guesses(seed, count, reach, thickness):
    random = np.random.default_rng(seed)
    nearest = NearestPoints(random.normal(size=(count, 3)) * [1, 1, thickness])
    queries = random.normal(0, 2, (50, 3))
    found = nearest.find(queries, reach, random.integers(NONE, count, 50))
    expected = cKDTree(nearest.points).query(queries)[0]
    assert ((found != NONE) == (expected < reach)).all()
    away = np.linalg.norm(nearest.points[found] - queries, axis=1)
    assert away[found != NONE] == pytest.approx(expected[found != NONE], abs=1e-4)


@given(triple(8), triple(4), st.floats(0.93, 1.07), st.booleans())
def test_icp_recovers_a_motion(angles, shift, scale, scaling):
    truth = Similarity(turn(*angles), scale if scaling else 1.0, np.array(shift))
    steps = icp(*PATCH, NearestPoints(truth(WHOLE)), STILL, reach=15, spacing=1, scaling=scaling)
    result = steps[-1].transform
    assert steps[0].transform is STILL
    assert abs(result(PATCH[0]) - truth(PATCH[0])).max() < 0.2
    assert steps[-1].residual < 0.06
    assert result.rotation @ result.rotation.T == pytest.approx(np.eye(3))


def test_points_past_the_edge_do_not_pull():
    half = NearestPoints(WHOLE[WHOLE[:, 0] < 5])
    last = icp(*PATCH, half, STILL, reach=15, spacing=0.8)[-1]
    assert abs(last.transform(PATCH[0]) - PATCH[0]).max() < 0.5
    assert 0.5 < last.paired < 0.75


def test_a_plane_does_not_slide():
    flat, up = WHOLE * [1, 1, 0], np.tile([0.0, 0, 1], (len(PATCH[0]), 1))
    above = PATCH[0] * [1, 1, 0] + [0, 0, 3]
    last = icp(above, up, NearestPoints(flat), STILL, reach=15, spacing=1)[-1]
    assert last.transform.translation == pytest.approx([0, 0, -3], abs=1e-4)


def test_surfaces_out_of_reach_are_refused():
    with pytest.raises(MalformedError, match="do not overlap"):
        icp(*PATCH, NearestPoints(WHOLE + 500), STILL, reach=15, spacing=1)
