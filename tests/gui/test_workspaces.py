import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from facegui.evaluation.plots import RecordLine
from facegui.gui import recording
from facegui.gui.workspaces.compare import VIEWS
from facegui.study.samples import sample_study
from tests.gui.driver import LEFT, PLAIN


def inspector(user, path):
    user.open(path).press("Ctrl+3")
    return user.window.workspaces["Inspect"]


def show_every_layer(user, board):
    """Returns how many there were."""
    for row in range(board.list.count()):
        board.list.setCurrentRow(row)
        user.settle()
        assert (
            user.viewport.colouring
            or board.plot.figure.axes
            or len(user.viewport.overlay.drawings) > len(board.beneath)
        )
        board.list.currentItem().setCheckState(board.list.currentItem().checkState().Unchecked)
    return board.list.count()


@pytest.mark.parametrize("method", ["auto", "clement", "salah"])
def test_every_layer_of_every_stage_shows(user, method):
    panel = inspector(user, sample_study() / "1-adult.ply").left
    before = user.labels
    panel.method.setCurrentText(method)
    user.settle()
    assert "Mean error" in panel.verdict.text()
    shown = 0
    for row in range(panel.stages.topLevelItemCount()):
        panel.select_stage(panel.stages.topLevelItem(row).text(0))
        shown += show_every_layer(user, panel.board)
    assert shown > 5 and not user.notices and user.labels == before


def test_a_parameter_reruns_only_the_later_stages(user, scan):
    panel = inspector(user, scan).left
    before = panel.detection.stages
    user.pick_row(panel.stages, 2)
    panel.form.fields["count"].setValue(3)
    user.settle()
    assert [new is old for new, old in zip(panel.detection.stages, before, strict=True)] == [
        True
    ] * 2 + [False] * 5


def test_hovering_clicking_and_the_cause_of_a_miss(user):
    panel = inspector(user, sample_study() / "1-adult.ply").left
    user.pick_row(panel.stages, 1)
    user.move(user.pixel_of("prn"))
    assert float(panel.board.readout.text().split()[2]) > 0.3
    user.click(user.pixel_of("prn"))
    assert [axes.get_title() for axes in panel.board.plot.figure.axes[:2]] == [
        "Here",
        "Learned: prn",
    ]
    panel.form.fields["flatness"].setValue(5)
    user.settle()
    assert (
        "No face" in panel.verdict.text()
        and panel.errors.topLevelItem(0).text(3) == "no candidate near"
    )


def test_two_methods_side_by_side_turn_together(user, scan):
    both = inspector(user, scan)
    user.push("Two side by side")
    both.right.method.setCurrentText("clement")
    user.drag(np.array([30, 30]), (60, 0))
    second = user.window.bench.stage.second
    assert second.isVisible() and second.view is user.viewport.view
    assert (both.left.run.method.name, both.right.run.method.name) == ("auto", "clement")
    user.press("Ctrl+1")
    assert not second.isVisible()


def test_other_programs_arrays_and_landmarks_become_layers(user, scan, tmp_path):
    both = inspector(user, scan)
    np.save(tmp_path / "height.npy", user.session.loaded.scan.vertices[:, 1])
    np.save(tmp_path / "short.npy", np.zeros(5))
    both.load_layers(tmp_path / "height.npy")
    user.settle()
    assert user.viewport.colouring.layer.name == "height"
    both.load_layers(tmp_path / "short.npy")
    user.settle()
    assert "short.npy" in user.notices and "vertices" in user.notices


def test_landmark_selection_shows_on_the_average_face(user, tmp_path):
    user.press("Ctrl+3")
    both = user.window.workspaces["Inspect"]
    both.tabs.setCurrentIndex(1)
    user.settle()
    both.selection.list.setCurrentRow(1)
    user.settle()
    assert user.viewport.colouring is not None and both.selection.list.count() > 5
    user.push("Save the choice as a template…")
    user.choose(tmp_path / "chosen.json")
    assert "facegui-template" in (tmp_path / "chosen.json").read_text()


