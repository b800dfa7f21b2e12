import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QSpinBox

import facegui
from facegui.core.landmarks import Status
from facegui.formats.study_file import read_settings
from facegui.gui.dialogs.template_editor import TemplateEditor
from facegui.study.queue import Phase


def listed(user):
    user.window.scan_list.relist()
    return user.window.bench.lookahead.order


def cheek(user):
    return np.mean([user.pixel_of(name) for name in ("ex_r", "ch_r")], axis=0)


def test_one_key_a_scan_and_reopening_resumes(launch, folder):
    user = launch().open(folder)
    assert listed(user) == ["a.ply", "b.ply", "c.ply", "more/d.ply"]
    user.wait(lambda: "b.ply" in user.session.ahead)
    assert not list(folder.rglob("*.json"))
    user.press("A", "Shift+N", "G")
    user.saved()
    assert user.session.specimen == "c.ply"
    states = user.session.queue.states
    assert [each.phase for each in states.values()] == [
        Phase.DONE,
        Phase.SKIPPED,
        Phase.NEW,
        Phase.NEW,
    ]
    assert (
        read_settings(folder).template.name == "face14"
        and (folder / read_settings(folder).model).exists()
    )
    user.quit()
    user = launch().open(folder)
    assert user.session.specimen == "c.ply" and user.labels.review.flagged
    user.press("N", "N")
    assert user.session.specimen == "c.ply"


def test_typing_a_note_presses_no_editing_key(user, folder):
    user.open(folder).press("Ctrl+N")
    user.type("a box or 1")
    user.press("Return")
    assert user.labels.review.note == "a box or 1" and not user.labels.checked_count
    user.press("Ctrl+F")
    user.type("box")
    assert listed(user) == ["a.ply"]


def test_a_key_meant_for_the_next_scan_never_confirms_it_unseen(user, folder):
    user.open(folder).press("A", "A", "A", settle=False)
    user.settle()
    user.saved()
    assert [path.name for path in folder.rglob("*.landmarks.json")] == ["a.ply.landmarks.json"]


def test_order_by_doubt_with_a_bad_file_and_a_ball(user, folder, ball):
    ball.rename(folder / "z.ply")
    (folder / "y.ply").write_text("ply\nformat ascii 1.0\n")
    states = user.open(folder).session.queue.states
    user.wait(lambda: all(each.doubt is not None for each in states.values()))
    user.window.scan_list.order.setCurrentIndex(1)
    assert listed(user)[0] == "z.ply" and states["y.ply"].phase is Phase.PROBLEM
    user.window.scan_list.filter.setCurrentText("Problems")
    assert set(listed(user)) == {"y.ply", "z.ply"}


def test_blind_mode_hides_every_hint_and_keeps_its_own_files(user, folder):
    tip = user.open(folder).pixel_of("ex_r")
    user.press("Return", "C", "H", "Shift+R", "Ctrl+B")
    assert user.session.is_blind and not any(
        each.position or each.proposal for each in user.labels.landmarks
    )
    assert not user.viewport.overlay.drawings and user.viewport.colouring is None
    actions = user.window.menus.actions
    assert not any(
        actions[name].isEnabled() for name in ("refit", "Inspect", "Audit", "candidate 1", "import")
    )
    user.click(tip)
    user.saved()
    placed = facegui.read_labels(folder / "a.ply.tester-blind.landmarks.json")["ex_r"]
    assert placed.blind and placed.proposal is None and len(user.viewport.overlay.drawings) == 1
    user.press("Ctrl+B")
    assert user.labels["ex_r"].status is Status.CONFIRMED


def test_a_second_rater_on_a_random_subset_and_their_agreement(user, folder):
    user.open(folder)
    for _ in range(4):
        user.drag(user.pixel_of("prn"), (5, 0))
        user.press("PgDown")
    user.run("pass")
    user.dialog().findChild(QLineEdit).setText("Zoë")
    user.dialog().findChild(QSpinBox).setValue(2)
    user.accept()
    assert user.session.label_set == "zoë" and len(listed(user)) == 2
    for _ in range(2):
        user.drag(user.pixel_of("prn"), (-5, 0))
        user.press("Return", "PgDown")
    user.press("Ctrl+2")
    audit = user.window.workspaces["Audit"]
    assert (
        audit.counted.text().startswith("4 independently") and audit.raters.topLevelItemCount() == 1
    )
    audit.tabs.setCurrentIndex(3)
    user.pick_row(audit.raters, 0)
    assert user.session.active == "prn" and any(
        each.label == "main" for each in user.viewport.overlay.drawings
    )
    user.push("Write a consensus")
    assert len(list(folder.rglob("*.consensus.landmarks.json"))) == 2


