import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from facegui.cli.select_landmarks import select_landmarks as command
from facegui.core.layers import Curves, Heatmap
from facegui.formats.templates import load_template
from facegui.geometry.square_spin_images import standardised
from facegui.methods.clement.selection import DESCRIPTORS, select_landmarks
from facegui.methods.clement.suitability import _correlations


def test_sums_of_images_give_the_mean_over_all_pairs():
    faces = standardised(np.random.default_rng(0).random((4, 6, 25)))
    between, within, _ = _correlations(faces)
    assert between[2] == pytest.approx((np.corrcoef(faces[:, 2]).sum() - 4) / 12, abs=1e-5)
    expected = np.mean([(np.corrcoef(face)[2].sum() - 1) / 5 for face in faces])
    assert within[2] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("descriptor", DESCRIPTORS)
def test_the_nose_tip_and_inner_eye_corners_are_chosen_and_easier_to_detect(descriptor):
    selection = select_landmarks(descriptor=descriptor)
    chosen = np.array([selection.positions[name] for name in selection.template.names])
    for name in ("prn", "en_r", "en_l"):
        assert np.linalg.norm(chosen - selection.layers[0].positions[name], axis=1).min() < 9
    for right, left in selection.template.pairs:
        assert selection.positions[right][0] < 0 < selection.positions[left][0]
    for layer in selection.layers:
        if isinstance(layer, Heatmap):
            assert np.isfinite(layer.content).sum() == len(selection.face.vertices)
        if isinstance(layer, Curves):
            assert layer.content["Chosen"][0].mean() < layer.content["Traditional"][0].mean()


def test_the_command_writes_a_template_and_replaces_no_file(tmp_path):
    app, out = typer.Typer(), tmp_path / "chosen.json"
    app.command()(command)
    assert CliRunner().invoke(app, ["--out", str(out)]).exit_code == 0
    assert load_template(out) == select_landmarks().template
    assert CliRunner().invoke(app, ["--out", str(out)]).exit_code == 2
