import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import facegui
from facegui.core.landmarks import How, Status
from facegui.formats.landmark_json import labels_path
from facegui.geometry.proximity import closest_points
from facegui.gui.surface_views import SURFACES
from facegui.methods.auto import stages
from tests.gui.driver import RIGHT


def off_surface(user, name):
    surface = user.session.loaded.mesh.surface
    point = np.array([user.labels[name].position]) - surface.origin
    return np.linalg.norm(closest_points(surface.points, surface.triangles, point, 50)[0] - point)


def pixels(image):
    return (
        np.array(image.constBits()).reshape(image.height(), -1)[:, : 3 * image.width()].astype(int)
    )


def test_open_detect_drag_undo_save_reopen(launch, scan):
    before, user = scan.read_bytes(), launch().open(scan)
    assert scan.name in user.window.windowTitle()
    assert [each.status for each in user.labels.landmarks] == [Status.PROPOSED] * 14
    assert not labels_path(scan).exists()
    assert user.pixel_of("ex_r")[0] < user.pixel_of("ex_l")[0]
    assert user.pixel_of("n")[1] < user.pixel_of("pg")[1]
    assert pixels(user.viewport.picture()).std() > 8  # something is drawn

    proposed, start = user.labels["pg"], user.pixel_of("pg")
    user.drag(start, (17, -9))
    moved = user.labels["pg"]
    assert moved.status is Status.PLACED and moved.proposal == proposed.proposal
    assert user.pixel_of("pg") == pytest.approx(start + np.array([17, -9]), abs=1)
    user.press("Ctrl+Z")
    assert user.labels["pg"] == proposed
    user.press("Ctrl+Shift+Z", "A", "Ctrl+S")
    user.saved()
    left = user.labels
    assert left["pg"] == moved and left["prn"].how is How.BULK and left.is_finished
    user.quit()

    assert launch().open(scan).labels == left == facegui.read_labels(labels_path(scan))
    assert scan.read_bytes() == before


def test_camera_gestures_never_edit(user, scan):
    before, home = user.open(scan).labels, user.viewport.view
    cheek = (user.pixel_of("ex_r") + user.pixel_of("ch_r")) / 2
    user.drag(cheek, (40, 10))
    user.drag(user.pixel_of("prn"), (30, 0), RIGHT)
    user.drag(user.pixel_of("prn"), (30, 0), modifier=Qt.KeyboardModifier.ShiftModifier)
    user.down(cheek)
    for step in ((30, 0), (0, 0)):  # out and back is not a click
        user.move(cheek + step)
    user.up(cheek)
    at, nothing = QPointF(*cheek), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 240), *nothing, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(user.viewport, wheel)
    assert user.labels == before and not user.session.document.undo_title
    assert user.viewport.view.reach < home.reach
    assert not np.allclose(user.viewport.view.axes, home.axes)


def test_markers_follow_the_camera_on_screen(user, scan):
    user.open(scan).press("Q")
    user.pause(0.1)
    x, y = np.rint(user.pixel_of("prn")).astype(int).tolist()
    corner = user.viewport.mapTo(user.window, QPoint(x - 8, y - 8))
    shown = (
        QApplication.primaryScreen()
        .grabWindow(user.window.winId(), corner.x(), corner.y(), 16, 16)
        .toImage()
    )
    assert any(shown.pixelColor(i, j).name() == "#ffb020" for i in range(16) for j in range(16))


def test_escape_abandons_a_drag(user, scan):
    before, start = user.open(scan).labels, user.pixel_of("prn")
    user.down(start)
    user.move(start + 25)
    assert user.window.bench.label_view.dragged is not None
    user.press("Esc")
    user.move(start + 30)
    user.up(start + 30)
    assert user.labels == before and user.window.bench.label_view.dragged is None


def test_a_pick_lands_on_the_near_side_between_vertices(user, scan):
    cheek = (user.open(scan).pixel_of("ex_r") + user.pixel_of("ch_r")) / 2
    user.click(cheek)
    point = np.array(user.labels["ex_r"].position)
    assert user.session.frame(point)[2] > -30 and off_surface(user, "ex_r") < 1e-3
    assert np.linalg.norm(user.session.loaded.scan.vertices - point, axis=1).min() > 1e-3


def test_a_drag_past_the_edge_keeps_the_last_hit(user, scan):
    start = user.open(scan).pixel_of("ex_l")
    user.drag(start, (user.viewport.width() - start[0] - 3, 0))
    assert user.labels["ex_l"].status is Status.PLACED and off_surface(user, "ex_l") < 1e-3


def test_a_hidden_marker_cannot_be_grabbed(user, scan):
    before = user.open(scan).labels
    user.press("S")
    assert user.viewport.overlay.grabbable_at(user.pixel_of("prn")).handle == "prn"
    user.drag(user.pixel_of("ch_l") + np.array([1, 1]), (0, 20))
    assert user.labels["ch_l"] == before["ch_l"]


