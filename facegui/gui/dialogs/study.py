"""A study's settings, its raters' passes, and where its labels go."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox

from facegui.core.errors import FileError
from facegui.core.template import Template
from facegui.core.units import MM_PER_UNIT, Unit
from facegui.formats.templates import built_in_templates
from facegui.gui.bench import Bench
from facegui.gui.dialogs.choosing import choose_file, choose_folder
from facegui.gui.dialogs.template_editor import edit_template
from facegui.gui.theme import preferences
from facegui.gui.widgets import Dialog, button, choice, configured, row, text, tick_box
from facegui.methods.auto.model import load_model
from facegui.study.label_sets import set_template, start_set
from facegui.study.scan_table import read_scan_table
from facegui.study.study import MAIN_SET

_EACH_ITS_OWN = "Inferred for each scan"


def change_template(bench: Bench) -> None:
    session, study, document = bench.session, bench.session.study, bench.session.document

    def use(template: Template) -> None:
        assert study and document
        set_template(study, session.label_set, template)
        document.change("Change the template", document.labels.with_template(template))
        bench.lookahead.refresh()
        session.detect()

    if document:
        edit_template(bench.window, document.labels.template, use)


def edit_settings(bench: Bench) -> None:
    session, study = bench.session, bench.session.study
    if study is None:
        return
    pinned = Unit(study.settings.mm_per_unit).name if study.settings.mm_per_unit else _EACH_ITS_OWN
    rater, unit = (
        QLineEdit(session.rater.name),
        choice(dict.fromkeys([_EACH_ITS_OWN, *MM_PER_UNIT, pinned])),
    )
    unit.setCurrentText(pinned)
    model = text(Path(study.settings.model or "the shipped one").name)
    chosen: list[Path] = []

    def take_model(path: Path) -> None:
        load_model(path)
        chosen[:] = [path]
        model.setText(path.name)

    def keep() -> None:
        name = rater.text().strip()
        preferences().setValue("rater", name)
        mm = (
            study.settings.mm_per_unit
            if unit.currentText() == pinned
            else MM_PER_UNIT.get(unit.currentText())
        )
        if study.is_folder or study.is_pinned:
            kept = study.keep_model(chosen[0]) if chosen else None
        else:
            kept = str(chosen[0].absolute()) if chosen else None
        study.change(
            lambda old: replace(old, mm_per_unit=mm, model=kept or old.model).with_rater(name)
        )
        session.switch_set(session.label_set)

    form = QFormLayout()
    form.addRow("Your name", rater)
    form.addRow("Unit of the scans", unit)
    form.addRow(
        "Model",
        row(
            model,
            button("Choose…", lambda: choose_file(rater, "Model", "Models (*.npz)", take_model)),
        ),
    )
    form.addRow("Raters so far", text(", ".join(study.settings.raters) or "none"))
    form.addRow("Labels are in", text(str(study.labels)))
    Dialog(bench.window, "Study settings", "Save", keep, form)


def start_pass(bench: Bench) -> None:
    session, study = bench.session, bench.session.study
    if study is None:
        return
    specimens = session.queue.specimens if session.queue else [session.specimen]
    rater, blind = (
        QLineEdit(session.rater.name),
        tick_box("Blind: no proposals, and no other hints"),
    )
    template = choice(["The study's", *built_in_templates()])
    sample = configured(
        QSpinBox(),
        minimum=0,
        maximum=len(specimens),
        specialValueText="All, in order",
        suffix=" drawn at random",
    )

    def start() -> None:
        if not (name := rater.text().strip()):
            raise ValueError("Give the rater's name.")
        own = built_in_templates().get(template.currentText())
        session.switch_set(
            start_set(
                study,
                specimens,
                name,
                blind=blind.isChecked(),
                sample=sample.value() or None,
                template=own,
            )
        )

    form = QFormLayout()
    form.addRow("Rater", rater)
    form.addRow("Scans", sample)
    form.addRow("Template", template)
    about = text(
        "A pass has landmark files of its own, so that two people never write to one.", dim=True
    )
    Dialog(bench.window, "Start a pass", "Start", start, form, blind, about)


def toggle_blind(bench: Bench) -> None:
    """Into the rater's latest blind pass, or a new one; and back to the main labels."""
    session, study = bench.session, bench.session.study
    if study and session.is_blind:
        session.switch_set(MAIN_SET)
    elif study:
        rater, specimens = session.rater.name, session.queue.specimens if session.queue else []
        own = [
            name for name, each in study.settings.sets.items() if each.blind and each.rater == rater
        ]
        session.switch_set(own[-1] if own else start_set(study, specimens, rater, blind=True))


def import_subjects(bench: Bench) -> None:
    session, queue = bench.session, bench.session.queue

    def take(path: Path) -> None:
        assert queue is not None
        problems: list[FileError] = []
        table = read_scan_table(path, queue.specimens, problems.append)
        queue.study.change(
            lambda old: replace(
                old,
                scans={
                    **old.scans,
                    **{s: {**old.scans.get(s, {}), **cells} for s, cells in table.items()},
                },
            )
        )
        message = " ".join(
            [f"Subjects and groups were read for {len(table)} scans.", *map(str, problems)]
        )
        session.notices.post("study table", message, "warning" if problems else "info")

    choose_file(
        bench.window,
        "A spreadsheet of scans, subjects and groups",
        "Tables (*.csv *.tsv *.txt)",
        take,
    )


def choose_labels_folder(bench: Bench) -> None:
    choose_folder(
        bench.window, "Where to keep the labels", lambda folder: move_labels(bench, folder)
    )


def move_labels(bench: Bench, folder: Path) -> None:
    """Work that could not be saved goes along."""
    session, study = bench.session, bench.session.study
    if study is None:
        return
    session.saver.save_now()
    moved = study.with_labels_in(folder)
    for path, document in list(session.saver.pending.items()):
        if path.is_relative_to(study.labels):
            session.saver.drop(document)
            document.store.move_to(moved.labels / path.relative_to(study.labels))
            session.saver.note(document)
    session.saver.save_now()
    session.study = moved
    session.switch_set(session.label_set)
