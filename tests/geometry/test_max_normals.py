import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from facegui.geometry.max_normals import max_normals
from facegui.geometry.procrustes import unit_vectors


@given(st.integers(0, 1000), st.floats(0.01, 100))
def test_they_are_exact_on_any_mesh_of_a_sphere(seed, radius):
    points = unit_vectors(np.random.default_rng(seed).normal(size=(60, 3)))
    triangles = ConvexHull(points).simplices
    inward = np.linalg.det(points[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    assert max_normals(radius * points, triangles) == pytest.approx(points, abs=1e-6)
