import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from facegui.geometry.neighbours import local_means, neighbour_blocks, separated_peaks
from facegui.geometry.procrustes import Similarity, fit_similarity, turn

RANDOM = st.integers(0, 10**6).map(np.random.default_rng)
MOVES = st.builds(
    Similarity,
    st.builds(turn, *[st.floats(-180, 180)] * 3),
    st.floats(1e-3, 1e3),
    st.tuples(*[st.floats(-1e3, 1e3)] * 3).map(np.array),
)


@given(MOVES, RANDOM, st.integers(3, 12))
def test_a_similarity_is_recovered_from_its_weighted_points(move, random, count):
    points = random.normal(size=(count + 1, 3))
    moved = move(points)
    moved[-1] += 50
    fitted = fit_similarity(points, moved, np.r_[np.ones(count), 0])
    assert fitted.scale == pytest.approx(move.scale)
    assert fitted.rotation == pytest.approx(move.rotation, abs=1e-6)


@given(MOVES, MOVES, RANDOM)
def test_similarities_compose_and_invert(first, second, random):
    points = random.normal(size=(4, 3))
    assert first.then(second)(points) == pytest.approx(second(first(points)), abs=1e-6)
    assert first.inverse()(first(points)) == pytest.approx(points, abs=1e-6)


@given(RANDOM)
def test_a_fit_never_mirrors(random):
    points = random.normal(size=(6, 3))
    assert np.linalg.det(fit_similarity(points, points * [-1, 1, 1]).rotation) == pytest.approx(1)


@given(RANDOM, st.floats(0.05, 5), st.integers(1, 200))
def test_neighbours_are_those_of_a_full_search(random, radius, count):
    points, queries = random.normal(size=(count, 3)), random.normal(0, 2, (30, 3))
    away, found = cdist(queries, points), np.zeros((30, count), bool)
    for rows, starts, indices in neighbour_blocks(points, queries, radius):
        for i, row in enumerate(range(rows.start, rows.stop)):
            found[row, indices[starts[i] : starts[i + 1]]] = True
    assert (found == (away <= radius))[abs(away - radius) > 1e-4].all()


def test_more_neighbours_than_one_block_holds_are_all_found():
    points = np.random.default_rng(0).random((1200, 3))
    blocks = [np.diff(starts) for _, starts, _ in neighbour_blocks(points, points, 2.0)]
    assert len(blocks) > 1 and np.concatenate(blocks).tolist() == [1200] * 1200


def test_a_local_mean_is_weighted_and_missing_far_from_any_point():
    points, values = np.array([[-1.0, 0, 0], [1, 0, 0]]), np.array([[0.0], [4]])
    means = local_means(points, values, np.array([1, 3]), np.array([[0, 0, 0], [9, 0, 0]]), 2.0)
    assert means[:, 0] == pytest.approx([3, np.nan], nan_ok=True)


@given(RANDOM, st.floats(0.1, 1))
def test_peaks_are_apart_and_best_first(random, spacing):
    points, scores = random.normal(size=(60, 3)), random.normal(size=60)
    peaks = separated_peaks(points, scores, 5, spacing)
    assert peaks[0] == scores.argmax() and (np.diff(scores[peaks]) <= 0).all()
    assert pdist(points[peaks]).min() >= spacing and scores[peaks].min() > 0
