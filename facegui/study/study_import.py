"""Importing another tool's landmarks into every scan of a study."""

from dataclasses import dataclass, field
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError, blaming
from facegui.core.progress import Progress, silent
from facegui.formats.scans import read_scan
from facegui.geometry.surface import Surface
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Request, Run
from facegui.study.document import Document
from facegui.study.importing import ImportPlan, Origin, imported_landmarks, plan_points
from facegui.study.specimen_matching import StudyPoints
from facegui.study.study import Study


@dataclass
class StudyImport:
    scans: int = 0
    points: int = 0
    problems: list[str] = field(default_factory=list)


def plan_for(study: Study, label_set: str, source: Path, points: StudyPoints) -> ImportPlan:
    """For the first scan that can be planned, to show for approval."""
    problem: FaceguiError = FileError(
        source, "none of its landmarks is named after a scan of the study"
    )
    for specimen in points.by_scan:
        try:
            return _plan(study, label_set, specimen, points, None)[1]
        except FaceguiError as error:
            problem = error
    raise problem


def import_study(
    study: Study,
    label_set: str,
    points: StudyPoints,
    approved: ImportPlan,
    origin: Origin | None,
    replace_checked: bool = False,
    progress: Progress = silent,
) -> StudyImport:
    """A scan that would need another guess than the approved one is left out, and named."""
    outcome = StudyImport(problems=list(map(str, points.failures)))
    outcome.problems += [
        f"{each.specimen.name}: no one scan has that name" for each in points.unclaimed
    ]
    for done, specimen in enumerate(points.by_scan):
        progress(f"Importing {specimen}", done / len(points.by_scan))
        try:
            document, plan = _plan(study, label_set, specimen, points, approved)
            is_the_approved = plan.found is approved.found
            if (plan.needs_approval and not is_the_approved) or (
                plan.must_ask_origin and not origin
            ):
                raise FileError(
                    plan.found.path,
                    f"import it on its own, to look at {specimen}. {' '.join(plan.notes)}",
                )
            landmarks = imported_landmarks(
                plan, document.labels, origin, replace_checked=replace_checked
            )
            if study.label_set(label_set).blind:
                landmarks = [each for each in landmarks if each.status.is_checked]
            document.edit("Import", landmarks)
            if document.has_unsaved_work:
                document.save()
                outcome.scans, outcome.points = outcome.scans + 1, outcome.points + len(landmarks)
        except FaceguiError as error:
            outcome.problems.append(str(error))
    return outcome


def _plan(
    study: Study, label_set: str, specimen: str, points: StudyPoints, like: ImportPlan | None
) -> tuple[Document, ImportPlan]:
    scan = read_scan(study.scans / specimen)
    with blaming(study.scans / specimen):
        surface = Surface.of(scan)
    study.adopt_orphans(scan, specimen)
    document = study.document(scan, specimen, label_set)
    if document.unreadable:
        raise document.unreadable
    if not document.labels.belongs_to(scan):
        raise FileError(study.scans / specimen, "it has changed since it was labelled")
    request = Request(document.labels.template, {}, study.settings.mm_per_unit)
    found = Run(AUTO, AUTO.load_model(study.model_path), scan, surface).detect(request)
    guided = document.labels.with_proposals(found.proposals, found.unit)
    document.offer(found.proposals, found.unit)
    return document, plan_points(points.by_scan[specimen], scan, surface, guided, like)
