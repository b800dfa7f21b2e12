"""GOLLUM, Gaussian outlier localisation with likelihood margins (Salah 2007, section 5.6.1).

A few landmarks, the support set, fix the position, size and rotation of a shape in the plane or
in space. In that frame every landmark has a Gaussian, and is accepted within a margin of it.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from facegui.core.arrays import Array

MARGIN = 4.0  # in standard deviations, as his prose has it; equation 5.31 as printed gives 2.6
_MOST_SETS = 70
_LEAST_SPREAD = 0.012  # of a Gaussian, as a share of the size of the whole shape
_ITERATIONS = 4
# One small rotation for each angle. Equation 5.29 has two angles, but space needs three.
_GENERATORS = {2: np.array([[[0.0, -1.0], [1.0, 0.0]]]), 3: np.cross(np.eye(3)[:, None], np.eye(3))}


@dataclass(frozen=True, eq=False)
class Verdict:
    """What one support set makes of a shape, in the shape's own frame."""

    support: Array
    inliers: Array  # per landmark
    expected: Array  # the back-projected means
    half_axes: Array  # (landmarks, axes, dimensions) of the regions of acceptance
    score: float

    @property
    def votes(self) -> int:
        """How many other landmarks validate the set; -1 if it does not fit itself."""
        if not self.inliers[self.support].all():
            return -1
        return int(self.inliers.sum()) - len(self.support)


@dataclass(frozen=True, eq=False)
class Gollum:
    supports: Array  # (sets, 2 or 3) landmarks, the most reliable set first
    means: Array  # (sets, landmarks, dimensions)
    covariances: Array
    refines: bool  # whether the rotation is refined to maximise the likelihood

    @classmethod
    def fit(
        cls, shapes: Array, size: int = 3, *, refines: bool = True, trust: Array | None = None
    ) -> "Gollum":
        """From whole (n, landmarks, 2 or 3) shapes. `trust` is how often each landmark is found."""
        if size < shapes.shape[2] or shapes.shape[1] <= size:
            raise ValueError("a support set must fix the pose and leave a landmark to validate it")
        supports = np.array(list(combinations(range(shapes.shape[1]), size)))
        supports = np.random.default_rng(0).permutation(supports)[: 4 * _MOST_SETS]
        means, covariances, misses = [], [], []
        for support in supports:
            normalised, back, _ = _normalise(shapes, shapes[:, support])
            mean, covariance = _gaussians(normalised)
            scales = np.linalg.norm(back[:, :1], axis=2)
            misses.append((np.linalg.norm(normalised - mean, axis=2) * scales).mean())
            for _ in range(2 * refines):
                precision = np.linalg.inv(covariance)
                normalised = normalised @ _best_turn(normalised, mean, precision)
                mean, covariance = _gaussians(normalised)
            means.append(mean)
            covariances.append(covariance)
        found = 1 if trust is None else trust[supports].prod(axis=1) + 1e-9
        order = np.argsort(np.array(misses) / found)[:_MOST_SETS]
        return cls(supports[order], np.array(means)[order], np.array(covariances)[order], refines)

    def verdicts(self, shape: Array, margin: float = MARGIN) -> list[Verdict]:
        """One for each support set, in order of reliability."""
        normalised, back, centres = _normalise(shape, shape[self.supports])
        precisions = np.linalg.inv(self.covariances)
        for _ in range(_ITERATIONS * self.refines):
            # Unlike training shapes, this one has outliers, which must not steer the rotation.
            trust = (1 + _distances(normalised - self.means, precisions) / margin**2) ** -2
            turn = _best_turn(normalised, self.means, precisions * trust[..., None, None])
            normalised, back = normalised @ turn, turn.mT @ back
        distances = _distances(normalised - self.means, precisions)
        variances, axes = np.linalg.eigh(self.covariances)
        half_axes = margin * np.sqrt(variances)[..., None] * axes.mT @ back[:, None]
        inliers = distances < margin**2
        # Likelihoods under two sets compare only at one scale: that of the mean shape.
        sizes = np.sqrt(self.means.var(axis=1).sum(axis=1))[:, None, None]
        surprise = distances + np.log(variances / sizes**2 / _LEAST_SPREAD**2).sum(axis=2)
        most = margin**2 + 2 * shape.shape[1]
        scores = -np.where(inliers, np.minimum(surprise, most), most).sum(axis=1) / 2
        expected = self.means @ back + centres
        return list(map(Verdict, self.supports, inliers, expected, half_axes, scores.tolist()))


