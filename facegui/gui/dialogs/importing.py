"""Importing another tool's landmarks, for the open scan or for the whole study."""

from collections.abc import Callable
from pathlib import Path

from facegui.core.progress import Progress
from facegui.formats.exchange.files import LANDMARK_SUFFIXES
from facegui.gui.bench import Bench
from facegui.gui.dialogs.choosing import choose_file, choose_folder, name_filter
from facegui.gui.widgets import Dialog, Table, choice, text, tick_box
from facegui.study.importing import (
    ImportPlan,
    Origin,
    WhichSpecimenError,
    imported_landmarks,
    plan_import,
    plan_points,
)  # fmt: skip
from facegui.study.specimen_matching import StudyPoints, find_study_points
from facegui.study.study_import import StudyImport, import_study, plan_for

_KINDS = name_filter("Landmarks", LANDMARK_SUFFIXES) + ";;All files (*)"
_ORIGINS = {
    "Whose points are these?": None,
    "A person's work: ground truth": Origin.PERSON,
    "A program's: proposals to check": Origin.PROGRAM,
}


def choose_for_scan(bench: Bench) -> None:
    choose_file(bench.window, "Import landmarks", _KINDS, lambda path: import_for_scan(bench, path))


def choose_for_study(bench: Bench, *, is_folder: bool) -> None:
    if is_folder:
        choose_folder(
            bench.window, "A folder of landmark files", lambda path: import_for_study(bench, path)
        )
    else:
        choose_file(
            bench.window,
            "A file of many scans' landmarks",
            _KINDS,
            lambda path: import_for_study(bench, path),
        )


def import_for_scan(bench: Bench, path: Path) -> None:
    session, loaded, document = bench.session, bench.session.loaded, bench.session.document
    if not (loaded and document):
        return
    beside, specimen = (loaded.scan, loaded.mesh.surface), session.specimen

    def approve(plan: ImportPlan) -> None:
        def apply(origin: Origin | None, replace_checked: bool) -> None:
            landmarks = imported_landmarks(
                plan, document.labels, origin, replace_checked=replace_checked
            )
            document.edit(f"Import {path.name}", landmarks)
            session.notices.post(
                "scan import", f"Imported {len(landmarks)} points from {path.name}."
            )

        if document is session.document:
            _ask(bench, plan, "", apply)

    def ask_which(error: Exception) -> None:
        if not isinstance(error, WhichSpecimenError):
            session.notices.fail(error)
            return
        which = choice(each.specimen.name for each in error.choices)

        def go_on() -> None:
            found = error.choices[which.currentIndex()]
            session.worker.submit(
                "Matching", lambda _: plan_points(found, *beside, document.labels), approve
            )

        Dialog(
            bench.window,
            "Import",
            "Next",
            go_on,
            text(f"Which of the file's specimens is {specimen}?"),
            which,
        )

    session.worker.submit(
        "Matching",
        lambda _: plan_import(path, *beside, document.labels, specimen),
        approve,
        ask_which,
    )


def import_for_study(bench: Bench, source: Path) -> None:
    """One scan is shown for approval, and its answers serve for the rest."""
    session, queue = bench.session, bench.session.queue
    if queue is None:
        return
    study, label_set = queue.study, queue.label_set

    def first_plan(progress: Progress) -> tuple[StudyPoints, ImportPlan]:
        points = find_study_points(source, queue.specimens, progress)
        return points, plan_for(study, label_set, source, points)

    def approve(result: tuple[StudyPoints, ImportPlan]) -> None:
        points, plan = result

        def apply(origin: Origin | None, replace_checked: bool) -> None:
            session.saver.save_now()
            session.worker.submit(
                "Importing",
                lambda progress: import_study(
                    study, label_set, points, plan, origin, replace_checked, progress
                ),
                tell,
            )

        _ask(
            bench,
            plan,
            f"Points were found for {len(points.by_scan)} scans. These are one scan's.",
            apply,
        )

    def tell(outcome: StudyImport) -> None:
        session.switch_set(label_set)
        problems = "".join(f"\n{problem}" for problem in outcome.problems[:5])
        left_out = f" {len(outcome.problems)} were left out:{problems}" if problems else ""
        session.notices.post(
            "export",
            f"Imported {outcome.points} points into {outcome.scans} scans.{left_out}",
            "warning" if problems else "info",
        )

    session.worker.submit("Reading landmarks", first_plan, approve)


def _ask(
    bench: Bench, plan: ImportPlan, preface: str, apply: Callable[[Origin | None, bool], None]
) -> None:
    table, origin = Table("In the file", "Becomes", "Matched by"), choice(_ORIGINS)
    table.fill((match.source_name, match.name, match.basis) for match in plan.matches)
    replace_checked = tick_box("Replace points that are already checked")
    asked = [origin] * plan.must_ask_origin + [replace_checked] * bool(plan.conflicts or preface)

    def accept() -> None:
        if plan.must_ask_origin and not origin.currentIndex():
            raise ValueError("Say whether a person or a program placed these points.")
        apply(_ORIGINS[origin.currentText()], replace_checked.isChecked())

    Dialog(
        bench.window,
        "Import landmarks",
        "Import",
        accept,
        text(" ".join([preface, *plan.notes]).strip()),
        table,
        *asked,
    )
