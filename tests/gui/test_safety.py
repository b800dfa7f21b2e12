import errno
import json
import os
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

import facegui
from facegui.core.landmarks import Status
from facegui.formats.landmark_json import encode_labels, labels_path
from facegui.gui.widgets import Table
from facegui.study.edits import Rater


def on_disk(scan):
    return facegui.read_labels(labels_path(scan))


@pytest.fixture
def full_disk(monkeypatch, tmp_path):
    """For the scans' folder only; call the result to free it."""
    real = os.replace

    def refuse(source, target):
        if str(target).startswith(str(tmp_path)) and "elsewhere" not in str(target):
            raise OSError(errno.ENOSPC, "No space left on device")
        real(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    return lambda: monkeypatch.setattr(os, "replace", real)


def test_an_edit_saves_itself(user, scan):
    user.open(scan).press("Return")
    user.wait(labels_path(scan).exists, 10)
    assert [each.status for each in on_disk(scan).landmarks[:2]] == [
        Status.CONFIRMED,
        Status.PROPOSED,
    ]


def test_a_failed_save_is_shown_and_survives_a_restart(launch, scan, full_disk):
    user = launch().open(scan)
    user.press("Return")
    user.wait(lambda: "no space left" in user.notices)
    assert user.window.status.saved.text() == "NOT SAVED"
    user.quit()
    full_disk()
    user = launch().open(scan)
    user.saved()
    assert on_disk(scan)["ex_r"].status is Status.CONFIRMED


def test_labels_can_go_to_another_folder(launch, folder, tmp_path, full_disk):
    user = launch().open(folder)
    user.press("Return")
    user.wait(lambda: "Not saved" in user.notices)
    (tmp_path / "elsewhere").mkdir()
    user.push("Keep labels in another folder…")
    user.choose(tmp_path / "elsewhere")
    user.saved()
    assert (
        on_disk(tmp_path / "elsewhere" / "a.ply").checked_count == 1
        and "Not saved" not in user.notices
    )
    user.quit()
    assert launch().open(folder).labels.checked_count == 1


@pytest.mark.parametrize(
    "content", ['{"format": "facegui-landm', '{"format": "facegui-landmarks", "version": 99}']
)
def test_an_unreadable_file_is_reported_and_left(user, scan, content):
    labels_path(scan).write_text(content)
    assert labels_path(scan).name in user.open(scan).notices
    user.press("Return", "Ctrl+S")
    user.wait(lambda: "Not saved" in user.notices)
    assert labels_path(scan).read_text() == content
    user.push("Set that file aside and save")
    user.saved()
    assert on_disk(scan).checked_count == 1
    assert next(scan.parent.glob("*.unreadable")).read_text() == content


def test_someone_elses_change_is_never_overwritten_silently(user, scan):
    user.open(scan).press("Ctrl+S")
    user.saved()
    theirs = on_disk(scan).with_landmarks([Rater("them").place(user.labels["pg"], (1, 2, 3))])
    labels_path(scan).write_bytes(encode_labels(theirs))
    user.press("Return")
    user.wait(lambda: "someone else" in user.notices)
    assert on_disk(scan) == theirs
    user.push("Keep both")
    user.saved()
    assert on_disk(scan)["pg"].rater == "them" and on_disk(scan)["ex_r"].status is Status.CONFIRMED


def test_a_changed_scan_is_noticed(user, scan):
    user.open(scan).press("A")
    user.saved()
    labels_path(scan).write_bytes(encode_labels(replace(on_disk(scan), scan_sha256="0" * 64)))
    assert "has changed since it was labelled" in user.open(scan).notices
    user.push("They still fit")
    user.saved()
    assert on_disk(scan).belongs_to(facegui.read_scan(scan)) and on_disk(scan).is_finished


def test_an_earlier_state_comes_back_after_a_restart(launch, scan):
    user = launch().open(scan)
    for key in ("Return", "A"):
        user.press(key)
        user.saved()
    user.quit()
    user = launch().open(scan)
    user.run("history")
    user.pick_row(user.dialog().findChild(Table), 1)
    user.accept()
    assert user.labels.checked_count == 1


def test_a_bad_scan_is_named_and_the_open_one_stays(user, scan, tmp_path):
    (tmp_path / "cut.ply").write_bytes(scan.read_bytes()[:5000])
    user.open(scan).open(tmp_path / "cut.ply")
    assert "cut.ply" in user.notices and user.session.specimen == scan.name
    user.press("Return")
    assert user.labels.checked_count == 1


def test_a_late_result_for_another_scan_is_dropped(user, scan, ball):
    user.window.open_path(scan)
    user.wait(lambda: user.session.loaded)
    user.open(ball)
    assert user.session.specimen == "ball.ply" and not any(
        each.position for each in user.labels.landmarks
    )


def test_cancelling_leaves_the_scan_open_and_detection_can_be_asked_for(user, scan):
    user.session.scan_opened.connect(user.session.cancel, Qt.ConnectionType.QueuedConnection)
    assert user.open(scan).session.detection is None
    assert not user.viewport.is_held_rough
    user.press("Ctrl+R")
    assert user.labels["prn"].status is Status.PROPOSED


def test_quitting_in_the_middle_of_a_job_saves(user, scan):
    user.open(scan).press("Return", "H", "H", "H", "Ctrl+Q", settle=False)
    assert not user.window.isVisible() and on_disk(scan).checked_count == 1


def test_an_unexpected_error_is_shown_and_logged(user, scan, private_home):
    user.open(scan).press("Return")
    user.session.worker.submit("Failing", lambda _: 1 / 0)
    user.wait(lambda: "ZeroDivisionError" in user.notices)
    assert "Traceback" in (private_home / "facegui.log").read_text()
    user.saved()
    assert on_disk(scan).checked_count == 1


def test_samples_recent_files_and_dropping(launch, scan, private_home):
    user = launch()
    user.push("Child")
    assert (
        user.session.loaded.scan.path.is_relative_to(private_home)
        and not user.window.welcome.isVisible()
    )
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(scan)])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *nothing))
    user.settle()
    user.quit()
    user = launch()
    user.pick_row(user.window.welcome.recent, 0)
    assert user.session.specimen == scan.name


