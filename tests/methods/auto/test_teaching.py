import numpy as np
import pytest

from facegui.methods.auto.model import load_model
from facegui.methods.auto.teaching import Observation, teach, with_new_points


def rater(habit, seed=0, scans=10):
    """Their clicks scatter by 0.7 mm along each axis, and lean by `habit` at nasion."""
    random, names = np.random.default_rng(seed), load_model().template.names
    return [
        Observation(
            {name: random.normal([0, habit * (name == "n"), 0], 0.7) for name in names},
            {"mole": random.normal([30, 0, 0], 1)},
            f"day {day}",
        )
        for day in range(scans)
    ]


def test_a_habit_is_learned_despite_a_slip_and_offered_once():
    observations = rater(2.0)
    observations[3].offsets["n"][0] += 25
    offer = teach(load_model(), observations)
    assert offer.landmarks == ("n",) and offer.error_after < offer.error_now
    assert offer.model.lessons["n"].offset == pytest.approx((0, 2, 0), abs=0.6)
    assert teach(offer.model, observations) is None


@pytest.mark.parametrize("seed", range(5))
def test_scatter_is_never_taken_for_a_habit(seed):
    observations = rater(0.0, seed)
    assert not any(teach(load_model(), observations[:count]) for count in range(11))


def test_a_new_point_is_learned_at_once_and_bettered_later():
    observations = rater(0.0)
    observations[0].places["mole"][1] += 4
    first = with_new_points(load_model(), observations[:1])
    assert list(first.lessons) == ["mole"] and with_new_points(first, observations) is None
    better = teach(first, observations).model
    assert better.places["mole"] == pytest.approx([30, 0, 0], abs=0.9)
