"""Mixtures of factor analysers, each with its own factors and noise (Salah 2007, section 4.2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegui.core.arrays import Array


@dataclass(frozen=True, eq=False)
class FactorMixture:
    """Component j is N(mean, ΛΛᵀ + Ψ). Columns of zeros pad Λ, and EM leaves them zero."""

    weights: Array  # (components,)
    means: Array  # (components, dimensions)
    loadings: Array  # (components, dimensions, most factors)
    noise: Array  # (components, dimensions)

    @property
    def factor_counts(self) -> Array:
        return self.loadings.any(axis=1).sum(axis=1)

    @property
    def covariances(self) -> Array:
        identity = np.eye(self.means.shape[1])
        return self.loadings @ self.loadings.mT + self.noise[:, None] * identity

    @cached_property
    def _posterior(self) -> tuple[Array, Array]:
        """Ψ⁻¹Λ and the covariance of the factors given a sample: all that Woodbury needs."""
        scaled = self.loadings / self.noise[..., None]
        return scaled, np.linalg.inv(np.eye(scaled.shape[2]) + self.loadings.mT @ scaled)

    def squared_distances(self, samples: Array) -> Array:
        """(components, samples) Mahalanobis distances, squared."""
        scaled, spread = self._posterior
        whitened = scaled @ np.linalg.cholesky(spread)
        explained = samples @ whitened - self.means[:, None] @ whitened
        pull = self.means / self.noise
        plain = (1 / self.noise) @ (samples**2).T - 2 * pull @ samples.T
        plain += (pull * self.means).sum(axis=1, keepdims=True)
        return plain - np.einsum("jnp,jnp->jn", explained, explained)

    def responsibilities(self, samples: Array) -> tuple[Array, Array]:
        """(components, samples) posteriors, and each sample's log-likelihood.

        Equation 4.10, with the marginal density where the thesis prints the conditional one.
        """
        volume = np.log(2 * np.pi * self.noise).sum(axis=1)
        volume -= np.linalg.slogdet(self._posterior[1])[1]
        joint = (np.log(self.weights) - volume / 2)[:, None] - self.squared_distances(samples) / 2
        top = joint.max(axis=0)
        shares = np.exp(np.maximum(joint - top, -60))
        total = shares.sum(axis=0)
        return shares / total, top + np.log(total)

    def score_samples(self, samples: Array) -> Array:
        return self.responsibilities(np.asarray(samples, float))[1]

    def factors_of(self) -> Array:
        """β of equation 4.11, which takes a centred sample to its expected factors."""
        scaled, spread = self._posterior
        return spread @ scaled.mT

    def maximised(self, samples: Array, shares: Array, least_noise: float) -> "FactorMixture":
        """One M step: equations 4.14, 4.16 (with the augmented Λ) and 4.18."""
        counts, beta = shares.sum(axis=1), self.factors_of()
        shares = shares / counts[:, None]
        centres = shares @ samples
        factors = samples @ beta.mT - centres[:, None] @ beta.mT
        weighted = (shares[..., None] * factors).mT
        cross = weighted @ samples
        loadings = np.linalg.solve(self._posterior[1] + weighted @ factors, cross).mT
        shift = loadings @ beta @ (centres - self.means)[..., None]
        noise = shares @ samples**2 - centres**2 - (loadings * cross.mT).sum(axis=2)
        return FactorMixture(
            counts / len(samples), centres - shift[..., 0], loadings, noise.clip(least_noise)
        )

    def permuted(self, order: Array) -> "FactorMixture":
        """The same mixture for samples whose dimensions are taken in this order."""
        parts = (self.means, self.loadings, self.noise)
        return FactorMixture(self.weights, *(part[:, order] for part in parts))

    def arrays(self, name: str) -> dict[str, Array]:
        """For a model file: without the padding, and the loadings at half precision."""
        rows = np.column_stack([self.weights, self.factor_counts, self.means, self.noise])
        factors = self.loadings.mT[self.loadings.any(axis=1)]
        return {name: rows.astype(np.float32), f"{name}.factors": factors.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], name: str) -> "FactorMixture":
        rows = arrays[name].astype(float)
        means, noise = np.split(rows[:, 2:], 2, axis=1)
        used = np.arange(rows[:, 1].max()) < rows[:, 1:2]
        factors = np.zeros((*used.shape, means.shape[1]))
        factors[used] = arrays[f"{name}.factors"]
        return cls(rows[:, 0], means, factors.mT, noise)


def expectation_maximisation(
    mixture: FactorMixture, samples: Array, least_noise: float, tolerance: float, iterations: int
) -> tuple[FactorMixture, list[float]]:
    """The fitted mixture, and the mean log-likelihood of the samples at every iteration."""
    shares, scores = mixture.responsibilities(samples)
    history = [float(scores.mean())]
    for _ in range(iterations):
        mixture = mixture.maximised(samples, shares, least_noise)
        shares, scores = mixture.responsibilities(samples)
        history.append(float(scores.mean()))
        if history[-1] - history[-2] < tolerance:
            break
    return mixture, history