def search(verdicts: list[Verdict], votes: int, *, best: bool) -> tuple[Verdict | None, int]:
    """The first set with so many votes, or the likeliest with the most; and the sets tried."""
    accepted = []
    for tried, verdict in enumerate(verdicts, 1):
        if verdict.votes >= min(votes, len(verdict.inliers) - len(verdict.support)):
            if not best or verdict.inliers.all():
                return verdict, tried
            accepted.append(verdict)
    return max(accepted, key=lambda each: (each.votes, each.score), default=None), len(verdicts)


def pooled_places(verdicts: list[Verdict], inliers: Array) -> Array:
    """Back-projections of every set that rests on inliers, each weighted by its precision."""
    sound = [each for each in verdicts if inliers[each.support].all()]
    half_axes = np.array([each.half_axes for each in sound])
    precisions = np.linalg.pinv(half_axes.mT @ half_axes, hermitian=True)
    pulls = precisions @ np.array([each.expected for each in sound])[..., None]
    return (np.linalg.pinv(precisions.sum(axis=0)) @ pulls.sum(axis=0))[..., 0]


def mirrored(shape: Array, inliers: Array, mirror_order: Array, expected: Array) -> Array:
    """`expected`, with each outlier whose partner is an inlier at that partner's mirror image.

    For shapes in the plane. Nothing changes unless the inliers show where the midline runs.
    """
    on_axis = ((shape + shape[mirror_order]) / 2)[inliers & inliers[mirror_order]]
    if len(on_axis) < 2 or np.ptp(on_axis, axis=0).max() < np.ptp(expected, axis=0).max() / 4:
        return expected
    centre = on_axis.mean(axis=0)
    along = np.linalg.svd(on_axis - centre)[2][0]
    images = centre + (shape[mirror_order] - centre) @ (2 * np.outer(along, along) - np.eye(2))
    return np.where((~inliers & inliers[mirror_order])[:, None], images, expected)


def _normalise(shapes: Array, supports: Array) -> tuple[Array, Array, Array]:
    """Normalised shapes, and `back` and `centres` such that normalised @ back + centres undoes it.

    The support's points are √2 from the origin on average, the first on the y axis, and in space
    the second in the xy plane.
    """
    centres = supports.mean(axis=1, keepdims=True)
    spokes = supports - centres
    scales = np.linalg.norm(spokes, axis=2).mean(axis=1).clip(1e-9)[:, None, None] / np.sqrt(2)
    up = _directions(spokes[:, 0])
    if up.shape[1] == 2:
        axes = np.stack([up[:, ::-1] * [1, -1], up], axis=1)
    else:
        out = _directions(np.cross(up, spokes[:, 1]))
        axes = np.stack([np.cross(up, out), up, out], axis=1)
    return (shapes - centres) @ axes.mT / scales, scales * axes, centres


def _directions(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def _gaussians(normalised: Array) -> tuple[Array, Array]:
    mean = normalised.mean(axis=0)
    offsets = (normalised - mean).swapaxes(0, 1)
    least = _LEAST_SPREAD**2 * mean.var(axis=0).sum()
    return mean, offsets.mT @ offsets / len(normalised) + least * np.eye(mean.shape[1])


def _distances(offsets: Array, precisions: Array) -> Array:
    return np.einsum("...i,...ij,...j->...", offsets, precisions, offsets)


def _best_turn(shapes: Array, means: Array, precisions: Array) -> Array:
    """A damped Gauss-Newton step on equation 5.27, as rotations to multiply from the right."""
    generators = _GENERATORS[shapes.shape[-1]]
    slopes = np.einsum("nli,aij->nlaj", shapes, generators)
    weighted = slopes @ precisions
    curvature = (weighted @ slopes.mT).sum(axis=1) + 1e-6 * np.eye(len(generators))
    angles = np.linalg.solve(curvature, (weighted @ (means - shapes)[..., None]).sum(axis=1))
    half, identity = np.tensordot(angles[..., 0], generators, 1) / 2, np.eye(shapes.shape[-1])
    return np.linalg.solve(identity - half, identity + half)  # Cayley's, so exactly a rotation