def test_a_renamed_scan_finds_its_labels(user, scan):
    user.open(scan).press("A")
    user.saved()
    assert user.open(scan.rename(scan.with_name("new.ply"))).labels.is_finished


def test_export_for_slicer_and_import_keep_names_order_and_place(user, scan, tmp_path):
    user.open(scan).press("Return", "X", "Return")
    checked = user.labels.ground_truth()
    user.press("Ctrl+E")
    user.dialog().findChildren(type(user.window.label.panel.unit))[1].setCurrentIndex(2)
    user.accept()
    user.choose(tmp_path / "out.mrk.json")
    assert "Left out 11 unchecked proposals" in user.notices
    points = json.loads((tmp_path / "out.mrk.json").read_text())["markups"][0]["controlPoints"]
    assert [each["label"] for each in points] == list(user.labels.template.names)

    user.press(*["Ctrl+Z"] * 3, "Ctrl+I")
    user.choose(tmp_path / "out.mrk.json")
    user.accept()
    assert user.labels.ground_truth().keys() == checked.keys()
    assert all(np.allclose(user.labels.ground_truth()[name], at) for name, at in checked.items())


def test_an_import_of_unknown_origin_asks_and_settles_ras(user, scan, tmp_path):
    found = user.open(scan).session.detection.positions
    rows = (f"{name},{-x},{-y},{z}" for name, (x, y, z) in found.items())
    (tmp_path / "theirs.csv").write_text("name,x,y,z\n" + "\n".join(rows))
    user.press("Ctrl+I")
    user.choose(tmp_path / "theirs.csv")
    user.accept()
    assert "person or a program" in user.dialog().problem.text() and not user.labels.checked_count
    user.dialog().findChild(type(user.window.label.panel.unit)).setCurrentIndex(1)
    user.accept()
    assert user.labels["prn"].position == pytest.approx(found["prn"]) and user.labels.is_finished
