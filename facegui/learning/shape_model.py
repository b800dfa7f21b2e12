"""A sparse model of shape and size, and the ways to fit it (Clement 2014, sections 6.2 to 6.4).

Shapes are (..., landmarks, 3), and a missing landmark is a row of NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.procrustes import fit_similarities
from facegui.learning.pca import principal_components
from facegui.learning.shapes import align_shapes, mean_shape

ShapeFit = Literal[
    "rigid",
    "scaled",
    "1 parameter",
    "2 parameters",
    "3 parameters",
    "iterative search",
    "least squares",
    "bounded least squares",
]
_LIMIT = 3.0  # standard deviations
_EXHAUSTIVE_STEP, _ITERATIVE_STEP = 0.25, 0.1
_MOST_ALIGNMENTS, _SETTLED_MM = 20, 0.05


@dataclass(frozen=True, eq=False)
class ShapeModel:
    mean: Array
    modes: Array  # (modes, 3 * landmarks), orthonormal
    deviations: Array

    @classmethod
    def of(cls, shapes: Array, start: Array) -> "ShapeModel":
        """Generalised Procrustes analysis without scaling, in the frame of `start`, then PCA."""
        mean = mean_shape(shapes, start, scaling=False)
        aligned = align_shapes(shapes, mean, scaling=False)
        filled = np.where(np.isnan(aligned), mean, aligned).reshape(len(shapes), -1)
        centre, modes, deviations = principal_components(filled, mean.size - 6)
        return cls(centre.reshape(-1, 3), modes, deviations)

    def shapes(self, parameters: Array) -> Array:
        """Equation 6.7. Parameters are in mm along each mode."""
        return self.mean + (parameters @ self.modes).reshape(*parameters.shape[:-1], -1, 3)


@dataclass(frozen=True, eq=False)
class Fitted:
    """One fit for each target."""

    points: Array  # in the target's frame, with missing landmarks predicted
    parameters: Array
    rotations: Array  # from the model's frame
    scales: Array


def fit_shapes(model: ShapeModel, targets: Array, how: ShapeFit) -> Fitted:
    """Algorithm 6.2, for (n, landmarks, 3) targets that each have at least three landmarks."""
    present = np.isfinite(targets[..., 0]).astype(float)
    known = np.nan_to_num(targets)
    parameters = np.zeros((len(targets), len(model.modes)))
    if how == "scaled":
        rotations, scales, shifts = fit_similarities(model.mean, known, present)
        points = scales[:, None, None] * model.mean @ rotations.swapaxes(1, 2) + shifts[:, None]
        return Fitted(points, parameters, rotations, scales)

    rotations, shifts = _rigid(model.shapes(parameters), known, present)
    moving = np.arange(len(targets) if how != "rigid" and len(model.modes) else 0)
    for _ in range(_MOST_ALIGNMENTS):
        if len(moving) == 0:
            break
        offsets = (known[moving] - shifts[moving]) @ rotations[moving] - model.mean
        counted = np.repeat(present[moving], 3, axis=1)
        better = _SOLVERS[how](model, offsets.reshape(len(moving), -1) * counted, counted)
        change = np.linalg.norm(better - parameters[moving], axis=1)
        parameters[moving] = better
        rotations[moving], shifts[moving] = _rigid(
            model.shapes(better), known[moving], present[moving]
        )
        moving = moving[change > _SETTLED_MM]
    points = model.shapes(parameters) @ rotations.swapaxes(1, 2) + shifts
    return Fitted(points, parameters, rotations, np.ones(len(targets)))


def _rigid(shapes: Array, targets: Array, present: Array) -> tuple[Array, Array]:
    rotations = fit_similarities(shapes, targets, present)[0]
    gaps = targets - shapes @ rotations.swapaxes(1, 2)
    return rotations, (present / present.sum(axis=1, keepdims=True))[:, None] @ gaps


def _exhaustive(count: int, model: ShapeModel, offsets: Array, counted: Array) -> Array:
    count = min(count, len(model.modes))
    steps = np.arange(-_LIMIT, _LIMIT + _EXHAUSTIVE_STEP / 2, _EXHAUSTIVE_STEP)
    grid = np.stack(np.meshgrid(*[steps] * count), -1).reshape(-1, count) * model.deviations[:count]
    products = (grid[:, :, None] * grid[:, None]).reshape(len(grid), -1)
    modes, parameters = model.modes[:count], np.zeros((len(offsets), len(model.modes)))
    for row, (offset, mask) in enumerate(zip(offsets, counted, strict=True)):
        costs = products @ (modes * mask @ modes.T).ravel() - 2 * grid @ (modes @ offset)
        parameters[row, :count] = grid[costs.argmin()]
    return parameters


def _iterative(model: ShapeModel, offsets: Array, counted: Array) -> Array:
    return _search_in_turn(model.modes, model.deviations, offsets, counted)


@kernel
def _search_in_turn(modes: Array, deviations: Array, offsets: Array, counted: Array) -> Array:
    """The error is a parabola in one parameter, so its best step is the nearest to the vertex."""
    parameters = np.zeros((len(offsets), len(modes)))
    for row in range(len(offsets)):
        left = offsets[row].copy()
        for mode in range(len(modes)):
            along, length = 0.0, 1e-12
            for i in range(len(left)):
                along += modes[mode, i] * left[i]
                length += modes[mode, i] ** 2 * counted[row, i]
            best = min(max(along / length / deviations[mode], -_LIMIT), _LIMIT)
            value = np.rint(best / _ITERATIVE_STEP) * _ITERATIVE_STEP * deviations[mode]
            parameters[row, mode] = value
            for i in range(len(left)):
                left[i] -= value * modes[mode, i] * counted[row, i]
    return parameters


def _least_squares(model: ShapeModel, offsets: Array, counted: Array) -> Array:
    """Equation 6.13 has no inverse once a point is missing; this is the solution of least norm."""
    inverses = np.linalg.pinv(counted[:, :, None] * model.modes.T, rcond=1e-2)
    return (inverses @ offsets[:, :, None])[..., 0]


def _bounded(model: ShapeModel, offsets: Array, counted: Array) -> Array:
    from scipy.optimize import lsq_linear

    bounds = (-_LIMIT * model.deviations, _LIMIT * model.deviations)
    # The small ridge picks one of the many solutions, so that the alignment loop can settle.
    ridge, rest = 1e-2 * np.eye(len(model.modes)), np.zeros(len(model.modes))
    systems = (
        (np.vstack([mask[:, None] * model.modes.T, ridge]), np.r_[offset, rest])
        for offset, mask in zip(offsets, counted, strict=True)
    )
    return np.array([lsq_linear(*system, bounds, method="bvls").x for system in systems])


_SOLVERS: dict[str, Callable[[ShapeModel, Array, Array], Array]] = {
    "1 parameter": partial(_exhaustive, 1),
    "2 parameters": partial(_exhaustive, 2),
    "3 parameters": partial(_exhaustive, 3),
    "iterative search": _iterative,
    "least squares": _least_squares,
    "bounded least squares": _bounded,
}
