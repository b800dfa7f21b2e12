"""How well distances tell people apart: rank-1, the cumulative match curve, equal error rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError


@dataclass(frozen=True, eq=False)
class Rates:
    cumulative: Array  # the share of probes whose subject is among the first 1, 2, ... subjects
    equal_error: float  # NaN without both true and false claims
    probes: int  # those whose subject is in the gallery

    @property
    def rank_1(self) -> float:
        return float(self.cumulative[0])


def rates_of(distances: Array, probes: Sequence[str], gallery: Sequence[str]) -> Rates:
    """`distances` is (probes, gallery), and the two lists give each scan's subject.

    Each probe claims to be every subject in turn, at the distance of their nearest scan. NaN is
    a pair that is not to be compared. Infinity is one that could not be, and is never a match.
    A tie counts against the probe.
    """
    subjects, of_scan = np.unique(gallery, return_inverse=True)
    order = np.argsort(of_scan)
    starts = np.searchsorted(of_scan[order], np.arange(len(subjects)))
    nearest = np.fmin.reduceat(distances[:, order], starts, axis=1)
    is_claim, is_true = ~np.isnan(nearest), np.array(probes)[:, None] == subjects
    rows, columns = np.nonzero(is_claim & is_true)
    if len(rows) == 0:
        raise FaceguiError("No probe has another scan of its subject in the gallery.")
    genuine = nearest[rows, columns]
    ranks = (nearest[rows] <= genuine[:, None]).sum(axis=1)[np.isfinite(genuine)]
    cumulative = np.bincount(ranks - 1, minlength=len(subjects)).cumsum() / len(rows)
    return Rates(cumulative, equal_error_rate(genuine, nearest[is_claim & ~is_true]), len(rows))


def equal_error_rate(genuine: Array, impostor: Array) -> float:
    """Where as large a share of true claims is refused as of false claims is accepted."""
    if len(genuine) == 0 or len(impostor) == 0:
        return float("nan")
    thresholds = np.unique(np.r_[-np.inf, genuine, impostor])
    refused = 1 - np.searchsorted(np.sort(genuine), thresholds, "right") / len(genuine)
    accepted = np.searchsorted(np.sort(impostor), thresholds, "right") / len(impostor)
    return float(np.interp(0, accepted - refused, accepted))
