from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from facegui.core.errors import FaceguiError, FileError
from facegui.core.landmarks import as_point
from facegui.core.layers import Candidates, Heatmap, LazyLayer
from facegui.core.locations import resource
from facegui.core.scan import Scan
from facegui.geometry.procrustes import turn
from facegui.geometry.range_image import Grid, mesh_of
from facegui.learning.shape_model import ShapeFit
from facegui.methods.clement.model import load_model
from facegui.methods.clement.stages import CLEMENT
from facegui.methods.clement.training import train
from facegui.methods.examples import Examples
from facegui.methods.pipeline import Request, Run
from facegui.methods.registry import detect


@pytest.fixture(scope="module")
def run(samples):
    return Run(CLEMENT, load_model(), samples[0][0])


@pytest.fixture(scope="module")
def truth(samples):
    return samples[0][1].ground_truth()


def rerun(run, held=None, **settings):
    return run.detect(Request(run.model.template, held or {}, settings=settings))


def mean_error(positions, truth):
    return np.mean([np.linalg.norm(positions[name] - at) for name, at in truth.items()])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"fit": {"landmarks": "reduced"}},
        {"fit": {"ransac": "basic"}},
        *({"fit": {"shape_fit": how, "most_iterations": 1500}} for how in get_args(ShapeFit)),
        {"respond": {"root_bins": False}},
        {"respond": {"width": 13, "bin_mm": "3.3", "support_degrees": 60}},
        {"respond": {"detector": "cross-correlation"}},
        {"respond": {"detector": "cross-correlation", "with_neighbours": True}},
        {"respond": {"detector": "mean curvature"}},
        {"respond": {"detector": "Gaussian curvature"}},
        {"downsample": {"cell_mm": 2.5, "crop_mm": 90}},
    ],
    ids=str,
)
def test_every_variant_lands_on_the_face(run, truth, settings):
    assert mean_error(rerun(run, **settings).positions, truth) < (12 if settings else 6.5)


def test_pose_unit_and_winding_do_not_matter(samples, truth):
    scan, rotation = samples[0][0], turn(160, 70, 20)
    moved = Scan(scan.vertices @ rotation / 1000 + 3, scan.triangles[:, ::-1])
    detection = detect(moved, "clement")
    back = {name: 1000 * (at - 3) @ rotation.T for name, at in detection.positions.items()}
    assert mean_error(back, truth) < 6.5
    assert detection.unit.mm_per_unit == 1000


def test_layers_are_lazy_and_in_the_frame_of_the_scan(samples, truth):
    scan = samples[0][0]
    layers = {layer.name: layer for layer in detect(scan, "clement").layers}
    lazy = [each for each in layers.values() if isinstance(each, LazyLayer)]
    assert not any(each.is_computed for each in lazy)
    assert all(each.content is not None for each in lazy)
    assert {len(each.content) for each in lazy if isinstance(each, Heatmap)} == {len(scan.vertices)}
    at_tip = np.linalg.norm(scan.vertices - truth["prn"], axis=1).argmin()
    assert layers["Response: prn"].content[at_tip] > 0
    tips = layers["Candidates: prn"].content
    assert np.linalg.norm(tips.positions[tips.inliers] - truth["prn"], axis=1).min() < 7
    reading = layers["Spin image"].read(truth["prn"])
    assert max(reading.scores, key=reading.scores.get) == "prn"
    assert reading.descriptor.shape == reading.learned["prn"].shape == (9, 9)
    modes = layers["Shape model"]
    mean, other = (modes.shape(w * np.eye(modes.count)[0]).positions for w in (0, 3))
    assert mean_error(mean, truth) < 8 and mean_error(other, mean) > 2
    assert mean_error(layers["Hypotheses"].content[0].positions, truth) < 8


def test_no_face_and_no_consensus_say_why(run):
    sheet = Scan(*mesh_of(np.zeros((60, 60)), Grid(0, 0, 3, 60, 60), 1))
    assert detect(sheet, "clement").failure
    starved = rerun(run, candidates={"least_ratio": 1000})
    assert "0 candidates" in starved.failure and not starved.positions
    assert any(isinstance(layer, Candidates) for layer in starved.layers)


def test_three_points_of_a_person_stand_in_for_a_consensus(run, truth):
    held = {name: as_point(truth[name]) for name in ("ex_r", "ex_l", "pg")}
    positions = rerun(run, held, candidates={"least_ratio": 1000}).positions
    assert positions["pg"] == pytest.approx(truth["pg"])
    assert mean_error(positions, truth) < 8


def test_training_on_another_template_gives_a_model_that_can_be_saved(samples, truth, tmp_path):
    whole = load_model().template
    kept = tuple(each for each in whole.landmarks if each.name not in ("ls", "li"))
    template = replace(whole, name="twelve", landmarks=kept)
    examples = Examples([lambda pair=pair: pair for pair in samples], template, jobs=1)
    model, error = train(examples)
    model.save(tmp_path / "twelve.npz")
    positions = detect(samples[0][0], "clement", model=tmp_path / "twelve.npz").positions
    assert set(positions) == set(template.names) and len(model.strong) == 8 and error > 0
    assert mean_error(positions, {name: truth[name] for name in positions}) < 8
    with pytest.raises(FaceguiError, match="needs 3"):
        train(replace(examples, loaders=examples.loaders[:2]))
    with pytest.raises(FileError, match="not for clement"):
        load_model(resource("models", "auto.npz"))
