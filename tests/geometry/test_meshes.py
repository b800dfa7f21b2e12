import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.geometry.curvature import HK_CLASSES, curvature
from facegui.geometry.procrustes import turn, unit_vectors
from facegui.geometry.proximity import closest_points, section
from facegui.geometry.range_image import Grid, fill_holes, rasterise
from facegui.geometry.sampling import resample
from facegui.geometry.spin_images import RING_LENGTH, spin_images
from facegui.geometry.surface import Surface

RANDOM = st.integers(0, 10**6).map(np.random.default_rng)
TURNS = st.builds(turn, *[st.floats(-180, 180)] * 3)
R = 30.0


@given(TURNS, st.floats(2, 6), st.sampled_from([1e-3, 1.0, 25.4]))
def test_resampling_keeps_area_surface_and_normals(ball, rotation, pitch, mm_per_unit):
    cells = resample(ball[0] @ rotation.T / mm_per_unit, ball[1], pitch, mm_per_unit)
    assert cells.areas.sum() == pytest.approx(4 * np.pi * R**2, rel=0.005)
    assert abs(np.linalg.norm(cells.points, axis=1) - R).max() < 0.3
    assert (cells.normals * unit_vectors(cells.points)).sum(axis=1).min() > 0.99


def test_resampling_does_not_depend_on_the_size_of_the_triangles(relief):
    fine, coarse = (resample(*relief(lambda x, y: 0 * x + 1, 20, p), 4.0) for p in (0.5, 40.0))
    assert len(fine) == len(coarse) == 100
    assert cdist(fine.points, coarse.points).min(axis=1).max() < 1.5


@settings(max_examples=12)
@given(TURNS, RANDOM)
def test_spin_images_tell_shapes_apart_in_any_pose(relief, rotation, random):
    points, triangles = relief(lambda x, y: 12 * np.exp(-(x**2 + y**2 / 3) / 80), 45, 1.0)
    centres, axes = np.array([[0, 0, 12.0], [20, 0, 0.1]]), np.array([[0, 0, 1.0]] * 2)
    upright = spin_images(resample(points, triangles, 2.0), centres, axes, 20.0)
    shift = random.normal(0, 100, 3)
    cells = resample(points @ rotation.T + shift, triangles, 2.0)
    turned = spin_images(cells, centres @ rotation.T + shift, axes @ rotation.T, 20.0)
    between_places = np.linalg.norm(upright[0] - upright[1])
    inner = (turned - upright)[:, :-RING_LENGTH]  # on the peak, the last ring is all but empty
    assert np.linalg.norm(inner, axis=1).max() < 0.12 * between_places


@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(0.3, 3))
def test_a_plane_is_rasterised_exactly_and_without_cracks(relief, a, b, pitch):
    grid = Grid(-6, -6, pitch, 5, 5)
    depth = rasterise(*relief(lambda x, y: a * x + b * y, 8, 2.0), grid)
    x, y, _ = np.moveaxis(grid.points(depth), -1, 0)
    assert depth == pytest.approx(a * x + b * y, abs=1e-4)


def test_rasterising_takes_the_nearest_surface_within_its_range(ball):
    grid = Grid(0, 0, 40.0, 1, 2)
    assert rasterise(*ball, grid)[0] == pytest.approx([R, np.nan], abs=0.1, nan_ok=True)
    assert rasterise(*ball, grid, near=0)[0, 0] == pytest.approx(-R, abs=0.1)


@given(RANDOM, st.integers(1, 20))
def test_holes_are_filled_from_what_is_known(random, rows):
    depth = random.uniform(5, 6, (rows, 13)).astype(np.float32)
    depth.ravel()[1:][random.random(depth.size - 1) < 0.8] = np.nan
    filled, known = fill_holes(depth), np.isfinite(depth)
    assert (filled[known] == depth[known]).all() and (abs(filled - 5.5) < 0.501).all()


@given(RANDOM)
def test_no_point_of_a_mesh_is_closer_than_the_closest(random):
    points, queries = random.normal(size=(12, 3)), random.normal(0, 2, (8, 3))
    triangles = np.arange(12, dtype=np.int32).reshape(4, 3)
    shares = np.array([(i, j, 60 - i - j) for i in range(61) for j in range(61 - i)]) / 60
    dense = (shares @ points[triangles]).reshape(-1, 3)
    closest = closest_points(points, triangles, queries, 50.0)[0]
    assert (np.linalg.norm(closest - queries, axis=1) <= cdist(queries, dense).min(1) + 1e-9).all()
    assert cdist(closest, dense).min(axis=1).max() < 0.06