def test_the_whole_loop_by_keyboard(user, scan):
    proposed = user.open(scan).labels
    user.press("Return", "O", "X")
    assert [each.status for each in user.labels.landmarks[:3]] == [
        Status.CONFIRMED,
        Status.OCCLUDED,
        Status.ABSENT,
    ]
    assert user.labels["en_l"].position is None and user.session.active == "ex_l"
    user.press("K", "R")
    assert user.labels["en_l"] == proposed["en_l"]

    user.press("J", "J", "J")
    start = user.pixel_of("prn")
    user.press("Right", "Shift+Up")
    right, down = user.pixel_of("prn") - start
    assert 0 < right < -down and off_surface(user, "prn") < 1e-3
    user.press("1")
    assert user.labels["prn"].how is How.CANDIDATE
    user.press("P")
    assert user.pixel_of("prn") == pytest.approx(np.divide(user.viewport.extent, 2), abs=1)
    user.press(*["Ctrl+Z"] * 8)
    assert user.labels == proposed


def test_the_hint_says_how_to_place_and_the_panel_shows_where(user, scan):
    panel = user.open(scan).window.label.panel
    assert "drag or click" in user.window.status.hint.text()
    user.pick_row(panel.table, 5)
    user.wait(lambda: len(panel.profile.segments))
    assert user.session.active == "prn" and "Pronasale" in panel.definition.text()
    assert panel.profile.segments[..., 0].max() < 0.05  # nothing stands before the nose tip


def test_refit_holds_a_persons_points_and_the_rest_follow(user, scan):
    before = user.open(scan).labels
    user.drag(user.pixel_of("ls"), (16, 0))
    held, across = user.labels["ls"], user.viewport.view.axes[0]
    user.press("Ctrl+R")
    assert user.labels["ls"] == held and user.labels["sn"].status is Status.PROPOSED
    assert np.subtract(user.labels["sn"].position, before["sn"].position) @ across > 0.3
    user.press("Ctrl+Z")
    assert user.labels["sn"] == before["sn"]


def test_a_misfit_is_flagged_and_moved_only_when_asked(user, scan):
    proposed = np.array(user.open(scan).labels["sn"].position)
    user.drag(user.pixel_of("sn"), (60, 0))
    wrong = user.labels["sn"]
    assert (
        list(user.window.bench.editor.misfits) == ["sn"]
        and "does not fit" in user.window.status.hint.text()
    )
    user.pause(0.1)
    assert user.labels["sn"] == wrong
    user.press("E")
    assert np.linalg.norm(user.labels["sn"].position - proposed) < 3


def test_no_face_says_why_and_leaves_placing_open(user, ball):
    user.open(ball)
    assert "No face was found" in user.notices and not user.session.detection.positions
    assert user.viewport.shown is not None
    user.click(np.divide(user.viewport.extent, 2))
    assert user.labels["ex_r"].status is Status.PLACED and user.session.active == "ex_l"


def test_three_clicks_start_the_fit_where_the_search_failed(user, scan, monkeypatch):
    truth = facegui.detect(facegui.read_scan(scan)).positions
    monkeypatch.setattr(stages, "poses_of", lambda *arguments: [])
    user.open(scan)
    for name in ("ex_r", "ex_l", "prn"):
        assert user.session.active == name
        user.window.notices.clear("")
        user.click(user.viewport.project(truth[name]))
    assert user.labels["pg"].status is Status.PROPOSED
    assert np.linalg.norm(user.labels["pg"].position - truth["pg"]) < 3


def test_every_surface_draws_something_else(user, scan):
    user.open(scan)
    seen = []
    for name in SURFACES:
        user.run(name)
        assert (user.viewport.colouring is None) == (name in SURFACES[:2])
        seen.append(pixels(user.viewport.picture()))
        assert all(abs(seen[-1] - other).mean() > 0.2 for other in seen[:-1])


def test_labels_never_pile_up(user, scan):
    user.open(scan).press("C", "-", "-")
    user.viewport.overlay.repaint()
    boxes = user.viewport.overlay.label_boxes
    assert len(boxes) > 3
    assert not any(a.intersects(b) for i, a in enumerate(boxes) for b in boxes[:i])


def test_the_unit_can_be_corrected(user, scan):
    panel = user.open(scan).window.label.panel
    assert panel.unit.currentText() == "mm"
    panel.unit.textActivated.emit("cm")
    user.press("Ctrl+R")
    user.saved()
    assert facegui.read_labels(labels_path(scan)).unit.mm_per_unit == 10


@pytest.mark.parametrize(
    "path", ["james/james.obj", "lps/head_triangulated.obj", "fran/fran_cut.vtk"]
)
def test_real_scans_show_upright_with_their_texture(user, shared_data, path):
    user.open(shared_data / "scans" / path)
    assert len(user.session.detection.positions) == 14 and user.viewport.shown.image is not None
    assert user.pixel_of("ex_r")[1] == pytest.approx(user.pixel_of("ex_l")[1], abs=15)
    x, y = ((user.pixel_of("ex_r") + user.pixel_of("ch_r")) / 2).astype(int)
    skin = user.viewport.picture().pixelColor(x, y)
    assert skin.red() > skin.blue() + 20
