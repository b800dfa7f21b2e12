"""Mistreating a copy of a scan, to show how the detector copes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from facegui.core.scan import Scan
from facegui.geometry.procrustes import Similarity, turn

_NOISE_MM = 0.6
_PAST_THE_MIDLINE_MM = 8.0


def spun(scan: Scan, frame: Similarity) -> Scan:
    """About the face, which `frame` takes upright."""
    rotation = turn(*np.random.default_rng().uniform([-35, -25, 60], [35, 25, 300]))
    spin = frame.then(Similarity(rotation, 1.0, np.zeros(3))).then(frame.inverse())
    return replace(scan, vertices=spin(scan.vertices))


def noisy(scan: Scan, frame: Similarity) -> Scan:
    noise = np.random.default_rng().normal(0, _NOISE_MM / frame.scale, (len(scan.vertices), 1))
    return replace(scan, vertices=scan.vertices + noise * frame.rotation[2])


def halved(scan: Scan, frame: Similarity) -> Scan:
    """Readers treat a vertex that is not a number as a hole, so nothing needs renumbering."""
    is_cut = frame(scan.vertices)[:, :1] > _PAST_THE_MIDLINE_MM
    return replace(scan, vertices=np.where(is_cut, np.nan, scan.vertices))


TREATMENTS: dict[str, Callable[[Scan, Similarity], Scan]] = {
    "Spin it": spun,
    "Add noise": noisy,
    "Cut half away": halved,
}
