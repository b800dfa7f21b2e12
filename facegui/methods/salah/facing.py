"""Turning a scan to face the camera, which is all that the `auto` method does here."""

import numpy as np

from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.formats.templates import load_template
from facegui.geometry.procrustes import Similarity
from facegui.geometry.surface import Surface
from facegui.methods.auto.stages import AUTO, SURE_SCORE, other_scales
from facegui.methods.pipeline import Answer, Job, Method, Request, Run
from facegui.methods.salah.view import WHOLE_SCENE, View
from facegui.methods.scales import trial_scales

_LEAST_SCORE = 0.2


def facing_view(
    scan: Scan, surface: Surface, mm_per_unit: float | None, progress: Progress
) -> View | None:
    """Of an upright face at an adult's size, if there is a face."""
    run = Run(_COARSE_POSE, AUTO.load_model(None), scan, surface)
    frame = run.detect(Request(load_template(), mm_per_unit=mm_per_unit), progress).frame
    if frame is None:
        return None
    return View(scan, surface, frame, is_a_face=run.output_of(other_scales).score >= SURE_SCORE)


def view_as_it_lies(scan: Scan, surface: Surface, mm_per_unit: float | None) -> View:
    scale = mm_per_unit or (1.0 if is_frgc(scan) else trial_scales(surface)[0])
    frame = Similarity(np.eye(3), scale, np.zeros(3))
    return View(scan, surface, frame, WHOLE_SCENE, is_a_face=is_frgc(scan))


def is_frgc(scan: Scan) -> bool:
    return scan.path is not None and scan.path.name.lower().endswith((".abs", ".abs.gz"))


def _framed(job: Job) -> Answer:
    """Turning the scan to face the camera."""
    search = job.output_of(other_scales)
    return Answer({}, frame=search.frame if search.score >= _LEAST_SCORE else None)


_COARSE_POSE = Method("pose", (*AUTO.stages[: AUTO.stages.index(other_scales) + 1], _framed))
