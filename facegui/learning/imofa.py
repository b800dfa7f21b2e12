"""IMoFA, the incremental mixture of factor analysers (Salah 2007, sections 4.3 and 4.4)."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.learning.factor_mixture import FactorMixture, expectation_maximisation

_VALIDATION_SHARE = 1 / 3
_FEWEST_SAMPLES = 3


@dataclass(eq=False)
class IMoFA:
    """A density estimator that grows from one component with one factor.

    Each step tries a split and a new factor, and takes whichever the validation samples like
    better. Unlike figure 4.3, it returns the best model and not the step that failed to improve.
    """

    selection: Literal["multivariate kurtosis", "kurtosis", "likelihood"] = "multivariate kurtosis"
    split: Literal["pca", "distance", "random"] = "pca"
    new_factor: Literal["residual", "random"] = "residual"
    most_steps: int = 60
    patience: int = 3  # steps without a better model before it stops; the thesis has 1
    noise_floor: float = 1e-3  # as a share of the data's mean variance
    tolerance: float = 1e-2  # EM stops when a sample's mean log-likelihood gains less
    iterations: int = 50
    seed: int = 0

    mixture_: FactorMixture = field(init=False, repr=False)
    # The training log-likelihood through each EM run, those of rejected steps included.
    runs_: list[list[float]] = field(init=False, repr=False)

    def fit(self, samples: Array, validation: Array | None = None) -> "IMoFA":
        """Without `validation`, a third of the samples decide the size and then join the rest."""
        samples = everything = np.asarray(samples, float)
        if samples.ndim != 2 or len(samples) < _FEWEST_SAMPLES or not np.isfinite(samples).all():
            raise ValueError(f"IMoFA needs {_FEWEST_SAMPLES} or more rows of finite numbers")
        random = np.random.default_rng(self.seed)
        if validation is None:
            held = round(len(samples) * _VALIDATION_SHARE)
            validation, samples = np.split(random.permutation(samples), [held])
        variances = samples.var(axis=0)
        floor = max(self.noise_floor * float(variances.mean()), 1e-12)
        self.runs_ = []

        def converged(start: FactorMixture, data: Array = samples) -> FactorMixture:
            fitted, run = expectation_maximisation(
                start, data, floor, self.tolerance, self.iterations
            )
            self.runs_.append(run)
            return fitted

        no_factors = np.zeros((1, len(variances), 1))
        bare = FactorMixture(
            np.ones(1), samples.mean(axis=0)[None], no_factors, variances.clip(floor)[None]
        )
        best = converged(self._with_factor(bare, samples, floor, random))
        best_score = best.score_samples(validation).mean()
        latest, best_step, passed_over = best, 0, 0
        for step in range(1, self.most_steps + 1):
            grown = [converged(self._with_split(latest, samples, passed_over, random))]
            if latest.factor_counts.min() < len(variances) - 1:
                grown.append(converged(self._with_factor(latest, samples, floor, random)))
            scores = [each.score_samples(validation).mean() for each in grown]
            latest = grown[int(np.argmax(scores))]
            # One odd component that no split helps would otherwise block all the others for good.
            passed_over = 0 if latest is grown[0] else passed_over + 1
            if max(scores) > best_score + self.tolerance:
                best, best_score, best_step = latest, max(scores), step
            elif step - best_step >= self.patience:
                break
        self.mixture_ = best if samples is everything else converged(best, everything)
        return self

    def score_samples(self, samples: Array) -> Array:
        """The log-likelihood of each row."""
        return self.mixture_.score_samples(samples)

    def _unlike_gaussians(self, mixture: FactorMixture, samples: Array, shares: Array) -> Array:
        counts, dimensions = shares.sum(axis=1), samples.shape[1]
        if self.selection == "kurtosis":  # equation 4.19
            squares = (samples - mixture.means[:, None]) ** 2
            squares /= np.diagonal(mixture.covariances, axis1=1, axis2=2)[:, None]
            fourth = np.einsum("jn,jnd->jd", shares, squares**2) / counts[:, None]
            return abs(fourth - 3).sum(axis=1)
        distances = mixture.squared_distances(samples)
        if self.selection == "likelihood":  # the least of equation 4.29 is the most of this
            return (shares * distances).sum(axis=1) / counts
        # Equation 4.23, by its size, since two clusters in one component score below zero.
        excess = (shares * distances**2).sum(axis=1) / counts - dimensions * (dimensions + 2)
        return abs(excess) * np.sqrt(counts)

    def _with_split(
        self, mixture: FactorMixture, samples: Array, passed_over: int, random: np.random.Generator
    ) -> FactorMixture:
        shares = mixture.responsibilities(samples)[0]
        ranked = np.argsort(-self._unlike_gaussians(mixture, samples, shares))
        chosen = ranked[passed_over % len(ranked)]
        own, mean = shares[chosen], mixture.means[chosen]
        if self.split == "pca":
            step = _principal_axis(_soft_covariance(samples, own))
        elif self.split == "distance":
            step = samples[(own * mixture.squared_distances(samples)[chosen]).argmax()] - mean
        else:
            step = random.choice(samples, p=own / own.sum()) - mean
        rows = np.r_[: len(shares), chosen]
        weights, means = mixture.weights[rows], mixture.means[rows]
        weights[[chosen, -1]] /= 2
        means[[chosen, -1]] += [step, -step]
        loadings = mixture.loadings[rows]
        # The halves now explain the spread along the step; if their factors still did, EM would
        # take very long to part them.
        along = step / max(float(np.linalg.norm(step)), 1e-12)
        loadings[[chosen, -1]] -= 0.5 * np.outer(along, along @ loadings[chosen])
        return FactorMixture(weights, means, loadings, mixture.noise[rows])

    def _with_factor(
        self, mixture: FactorMixture, samples: Array, floor: float, random: np.random.Generator
    ) -> FactorMixture:
        shares, dimensions = mixture.responsibilities(samples)[0], samples.shape[1]
        observed = np.array([_soft_covariance(samples, own) for own in shares])
        # In its own units and by its weight, or a few wild samples would get every factor.
        excess = np.linalg.solve(mixture.covariances, observed) - np.eye(dimensions)
        unexplained = mixture.weights * np.einsum("jab,jba->j", excess, excess)
        chosen = int(np.where(mixture.factor_counts < dimensions - 1, unexplained, -1).argmax())
        if self.new_factor == "residual":
            residual = np.eye(dimensions) - (mixture.loadings @ mixture.factors_of())[chosen]
            factor = _principal_axis(residual @ observed[chosen] @ residual.T)
        else:
            factor = random.normal(0, 0.5, dimensions) * np.sqrt(mixture.noise[chosen])
        column = mixture.factor_counts[chosen]
        is_full = int(column == mixture.loadings.shape[2])
        loadings = np.pad(mixture.loadings, ((0, 0), (0, 0), (0, is_full)))
        loadings[chosen, :, column] = factor
        noise = mixture.noise.copy()
        # Equation 4.35 can go below zero, and EM is slow to leave a noise that is nearly zero.
        noise[chosen] = np.maximum(noise[chosen] - factor**2, noise[chosen] / 4).clip(floor)
        return FactorMixture(mixture.weights, mixture.means, loadings, noise)


def _soft_covariance(samples: Array, shares: Array) -> Array:
    shares = shares / shares.sum()
    centred = (samples - shares @ samples) * np.sqrt(shares)[:, None]
    return centred.T @ centred


def _principal_axis(covariance: Array) -> Array:
    """One standard deviation long, which equation 4.30 leaves out."""
    variances, axes = np.linalg.eigh(covariance)
    return axes[:, -1] * np.sqrt(max(variances[-1], 0))
