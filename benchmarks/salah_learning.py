"""IMoFA by itself: on Breiman's waveforms, and against Gaussians as the model of a patch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.data import UNSEEN_SEED, print_table
from facegui.core.arrays import Array
from facegui.learning.imofa import IMoFA
from facegui.methods.salah.patches import Patching
from facegui.methods.salah.training import fit_imofa

_TRAINING, _TEST, _DRAWS = 300, 4700, 10


def waveforms(count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Breiman's three classes: each mixes two of three triangular waves, under unit noise."""
    waves = np.maximum(6 - abs(np.arange(1, 22) - np.array([[11], [15], [7]])), 0)
    classes, share = random.integers(3, size=count), random.uniform(size=(count, 1))
    first, second = waves[np.array([[0, 1], [0, 2], [1, 2]])[classes].T]
    return share * first + (1 - share) * second + random.normal(size=(count, 21)), classes


def report_waveforms() -> None:
    estimators: dict[str, Callable[[], Any]] = {
        "IMoFA (his table 4.3: 82.55%)": IMoFA,
        "IMoFA, selection by kurtosis": lambda: IMoFA(selection="kurtosis"),
        "IMoFA, selection by likelihood": lambda: IMoFA(selection="likelihood"),
        "IMoFA, split by distance": lambda: IMoFA(split="distance"),
        "One full Gaussian": GaussianMixture,
    }
    rows, gains = [], []
    for name, make in estimators.items():
        right = []
        for draw in range(_DRAWS):
            random = np.random.default_rng([UNSEEN_SEED, draw])
            (samples, classes), (tests, truth) = (waveforms(n, random) for n in (_TRAINING, _TEST))
            fitted = [make().fit(samples[classes == each]) for each in range(3)]
            guesses = np.argmax([each.score_samples(tests) for each in fitted], axis=0)
            right.append(100 * np.mean(guesses == truth))
            gains += [np.diff(run) for each in fitted for run in getattr(each, "runs_", ())]
        rows.append((name, np.mean(right), min(right)))
    print_table(f"Waveforms, {_DRAWS} draws", ["Model", "Mean % right", "Worst"], rows)
    steps = np.concatenate(gains)
    print(f"\n{len(gains)} EM runs, {len(steps)} iterations, {(steps < 0).sum()} of them falling")


def _gaussians(shape: str, sizes: tuple[int, ...]) -> Callable[[Patching, Array, Array], Any]:
    def fit(patching: Patching, training: Array, validation: Array) -> GaussianMixture:
        fitted = (
            GaussianMixture(size, covariance_type=shape, reg_covar=1e-4, tol=0.05, random_state=0)
            for size in sizes
        )
        fitted = (each.fit(training.astype(float)) for each in fitted)
        return max(fitted, key=lambda each: each.score(validation.astype(float)))

    return fit


# The mixtures take their size from the same validation patches as IMoFA does.
PATCH_MODELS = {
    "IMoFA": fit_imofa,
    "One full Gaussian": _gaussians("full", (1,)),
    "Mixture, full covariances": _gaussians("full", (2, 4, 8)),
    "Mixture, shared covariance": _gaussians("tied", (2, 4, 8)),
    "Mixture, diagonal covariances": _gaussians("diag", (2, 4, 8, 16)),
}