def test_nothing_is_closest_beyond_the_reach(ball):
    closest, normals = closest_points(*ball, np.array([[0, 0, R + 1], [0, 0, R + 3]]), 2.0)
    assert normals[0] == pytest.approx([0, 0, 1], abs=0.06) and np.isnan(closest[1]).all()


@given(TURNS, st.floats(-20, 20))
def test_a_section_of_a_ball_is_a_circle(ball, rotation, height):
    normal = rotation[0]
    segments = section(*ball, height * normal, normal, 2 * R)
    assert segments @ normal == pytest.approx(np.full(segments.shape[:2], height))
    length = np.linalg.norm(segments[:, 0] - segments[:, 1], axis=1).sum()
    assert length == pytest.approx(2 * np.pi * np.sqrt(R**2 - height**2), rel=0.005)


@given(RANDOM, st.floats(0, 1))
def test_any_winding_comes_out_facing_outwards(ball, random, share):
    points, triangles = ball
    mixed = np.where(random.random((len(triangles), 1)) < share, triangles[:, ::-1], triangles)
    assert (Surface.of(Scan(points + 1e5, mixed)).normals * points).sum(axis=1).min() > 0.99 * R


@settings(max_examples=6)
@given(RANDOM)
def test_a_cloud_is_meshed_facing_outwards(random):
    points = R * unit_vectors(random.normal(size=(3000, 3)))
    surface = Surface.of(Scan(points))
    assert 0.98 < surface.area / (4 * np.pi * R**2) < 1.15  # some triangles overlap
    used = np.unique(surface.triangles)  # of two points that nearly coincide, one is dropped
    assert len(used) > 0.95 * len(points)
    assert (surface.normals * points)[used].sum(axis=1).min() > 0.95 * R


@pytest.mark.parametrize(
    "points", [np.full((30, 3), np.nan), np.ones((30, 3)), np.outer(np.arange(30.0), [1, 0, 0])]
)
def test_points_that_span_no_surface_are_refused(points):
    with pytest.raises(MalformedError):
        Surface.of(Scan(points))


@pytest.mark.parametrize("mm_per_unit", [1.0, 1000.0])
@pytest.mark.parametrize(
    ("height", "mean", "gaussian", "shape_index", "kind"),
    [
        (lambda x, y: np.sqrt(R**2 - x**2 - y**2), -1, 1, 1, "Peak"),
        (lambda x, y: -np.sqrt(R**2 - x**2 - y**2), 1, 1, -1, "Pit"),
        (lambda x, y: np.sqrt(R**2 - x**2), -0.5, 0, 0.5, "Ridge"),
        (lambda x, y: -np.sqrt(R**2 - x**2), 0.5, 0, -0.5, "Valley"),
        (lambda x, y: (x**2 - y**2) / (2 * R), 0, -1, 0, "Minimal"),
        (lambda x, y: (x**2 / 2 - y**2) / (2 * R), -0.25, -0.5, 0.205, "Saddle ridge"),
        (lambda x, y: (x**2 - y**2 / 2) / (2 * R), 0.25, -0.5, -0.205, "Saddle valley"),
        (lambda x, y: 0 * x, 0, 0, None, "Flat"),
    ],
)
def test_curvature_of_known_shapes(relief, mm_per_unit, height, mean, gaussian, shape_index, kind):
    """`mean` and `gaussian` are in units of the radius."""
    points, triangles = relief(height, 15)
    points, middle = points @ turn(30, 50, 10).T / mm_per_unit, len(points) // 2
    surface = Surface(points, triangles, np.zeros(3), 1.0, np.arange(0), np.arange(0))
    found = curvature(surface, radius_mm=5, mm_per_unit=mm_per_unit)
    assert found.mean[middle] * R == pytest.approx(mean, rel=0.05, abs=0.01)
    assert found.gaussian[middle] * R**2 == pytest.approx(gaussian, rel=0.05, abs=0.01)
    assert HK_CLASSES[int(found.hk_classes()[middle])] == kind
    assert found.curvedness[middle] * R == pytest.approx((2 * mean**2 - gaussian) ** 0.5, abs=0.05)
    if shape_index is not None:
        assert found.shape_index[middle] == pytest.approx(shape_index, abs=0.05)
