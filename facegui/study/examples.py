"""A study's checked scans, as examples to train on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError
from facegui.core.landmarks import Labels
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.formats.landmark_json import read_labels
from facegui.formats.scans import read_scan
from facegui.methods.examples import Examples, fixes_a_pose, shape_of
from facegui.study.discovery import find_scans
from facegui.study.study import MAIN_SET, Study


def study_examples(
    study: Study,
    *,
    label_set: str = MAIN_SET,
    template: Template | None = None,
    use_occluded: bool = False,
    report: Callable[[FaceguiError], None] = lambda error: None,
) -> Examples:
    """Scans with at least three checked points. Those that cannot be used go to `report`."""
    loaders = []
    template = template or (study.template(label_set) if study.is_pinned else None)
    for specimen in find_scans(study.scans):
        if not (path := study.label_path(specimen, label_set)).exists():
            continue
        try:
            labels = read_labels(path)
            template = template or (labels.template if labels.checked_count else None)
            if template and fixes_a_pose(shape_of(labels, template)):
                _load(study.scans / specimen, labels)
                loaders.append(partial(_load, study.scans / specimen, labels))
        except FaceguiError as error:
            report(error)
    if template is None or not loaders:
        raise FileError(study.scans, "no scan in it has checked landmarks; proposals do not count")
    return Examples(loaders, template, use_occluded)


def _load(path: Path, labels: Labels) -> tuple[Scan, Labels]:
    scan = read_scan(path)
    if not labels.belongs_to(scan):
        raise FileError(path, "it has changed since it was labelled")
    return scan, labels