def test_the_audit_leads_to_a_planted_slip(user, folder):
    user.open(folder).press("PgDown", "PgDown")
    user.drag(user.pixel_of("n"), (0, -45))
    user.press("A", "Ctrl+2")
    assert user.session.specimen != "c.ply"
    user.pick_row(user.window.workspaces["Audit"].findings, 0)
    assert (user.session.specimen, user.session.active) == ("c.ply", "n")


def test_an_own_landmark_is_proposed_after_one_scan(user, folder):
    user.open(folder).press("PgDown", "PgDown", "Ctrl+T")
    editor = user.dialog().findChild(TemplateEditor)
    editor.add()
    editor.table.item(14, 0).setText("prn")
    user.accept()
    assert "twice" in user.dialog().problem.text()
    editor.table.item(14, 0).setText("<b>cheek")
    user.accept()
    user.press("A")
    assert user.session.active == "<b>cheek" and user.labels["<b>cheek"].position is None
    user.click(cheek(user))
    user.press("N")
    user.wait(lambda: user.labels["<b>cheek"].status is Status.PROPOSED)
    assert np.linalg.norm(user.pixel_of("<b>cheek") - cheek(user)) < 20


def test_confirming_and_moving_on_pins_the_study_and_lists_the_rater(user, folder):
    user.open(folder)
    user.wait(lambda: "b.ply" in user.session.ahead)
    user.press("A")
    user.wait(lambda: read_settings(folder), 10)
    assert read_settings(folder).raters == ("tester",)


def test_enter_accepts_a_dialog(user, folder):
    user.open(folder).run("export")
    user.dialog().activateWindow()
    assert QTest.qWaitForWindowActive(user.dialog())
    QTest.keyClick(user.dialog().windowHandle(), Qt.Key.Key_Return)
    assert isinstance(user.dialog(), QFileDialog)


def test_a_habit_is_offered_and_used_only_once_accepted(user, folder):
    user.open(folder)
    for _ in range(3):
        user.drag(user.pixel_of("pg"), (0, -16))
        user.press("PgDown")
    user.wait(lambda: "cross-validation" in user.notices, 20)
    before, model = user.pixel_of("pg"), read_settings(folder).model
    user.push("Switch the study to it")
    assert read_settings(folder).model != model and 11 < (before - user.pixel_of("pg"))[1] < 21


def test_settings_subjects_measurements_and_the_report(user, folder, tmp_path):
    user.open(folder).run("settings")
    user.dialog().findChild(QComboBox).setCurrentText("mm")
    user.accept()
    (tmp_path / "people.csv").write_text("Scan;Subject;Site\na.ply;p1;north\nd;p2;south\n")
    user.run("subjects")
    user.choose(tmp_path / "people.csv")
    pane = user.window.label.panel.measurements
    user.window.label.panel.tabs.setCurrentWidget(pane)
    user.push("Add…")
    user.dialog().findChildren(QComboBox)[2].setCurrentText("pg")
    user.accept()
    assert pane.table.topLevelItem(pane.table.topLevelItemCount() - 1).text(1).endswith("mm*")
    user.press("A")
    user.run("report")
    user.dialog().findChild(QCheckBox).setChecked(True)
    user.accept()
    user.choose(tmp_path / "report.html")
    assert (
        read_settings(folder).mm_per_unit == 1
        and "image/jpeg" in (tmp_path / "report.html").read_text()
    )
    assert all(word in (tmp_path / "report.csv").read_text() for word in ("ex_r-pg", "south"))


def test_a_whole_study_is_exported_and_imported(user, folder, tmp_path):
    user.open(folder).press("A", "Ctrl+E")
    user.accept()
    user.choose(tmp_path / "all.csv")
    user.run("pass")
    user.accept()
    user.run("import table")
    user.choose(tmp_path / "all.csv")
    user.accept()
    imported = facegui.read_labels(folder / "a.ply.tester.landmarks.json")
    assert imported.checked_count == 14 and "Imported 14 points into 1 scans" in user.notices
