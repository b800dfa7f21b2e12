import numpy as np
import pytest

from facegui.geometry.procrustes import turn
from facegui.methods.clement.detectors import Pool, local_maxima
from facegui.methods.clement.model import load_model
from facegui.methods.clement.ransac import Ransac
from facegui.methods.clement.triplets import area_and_angle, iterations_needed, valid_triplets


def search(*, optimal, tilt=180):
    """Eleven true candidates of a turned face, among six false ones for every landmark."""
    model, random = load_model().full, np.random.default_rng(1)
    truth = model.shapes(0.7 * random.normal(size=36) * model.deviations) @ turn(140, 30)
    points = random.uniform(-90, 90, (14, 7, 3))
    points[3:, 0] = truth[3:] + random.normal(0, 0.7, (11, 3))
    pool = Pool(points.reshape(-1, 3), np.repeat(range(14), 7), np.ones(98))
    ransac = Ransac(
        model, pool, valid_triplets(model.mean), "iterative search", 12, 6, tilt, random
    )
    return ransac.search(optimal=optimal, most_iterations=20_000), truth


@pytest.mark.parametrize("optimal", [True, False])
def test_the_true_candidates_are_found_and_missing_ones_predicted(optimal):
    leaders, truth = search(optimal=optimal)
    assert leaders[-1].consensus.reshape(14, 7)[3:, 0].all()
    assert np.linalg.norm(leaders[-1].points - truth, axis=1).mean() < 2.5
    merits = [(each.size, -each.strangeness) for each in leaders]
    assert merits == sorted(merits)


def test_a_fit_that_is_turned_too_far_is_refused():
    assert all(each.size < 8 for each in search(optimal=True, tilt=20)[0])  # by chance alone


def test_triplets():
    area, angle = area_and_angle(np.array([[0, 0, 0], [40, 0, 0], [0, 0, 30.0]]))
    assert (area, angle) == pytest.approx((600, 36.87), abs=0.01)
    mean = load_model().full.mean
    assert 65 <= len(valid_triplets(mean)) <= 90
    assert len(valid_triplets(mean / 10)) == 4
    assert iterations_needed(0.5) == 35


def test_a_suppressed_point_still_suppresses_its_own_neighbours():
    points, scores = np.outer([0, 5, 10, 30, 50], [1, 0, 0]), np.array([3, 2, 1, 4, -1])
    assert local_maxima(points, scores, scores > 0, 7).tolist() == [3, 0]
