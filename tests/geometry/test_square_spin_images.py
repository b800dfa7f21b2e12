import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegui.geometry.procrustes import turn
from facegui.geometry.range_image import Grid, mesh_of
from facegui.geometry.sampling import Cells, resample
from facegui.geometry.square_spin_images import square_spin_images, standardised

UP, ORIGIN = np.array([[0.0, 0, 1]]), np.zeros((1, 3))
angles = st.floats(-180, 180)


def cone(slope):
    grid = Grid(-30, -30, 0.5, 121, 121)
    away = np.linalg.norm(grid.points(np.zeros((121, 121))), axis=2)
    return resample(*mesh_of(slope * away, grid, np.inf), 0.7)


def image(cells, centre=ORIGIN, axis=UP, support=180):
    flat = square_spin_images(cells, centre, axis, width=9, bin_size=2.2, support_degrees=support)
    return flat.reshape(9, 9)


CONE = cone(0.4)


def test_a_plane_fills_the_middle_row_by_the_area_of_each_ring():
    flat = image(cone(0))
    assert flat[4].sum() == pytest.approx(1)
    assert flat[4, 1:] / flat[4, 1] == pytest.approx(np.arange(3, 19, 2) / 3, rel=0.03)


def test_height_goes_up_the_rows_and_the_support_angle_leaves_steep_surface_out():
    assert image(CONE)[:, 7].argmax() == 7  # 16.5 mm out, the cone is three bins high
    assert image(CONE, support=30).sum() == pytest.approx(1)
    assert image(CONE, support=15)[:, 2:].sum() == 0


@given(angles, angles, angles, st.floats(-200, 200))
def test_pose_does_not_matter(yaw, pitch, roll, shift):
    rotation = turn(yaw, pitch, roll).T
    moved = Cells(CONE.points @ rotation + shift, CONE.normals @ rotation, CONE.areas)
    assert image(moved, ORIGIN + shift, UP @ rotation) == pytest.approx(image(CONE), abs=1e-4)


def test_standardised_images_multiply_to_their_correlation():
    images = np.random.default_rng(0).random((3, 81))
    assert standardised(images) @ standardised(images).T == pytest.approx(np.corrcoef(images))
