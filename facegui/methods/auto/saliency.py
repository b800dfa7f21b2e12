"""How much each place looks like each landmark, whatever the pose."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.core.progress import Progress, portion, silent
from facegui.geometry.neighbours import cube_keys, local_means, separated_peaks
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.sampling import Cells, resample
from facegui.geometry.spin_images import spin_images
from facegui.geometry.surface import Surface
from facegui.learning.perceptron import Perceptron

CELL_MM, NORMAL_RADIUS_MM, SPIN_RADIUS_MM = 4.0, 12.0, 36.0
FLATNESS = 0.012
_LEAST_PROBABILITY = 0.02
_SCOUT_SPACING_MM, _WORTH_A_LOOK = 8.0, 0.015
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Sampled:
    """A surface multiplied by `scale`, as even cells."""

    scale: float
    cells: Cells
    axes: Array  # smoothed normals
    relief: Array  # 0 where the normals around a cell all agree

    def flipped(self) -> "Sampled":
        return Sampled(self.scale, self.cells.flipped(), -self.axes, self.relief)

    def descriptors(self, rows: Array) -> Array:
        return spin_images(self.cells, self.cells.points[rows], self.axes[rows], SPIN_RADIUS_MM)


@dataclass(frozen=True, eq=False)
class Peaks:
    """(classes, count) candidates, best first. An empty slot has a score of 0."""

    points: Array
    normals: Array
    scores: Array


def sample_surface(surface: Surface, scale: float) -> Sampled:
    cells = resample(surface.points, surface.triangles, CELL_MM, scale)
    means = local_means(cells.points, cells.normals, cells.areas, cells.points, NORMAL_RADIUS_MM)
    means = np.nan_to_num(means)
    return Sampled(scale, cells, unit_vectors(means), 1 - np.linalg.norm(means, axis=1))


def classify(
    network: Perceptron, sampled: Sampled, flatness: float, progress: Progress = silent
) -> Array:
    """(cells, classes) probabilities. Flat places are passed over: no landmark lies there.

    Most curved places are hair, ears or cloth. So one scout in each few cells goes first, and
    the rest are read only around the scouts that found something.
    """
    probabilities = np.zeros((len(sampled.cells), len(network.biases[-1]) - 1), np.float32)

    def read(rows: Array, report: Progress) -> None:
        for start in range(0, len(rows), _BLOCK):
            report("Measuring saliency", start / len(rows))
            block = rows[start : start + _BLOCK]
            probabilities[block] = network.probabilities(sampled.descriptors(block))[:, 1:]

    points, curved = sampled.cells.points, np.flatnonzero(sampled.relief > flatness)
    scouts = curved[_most_central(points[curved], _SCOUT_SPACING_MM)]
    read(scouts, portion(progress, 0, 0.7))
    leads = points[scouts[probabilities[scouts].sum(axis=1) > _WORTH_A_LOOK]]
    if len(leads):
        rest, ones = np.setdiff1d(curved, scouts, assume_unique=True), np.ones((len(leads), 1))
        near_a_lead = local_means(leads, ones, ones[:, 0], points[rest], _SCOUT_SPACING_MM) > 0
        read(rest[near_a_lead[:, 0]], portion(progress, 0.7, 1))
    return probabilities


def _most_central(points: Array, side: float) -> Array:
    """Indices, in order, of the point nearest to the middle of each cube of a grid."""
    offsets = points / side - np.floor(points / side) - 0.5
    order = np.argsort(np.einsum("ij,ij->i", offsets, offsets))
    return np.sort(order[np.unique(cube_keys(points, side)[order], return_index=True)[1]])


def find_peaks(sampled: Sampled, probabilities: Array, count: int, spacing: float) -> Peaks:
    points, normals = np.zeros((2, probabilities.shape[1], count, 3))
    scores = np.zeros((probabilities.shape[1], count))
    for kind, column in enumerate(probabilities.T):
        rows = np.flatnonzero(column > _LEAST_PROBABILITY)
        near, strength = sampled.cells.points[rows], column[rows] * sampled.cells.areas[rows]
        peaks = separated_peaks(near, column[rows], count, spacing)
        # A peak lies between cells, at the centre of the strong ones around it.
        weights = strength * (((near[peaks, None] - near) ** 2).sum(-1) < (1.4 * CELL_MM) ** 2)
        points[kind, : len(peaks)] = weights @ near / weights.sum(axis=1, keepdims=True)
        normals[kind, : len(peaks)] = sampled.axes[rows[peaks]]
        scores[kind, : len(peaks)] = column[rows[peaks]]
    return Peaks(points, normals, scores)
