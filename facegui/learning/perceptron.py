"""Small networks: trained by scikit-learn, then kept and run as plain arrays."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.progress import Progress, silent

_BATCH = 256


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Layers with a rectifier between them. One layer is a linear model."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def __call__(self, features: Array) -> Array:
        values = features
        for layer, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if layer:
                np.maximum(values, 0, out=values)
            values = values @ weights
            values += bias
        return values

    def probabilities(self, features: Array) -> Array:
        odds = self(features)
        odds = np.exp(odds - odds.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def arrays(self, name: str) -> dict[str, Array]:
        """For a model file. Half precision halves it, and moves no landmark by 0.01 mm."""
        weights = {f"{name}.weights{i}": w.astype(np.float16) for i, w in enumerate(self.weights)}
        return weights | {f"{name}.bias{i}": bias for i, bias in enumerate(self.biases)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], name: str) -> "Perceptron":
        layers = range(max(sum(key.startswith(f"{name}.bias") for key in arrays), 1))
        return cls(
            tuple(arrays[f"{name}.weights{i}"].astype(np.float32) for i in layers),
            tuple(arrays[f"{name}.bias{i}"].astype(np.float32) for i in layers),
        )


def fit_classifier(
    features: Array,
    classes: Array,
    hidden: tuple[int, ...],
    epochs: int,
    progress: Progress = silent,
) -> Perceptron:
    """`classes` run from 0, and there are at least three."""
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(hidden, batch_size=min(_BATCH, len(features)), random_state=0)
    return _fit(network, features, classes, epochs, progress, classes=np.arange(classes.max() + 1))


def fit_regressor(
    features: Array,
    targets: Array,
    hidden: tuple[int, ...],
    epochs: int,
    progress: Progress = silent,
) -> Perceptron:
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(
        hidden_layer_sizes=hidden, batch_size=min(_BATCH, len(features)), alpha=0.35, random_state=0
    )
    return _fit(network, features, targets.astype(np.float32), epochs, progress)


def _fit(
    network: Any, features: Array, targets: Array, epochs: int, progress: Progress, **options: Any
) -> Perceptron:
    features = features.astype(np.float32)
    centre, spread = features.mean(axis=0), features.std(axis=0) + np.float32(0.02)
    features -= centre
    features /= spread
    network.random_state = np.random.RandomState(0)  # a bare seed would repeat each epoch's order
    for epoch in range(epochs):
        progress("Training a network", epoch / epochs)
        with warnings.catch_warnings(action="error", category=UserWarning):
            try:
                network.partial_fit(features, targets, **options)
            except UserWarning as warning:  # how scikit-learn passes on Ctrl+C
                raise KeyboardInterrupt from warning
        # scikit-learn has no schedule for Adam, and a falling rate is worth a fifth of the error.
        network._optimizer.learning_rate_init = (
            1e-3 * (1 + np.cos(np.pi * (epoch + 1) / epochs)) / 2
        )
    weights, biases = list(network.coefs_), list(network.intercepts_)
    weights[0] = weights[0] / spread[:, None]
    biases[0] = biases[0] - centre @ weights[0]
    # Weights of dead units decay to denormal numbers, which are slow to multiply.
    return Perceptron(tuple(np.where(abs(each) < 1e-8, 0, each) for each in weights), tuple(biases))
