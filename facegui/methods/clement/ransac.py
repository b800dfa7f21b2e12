"""Basic and Optimal RANSAC (algorithms 6.3 to 6.7).

Samples are drawn and optimised in batches, and then judged in the order of their drawing. A
consensus is a row of flags, one for each candidate, and its size is its number of landmarks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegui.core.arrays import Array
from facegui.core.progress import Progress, silent
from facegui.learning.shape_model import Fitted, ShapeFit, ShapeModel, fit_shapes
from facegui.methods.clement.detectors import Pool
from facegui.methods.clement.triplets import draw_triplets, iterations_needed, sides_of

_LEAST_CONSENSUS, _LEAST_TO_REFIT = 5, 4
_RESAMPLINGS, _REFINEMENTS, _GATES = 5, 20, 5
_EARLIEST_EXIT = 0.3  # of the iterations that equation 6.14 asks for
_SIZES = (0.75, 1.3)  # a shrunken model finds a consensus in any cluster of candidates
_SIDE_SLACK = 0.15
_BATCH = 4000


@dataclass(frozen=True, eq=False)
class Hypothesis:
    iteration: int
    points: Array
    consensus: Array
    size: int
    strangeness: float  # the sum of absolute parameters, and of what they leave unexplained


@dataclass(frozen=True, eq=False)
class Ransac:
    model: ShapeModel
    pool: Pool
    triplets: Array
    how: ShapeFit
    wide_gate: float
    narrow_gate: float
    most_tilt_degrees: float  # of a fit from the frame of the candidates
    random: np.random.Generator
    strangeness_cost: float = 0.0  # in landmarks per mm

    def search(
        self, *, optimal: bool, most_iterations: int, progress: Progress = silent
    ) -> list[Hypothesis]:
        """Each that was the best so far; the last is the result.

        The best is kept throughout and a repeat is tested for first, unlike in the printed
        algorithms, which can step down and never reach their exit.
        """
        share = len(np.unique(self.pool.landmarks)) / len(self.pool)
        most = min(iterations_needed(share), most_iterations)
        least = int(np.ceil(_EARLIEST_EXIT * most))
        leaders: list[Hypothesis] = []
        done = repeats = 0
        while done < (most if leaders else most_iterations):
            progress("Fitting the shape model", min(done / most, 1))
            count = min(max(least, _BATCH // 10), _BATCH, most_iterations - done)
            for each in self._batch(done, count, optimal):
                if leaders and np.array_equal(each.consensus, leaders[-1].consensus):
                    repeats += 1
                elif not leaders or self.merit(each) > self.merit(leaders[-1]):
                    leaders.append(each)
                    repeats = 0
            done += count
            if repeats and done >= least:
                break
        return leaders

    def merit(self, hypothesis: Hypothesis) -> tuple[float, float]:
        strangeness = hypothesis.strangeness
        return hypothesis.size - self.strangeness_cost * strangeness, -strangeness

    def _batch(self, first: int, count: int, optimal: bool) -> list[Hypothesis]:
        landmarks, picks = draw_triplets(self.triplets, self.pool.landmarks, count, self.random)
        wanted, found = sides_of(self.model.mean[landmarks]), sides_of(self.pool.points[picks])
        alike = (abs(found - wanted) < _SIDE_SLACK * wanted + self.wide_gate / 2).all(axis=1)
        drawn = np.flatnonzero(alike)
        if len(drawn) == 0:
            return []
        samples = np.zeros((len(drawn), len(self.pool)), bool)
        np.put_along_axis(samples, picks[drawn], True, axis=1)
        sets = self._agreeing(self._fit(samples, "scaled" if optimal else self.how), self.wide_gate)
        promising = self._sizes(sets) >= self._at_most(_LEAST_CONSENSUS)
        if not promising.any():
            return []
        drawn, sets = drawn[promising], sets[promising]
        if optimal:
            sets, rows = _distinct(sets)
            sets, merged = _distinct(self._resampled(sets))
            sets, rows = self._fine_fit(sets), merged[rows]
        else:
            sets, rows = _distinct(sets)
            sets = self._agreeing(self._fit(sets, self.how), self.narrow_gate)
        sizes = self._sizes(sets)
        good = np.flatnonzero(sizes >= self._at_most(_LEAST_CONSENSUS))
        if len(good) == 0:
            return []
        fitted = self._fit(sets[good], self.how)
        gaps = np.linalg.norm(fitted.points - self._centres(sets[good]), axis=2)
        strangeness = abs(fitted.parameters).sum(axis=1) + np.nansum(gaps, axis=1)
        places = {row: place for place, row in enumerate(good.tolist())}
        return [
            Hypothesis(
                first + draw + 1, fitted.points[at], sets[row], int(sizes[row]), strangeness[at]
            )
            for draw, row in zip(drawn.tolist(), rows.tolist(), strict=True)
            if (at := places.get(row)) is not None
        ]

    def _resampled(self, sets: Array) -> Array:
        """Algorithm 6.5."""
        sets, tries = sets.copy(), np.zeros(len(sets), int)
        while len(rows := np.flatnonzero(tries < _RESAMPLINGS)):
            tries[rows] += 1
            fitted = self._fit(self._one_each(sets[rows]), "scaled")
            trials = self._refined(self._agreeing(fitted, self.wide_gate))
            grown = self._sizes(trials) > self._sizes(sets[rows])
            sets[rows[grown]], tries[rows[grown]] = trials[grown], 0
        return sets

    def _refined(self, sets: Array) -> Array:
        """Algorithm 6.6."""
        rows = np.flatnonzero(self._can_refit(sets))
        for _ in range(_REFINEMENTS):
            if len(rows) == 0:
                break
            trials = self._agreeing(self._fit(sets[rows], "scaled"), self.wide_gate)
            changed = self._can_refit(trials) & (trials & ~sets[rows]).any(axis=1)
            rows = rows[changed]
            sets[rows] = trials[changed]
        return sets

    def _fine_fit(self, sets: Array) -> Array:
        """Algorithm 6.7, down to the narrow gate itself."""
        rows = np.arange(len(sets))
        for gate in np.linspace(self.wide_gate, self.narrow_gate, _GATES):
            if len(rows):
                trials = self._agreeing(self._fit(sets[rows], self.how), gate)
                sets[rows] = trials
                rows = rows[self._can_refit(trials)]
        return sets

    def _fit(self, sets: Array, how: ShapeFit) -> Fitted:
        return fit_shapes(self.model, self._centres(sets), how)

    def _agreeing(self, fitted: Fitted, gate: float) -> Array:
        gaps = fitted.points[:, self.pool.landmarks] - self.pool.points
        cosines = (np.trace(fitted.rotations, axis1=1, axis2=2) - 1) / 2
        possible = (fitted.scales > _SIZES[0]) & (fitted.scales < _SIZES[1])
        possible &= cosines >= np.cos(np.radians(self.most_tilt_degrees)) - 1e-9
        return (np.einsum("hci,hci->hc", gaps, gaps) <= gate**2) & possible[:, None]

    def _centres(self, sets: Array) -> Array:
        """The mean of each landmark's candidates in a consensus; NaN where it has none."""
        counts = sets @ self._membership
        sums = (sets @ self._placed).reshape(*counts.shape, 3)
        return sums / np.where(counts > 0, counts, np.nan)[..., None]

    def _one_each(self, sets: Array) -> Array:
        lots = sets * (1 + self.random.random(sets.shape))
        _, starts, runs = np.unique(self.pool.landmarks, return_index=True, return_inverse=True)
        return sets & (lots == np.maximum.reduceat(lots, starts, axis=1)[:, runs])

    def _sizes(self, sets: Array) -> Array:
        return np.count_nonzero(sets @ self._membership, axis=1)

    def _can_refit(self, sets: Array) -> Array:
        return self._sizes(sets) >= self._at_most(_LEAST_TO_REFIT)

    def _at_most(self, count: int) -> int:
        return min(count, len(self.model.mean))

    @cached_property
    def _membership(self) -> Array:
        return np.eye(len(self.model.mean))[self.pool.landmarks]

    @cached_property
    def _placed(self) -> Array:
        return (self._membership[..., None] * self.pool.points[:, None]).reshape(len(self.pool), -1)


def _distinct(sets: Array) -> tuple[Array, Array]:
    """The different sets, and which of them each one is."""
    _, first, which = np.unique(np.packbits(sets, axis=1), True, True, axis=0)
    return sets[first], which.ravel()
