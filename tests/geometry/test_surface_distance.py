import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.geometry.procrustes import turn
from facegui.geometry.range_image import Grid, mesh_of
from facegui.geometry.surface_distance import signed_distances


@given(st.integers(0, 999), st.sampled_from([2, 5, 40]))
def test_heights_over_a_square_of_any_density(seed, side):
    random = np.random.default_rng(seed)
    points, triangles = mesh_of(np.zeros((side, side)), Grid(0, 0, 40 / (side - 1), side, side), 1)
    over = random.uniform([0, 0, -9], [40, 40, 9], (400, 3))
    elsewhere = [[47, 20, 1], [20, -3, 0], [20, 20, 11], [np.nan, 0, 0]]
    pose = turn(*random.uniform(-180, 180, 3))
    queries = np.r_[over, elsewhere] @ pose
    distances = signed_distances(queries, points @ pose, triangles, reach=10, detail=1.5)
    assert distances[:400] == pytest.approx(over[:, 2], abs=1e-6)
    assert np.isnan(distances[400:]).all()


def test_a_rough_mesh_is_at_no_distance_from_itself():
    depth = np.random.default_rng(0).normal(0, 0.5, (30, 30))
    points, triangles = mesh_of(depth, Grid(0, 0, 1, 30, 30), np.inf)
    assert abs(signed_distances(points, points, triangles, reach=10, detail=1.5)).max() < 1e-6