def test_a_click_on_a_plot_opens_that_scan_in_the_inspector(user):
    user.press("Ctrl+4")
    user.push("Sample study")
    plot = user.window.workspaces["Evaluate"].plot
    plot.draw()
    lines = [line for line in plot.figure.axes[0].lines if isinstance(line, RecordLine)]
    line = max(lines, key=lambda each: each.get_ydata()[-1])
    x, y = line.get_transform().transform(line.get_xydata()[-1])
    QTest.mouseClick(plot, LEFT, PLAIN, QPoint(round(x), round(plot.height() - y)))
    user.settle()
    worst = line.records[-1]
    assert (user.window.workspace_name, user.session.specimen) == ("Inspect", worst.specimen)
    assert user.window.workspaces["Inspect"].left.board.chosen_landmark == worst.landmark


def test_comparing_matching_and_clustering(user, folder):
    user.open(folder / "c.ply").press("Ctrl+5")
    compare = user.window.workspaces["Compare"]
    assert user.viewport.colouring.layer.unit == "mm" and "mirror" in compare.summary.text()
    user.push("The average")
    pictures = []
    for view in VIEWS:
        compare.view.setCurrentText(view)
        compare.slider.setValue(compare.slider.maximum())
        user.settle()
        pictures.append(user.viewport.picture())
    assert all(a != b for i, a in enumerate(pictures) for b in pictures[:i])
    user.push("Best matches…")
    user.choose(folder)
    assert compare.faces.count() == 4 and compare.faces.item(0).text().startswith("1. c.ply")
    compare.clusters.setValue(2)
    user.push("Find clusters…")
    user.choose(folder)
    compare.faces.setCurrentRow(1)
    user.settle()
    assert compare.faces.count() == 2 and compare.pair and not user.notices


def test_the_tour_runs_live_and_leaves_the_labels_alone(user, scan):
    before = user.open(scan).labels
    user.run("tour")
    tour, captions = user.window.workspaces["Tour"], {user.viewport.overlay.caption}
    user.press("Space")
    for _ in range(7):
        user.press("Right", settle=False)
        captions.add(user.viewport.overlay.caption)
    user.settle()
    assert len(captions) == 8 and tour.is_paused
    start = tour.points["al_r"]
    user.drag(user.viewport.project(start), (-20, 0))
    assert np.linalg.norm(tour.points["al_r"] - start) > 3
    user.press("1", "2", "3")
    assert 8 <= len(tour.points) < 14 and not user.notices
    assert user.labels == before and not list(scan.parent.glob("*.json"))


def test_presentation_mode_and_back(user, scan):
    user.open(scan).press("F11")
    assert not user.window.toolbar.isVisible() and not user.window.label.isVisible()
    assert user.viewport.overlay.magnification > 1
    user.focus()
    user.press("Esc")
    assert user.window.toolbar.isVisible()


def test_pictures_and_animations(user, scan, tmp_path):
    user.open(scan).press("H", "Ctrl+P")
    user.choose(tmp_path / "face.png")
    assert Image.open(tmp_path / "face.png").width >= 3000
    recording.save_turntable(user.window.bench, tmp_path / "turn.gif", frames=4)
    user.wait((tmp_path / "turn.gif").exists)
    user.run("tour")
    recording.save_tour(user.window.bench, tmp_path / "tour.webp", frames=8)
    user.wait((tmp_path / "tour.webp").exists)
    assert (
        Image.open(tmp_path / "turn.gif").n_frames,
        Image.open(tmp_path / "tour.webp").n_frames,
    ) == (4, 8)


def test_every_workspace_fits_a_small_screen_and_preferences_are_remembered(launch, folder):
    user = launch().open(folder)
    for key in "654321":
        user.press(f"Ctrl+{key}")
        least = user.window.minimumSizeHint()
        assert least.width() <= 1366 and least.height() <= 700
    user.run("Light")
    user.press("T", "F1")
    assert user.window.findChild(QDialog).isVisible()
    user.window.resize(1111, 700)
    user.quit()
    user = launch()
    assert user.window.width() == 1111 and user.window.bench.label_view.surfaces.name == "Clay"
    assert QApplication.palette().window().color().lightness() > 200
