"""The mean shape of a set of labelled scans, upright and at the size of an average adult."""

from functools import partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.geometry.neighbours import local_means
from facegui.geometry.procrustes import unit_vectors
from facegui.learning.shapes import spread_out
from facegui.methods.auto.model import Face, is_symmetric
from facegui.methods.auto.saliency import NORMAL_RADIUS_MM, sample_surface
from facegui.methods.examples import Example, Examples

_MOST_SCANS, _MOST_ANCHORS = 200, 16


def mean_face(examples: Examples, progress: Progress) -> Face:
    template = examples.template
    some = np.unique(np.linspace(0, len(examples) - 1, _MOST_SCANS).astype(int)).tolist()
    measured = [
        each for each in examples.map(partial(_upright, examples.upright), some, progress) if each
    ]
    if not measured:
        raise FaceguiError(
            "No face was found in any scan, so training cannot tell which way is up."
        )
    both: Array = np.array(measured)  # (scans, points or normals, landmarks, 3)
    if is_symmetric(template, np.ma.masked_invalid(both[:, 0]).mean(axis=0).filled(0)):
        both = np.concatenate([both, both[:, :, template.mirror_order] * [-1, 1, 1]])
    if missing := np.flatnonzero(np.isnan(both[:, 0, :, 0]).all(axis=0)).tolist():
        raise FaceguiError(f"No scan has a checked position for {template.names[missing[0]]}.")
    mean = np.nanmean(both[:, 0], axis=0)
    anchors = np.arange(len(mean))
    if len(mean) > _MOST_ANCHORS:
        # Points at the side of the head are often not scanned, and are flat where they are.
        ahead = np.flatnonzero(mean[:, 2] > np.percentile(mean[:, 2], 25))
        some_anchors = ahead[spread_out(mean[ahead], _MOST_ANCHORS * 2 // 3)]
        anchors = np.union1d(some_anchors, np.array(template.mirror_order)[some_anchors])
    return Face(template, mean, unit_vectors(np.nansum(both[:, 1], axis=0)), anchors)


def _upright(upright: Array | None, example: Example, index: int) -> tuple[Array, Array] | None:
    from facegui.methods.registry import detect

    # The shipped detector knows which way is up, whatever landmarks are to be learned.
    scan = Scan(example.surface.points, example.surface.triangles)
    if (frame := detect(scan).frame if upright is None else example.frame_on(upright)) is None:
        return None
    cells = sample_surface(example.surface, frame.scale).cells
    centres = np.nan_to_num(example.truth * frame.scale)
    normals = local_means(cells.points, cells.normals, cells.areas, centres, NORMAL_RADIUS_MM)
    normals = np.where(example.visible[:, None], normals, np.nan) @ frame.rotation.T
    return frame(example.truth), normals * np.sign(np.nansum(normals[:, 2]))
