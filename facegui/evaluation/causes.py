"""Putting a failure down to its cause, from what any method shows and answers."""

from collections.abc import Mapping
from enum import StrEnum

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import Candidates, Ranked
from facegui.geometry.procrustes import fit_similarity
from facegui.methods.pipeline import Detection

MISS_MM = 5.0
HARD_FAILURE_RADIANS, HARD_FAILURE_MM = 0.35, 30.0
_NARROWEST_MM = 5.0  # points that are nearer than this to a line fix no rotation


class Cause(StrEnum):
    NO_CANDIDATE = "no candidate near"
    NOT_CHOSEN = "candidate not chosen"
    MOVED_OFF = "refinement moved off"
    UNTOLD = "no candidates shown"


def causes_of_misses(
    detection: Detection, truth: Mapping[str, Array], tolerance: float
) -> dict[str, Cause]:
    """For each landmark that is missing, or further than `tolerance` (in the scan's units) off."""
    shown = {each.landmark: each for each in detection.layers if isinstance(each, Candidates)}
    found, causes = detection.positions, {}
    for name, true in truth.items():
        if name in found and np.linalg.norm(found[name] - true) <= tolerance:
            continue
        if name in shown:
            causes[name] = _cause(shown[name].content, true, tolerance, bool(found))
        else:
            causes[name] = Cause.UNTOLD
    return causes


def is_hard_failure(found: Array, truth: Array) -> bool:
    """Clement's criteria (section 6.6.5) for corresponding (n, 3) points in mm.

    The angle is that of the best rigid fit. A face's landmarks spread about as far across as
    down, so their principal axes, which he compares, swing on a good result too.
    """
    if len(found) == 0 or np.linalg.norm((found - truth).mean(axis=0)) > HARD_FAILURE_MM:
        return True
    if len(truth) < 3:
        return False
    spreads = np.linalg.svd(truth - truth.mean(axis=0), compute_uv=False) / np.sqrt(len(truth))
    if spreads[1] < _NARROWEST_MM:
        return False
    cosine = (np.trace(fit_similarity(truth, found).rotation) - 1) / 2
    return not cosine >= np.cos(HARD_FAILURE_RADIANS)


def _cause(ranked: Ranked, true: Array, tolerance: float, has_result: bool) -> Cause:
    near = np.linalg.norm(np.reshape(ranked.positions, (-1, 3)) - true, axis=1) <= tolerance
    if not near.any():
        return Cause.NO_CANDIDATE
    # A method that marks no inliers goes on from its best candidate.
    chosen = (np.arange(len(near)) == 0) & has_result if ranked.inliers is None else ranked.inliers
    return Cause.MOVED_OFF if (near & chosen).any() else Cause.NOT_CHOSEN
