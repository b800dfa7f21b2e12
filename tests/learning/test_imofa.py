import numpy as np
import pytest
from scipy.stats import multivariate_normal

from benchmarks.salah_learning import waveforms
from facegui.learning.factor_mixture import FactorMixture
from facegui.learning.imofa import IMoFA


def two_clusters(count, seed=0):
    """One spreads along one direction, and the other along three."""
    shape, random = np.random.default_rng(9), np.random.default_rng(seed)
    clusters = [
        centre + random.normal(size=(count, factors)) @ shape.normal(size=(factors, 10))
        for centre, factors in ((-4, 1), (4, 3))
    ]
    return np.concatenate(clusters) + random.normal(0, 0.2, (2 * count, 10))


@pytest.fixture(scope="module")
def fitted():
    return IMoFA().fit(two_clusters(400), two_clusters(400, 1))


def test_it_finds_the_clusters_and_their_own_factor_counts(fitted):
    mixture = fitted.mixture_
    is_thin = mixture.means[:, 0] < 0
    assert len(is_thin) <= 4  # it never merges, so an early split of a cluster stays
    assert mixture.weights[is_thin].sum() == pytest.approx(0.5)
    assert mixture.factor_counts[is_thin].max() < 3 <= mixture.factor_counts[~is_thin].max()


def test_scores_are_those_of_the_gaussians(fitted):
    mixture, samples = fitted.mixture_, two_clusters(5, 2)
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    density = sum(w * multivariate_normal(mean, spread).pdf(samples) for w, mean, spread in parts)
    assert fitted.score_samples(samples) == pytest.approx(np.log(density))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"selection": "kurtosis"},
        {"selection": "likelihood"},
        {"split": "distance"},
        {"split": "random", "new_factor": "random"},
    ],
)
def test_every_rule_learns_and_no_em_run_loses_likelihood(options, fitted):
    estimator, fresh = IMoFA(**options).fit(two_clusters(300)), two_clusters(200, 3)
    assert min(np.diff(run).min() for run in estimator.runs_) > -1e-9
    assert estimator.score_samples(fresh).mean() > fitted.score_samples(fresh).mean() - 1.5


def test_it_classifies_waveforms():
    random = np.random.default_rng(0)
    (samples, classes), (tests, truth) = waveforms(300, random), waveforms(4700, random)
    scores = [IMoFA().fit(samples[classes == each]).score_samples(tests) for each in range(3)]
    assert np.mean(np.argmax(scores, axis=0) == truth) > 0.8


def test_a_stored_or_permuted_mixture_scores_the_same(fitted):
    mixture, samples, order = fitted.mixture_, two_clusters(5, 2), np.arange(10)[::-1]
    scores = mixture.score_samples(samples)
    stored = FactorMixture.from_arrays(mixture.arrays("m"), "m")
    assert stored.score_samples(samples) == pytest.approx(scores, abs=0.1)
    assert mixture.permuted(order).score_samples(samples[:, order]) == pytest.approx(scores)


@pytest.mark.parametrize("samples", [np.ones((9, 4)), np.eye(3), np.arange(9.0)[:, None]])
def test_degenerate_samples_get_finite_scores(samples):
    assert np.isfinite(IMoFA().fit(samples).score_samples(samples)).all()


def test_samples_must_be_finite():
    with pytest.raises(ValueError, match="finite"):
        IMoFA().fit(np.full((9, 2), np.nan))
