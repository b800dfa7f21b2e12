"""GOLLUM for labellers: which points do not fit the others, and where they would.

Salah's support sets find the pose whatever is wrong. Then each point is judged against a Gaussian
given all the other trusted points, which is much tighter than one given three. Nothing is moved.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from facegui.core.arrays import Array
from facegui.core.landmarks import Point, as_point
from facegui.geometry.procrustes import fit_similarities, fit_similarity
from facegui.methods.auto.model import load_model

MARGIN = 4.5  # standard deviations
# In the mm of an average adult.
_CLICK_MM, _SLACK_MM, _FAR_MM = 1.1, 30.0, 22.0
# An unusual face widens the margin. A usual one counts as this many coordinates of evidence.
_USUAL_EVIDENCE = 12
_FEWEST, _SUPPORT_SETS = 3, 100


@dataclass(frozen=True)
class Misfit:
    expected: Point  # in the frame and units of the given points; near the surface, not on it
    deviations: float  # how many standard deviations the point is from there


def find_misfits(
    positions: Mapping[str, Iterable[float] | None], margin: float = MARGIN
) -> dict[str, Misfit]:
    """The points that do not fit, worst first. Any pose and unit; unknown names are passed over.

    Three points show that one of them is wrong but hardly which, so the likeliest is named.
    """
    rows, whole_mean, whole_covariance = _face()
    given = {n: as_point(at) for n, at in positions.items() if n in rows and at is not None}
    names = [name for name, at in given.items() if np.isfinite(at).all()]
    points = np.array([given[name] for name in names])
    if len(set(map(tuple, points))) < _FEWEST:
        return {}
    own = np.array([rows[name] for name in names])
    mean, covariance = whole_mean[own], whole_covariance[np.ix_(*[_coordinates(own)] * 2)]

    trusted = _near_the_best_support(points, mean)
    for _ in range(2):  # the second time, the pose rests on the points that fit
        posed = fit_similarity(points[trusted], mean[trusted])
        trusted, offsets, deviations = _judge(posed(points) - mean, covariance, trusted, margin)
        if len(np.unique(points[trusted], axis=0)) < _FEWEST:
            break
    expected = posed.inverse()(posed(points) - offsets)
    return {
        names[i]: Misfit(as_point(expected[i]), float(deviations[i]))
        for i in np.argsort(-deviations)
        if not trusted[i]
    }


@cache
def _face() -> tuple[dict[str, int], Array, Array]:
    """The row of each name, the mean, and a covariance under which the pose is free to give."""
    atlas = load_model().atlas
    assert atlas is not None
    count = len(atlas.names)
    mean = atlas.mean[:count].astype(float)
    moves = [np.tile(axis, (count, 1)) for axis in np.eye(3)]
    moves += [0.01 * np.cross(axis, mean) for axis in np.eye(3)] + [0.01 * mean]
    modes = np.dstack([atlas.modes[:count], _SLACK_MM * np.stack(moves, axis=2)])
    modes = modes.reshape(3 * count, -1)
    rows = {name: row for row, name in enumerate(atlas.names.tolist())}
    return rows, mean, modes @ modes.T + _CLICK_MM**2 * np.eye(3 * count)


def _near_the_best_support(points: Array, mean: Array) -> Array:
    random = np.random.default_rng(0)
    if len(points) < 10:
        supports = np.array(list(combinations(range(len(points)), _FEWEST)))
    else:
        supports = random.random((_SUPPORT_SETS, len(points))).argsort(axis=1)[:, :_FEWEST]
    supports = supports[np.ptp(points[supports], axis=1).any(axis=1)]
    if len(supports) == 0:
        return np.ones(len(points), bool)
    rotation, scale, shift = fit_similarities(points[supports], mean[supports])
    away = np.linalg.norm(
        scale[:, None, None] * points @ rotation.mT + shift[:, None] - mean, axis=2
    )
    best = np.minimum(away, _FAR_MM).sum(axis=1).argmin()
    near = away[best] < _FAR_MM
    near[supports[best]] = True
    return near


def _judge(
    residuals: Array, covariance: Array, trusted: Array, margin: float
) -> tuple[Array, Array, Array]:
    """Drops the worst point until all fit, then takes back any that fit those that are left."""
    trusted = trusted.copy()
    kept = _coordinates(np.flatnonzero(trusted))
    precision = np.zeros_like(covariance)
    precision[np.ix_(kept, kept)] = np.linalg.inv(covariance[np.ix_(kept, kept)])
    while True:
        rows, pull = np.flatnonzero(trusted), precision @ residuals.ravel()
        pulls = pull.reshape(-1, 3)[rows]
        squares = _squares(pulls, _blocks(precision)[rows])
        total, worst = float(pull @ residuals.ravel()), squares.argmax()
        if len(rows) < _FEWEST or squares[worst] < margin**2 * _oddness(
            total - squares[worst], len(rows) - 1
        ):
            break
        trusted[rows[worst]] = False
        its = _coordinates(rows[worst : worst + 1])
        precision -= precision[:, its] @ np.linalg.solve(
            precision[np.ix_(its, its)], precision[its]
        )
    offsets = residuals - (covariance @ pull).reshape(-1, 3)
    dropped, deviations = np.flatnonzero(~trusted), np.zeros(len(trusted))
    links = covariance[_coordinates(dropped)]
    spreads = _blocks(covariance)[dropped] - _blocks(links @ precision @ links.T)
    deviations[dropped] = np.sqrt(_squares(offsets[dropped], spreads) / _oddness(total, len(rows)))
    return deviations < margin, offsets, deviations


def _oddness(total: float, count: int) -> float:
    """How many times the usual variance this face has, going by `count` points; at least 1."""
    return max((_USUAL_EVIDENCE + total) / (_USUAL_EVIDENCE + max(3 * count - 7, 0)), 1.0)


def _coordinates(rows: Array) -> Array:
    return (3 * rows[:, None] + np.arange(3)).ravel()


def _blocks(matrix: Array) -> Array:
    count = len(matrix) // 3
    return np.einsum("iaib->iab", matrix.reshape(count, 3, count, 3))


def _squares(vectors: Array, covariances: Array) -> Array:
    return (vectors * np.linalg.solve(covariances, vectors[..., None])[..., 0]).sum(axis=1)
