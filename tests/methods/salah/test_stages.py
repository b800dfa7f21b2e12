from dataclasses import replace
from functools import partial
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest

from facegui.core.errors import FaceguiError
from facegui.core.layers import Heatmap, LandmarkSet, LazyLayer, Picture, Probe
from facegui.core.locations import resource
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.formats.landmark_json import labels_path, read_labels
from facegui.formats.scans import read_scan
from facegui.geometry.procrustes import turn
from facegui.methods.examples import Examples
from facegui.methods.pipeline import Request, Run, parameters_of
from facegui.methods.registry import detect
from facegui.methods.salah.model import load_model
from facegui.methods.salah.stages import SALAH, range_image
from facegui.methods.salah.training import train
from facegui.simulation.conditions import PLAIN
from facegui.simulation.shapes import ellipsoid
from facegui.simulation.studies import Simulator

COLOUR = {"saliency": {"feature": "gabor"}, "localise": {"fine": "gabor"}}


@pytest.fixture(scope="module")
def sample():
    path = min(resource("samples").glob("*.ply"))
    return read_scan(path), read_labels(labels_path(path))


@pytest.fixture(scope="module")
def coloured(shared_data):
    conditions = replace(PLAIN, model="ict", scanner="fused", expression="neutral", triangle_mm=0)
    return Simulator(shared_data / "head-models", 1000, conditions=conditions).scan(0)


def mean_error(positions, labels):
    truth = labels.ground_truth(include_occluded=True)
    assert len(positions) == 7
    return np.mean([np.linalg.norm(at - truth[name]) for name, at in positions.items()])


def test_it_finds_seven_landmarks_in_any_pose_unit_and_winding(sample):
    scan, labels = sample
    rotation = turn(130, 40, 200)
    found = detect(Scan(scan.vertices @ rotation.T / 1000, scan.triangles[:, ::-1]), "salah")
    assert mean_error({n: 1000 * at @ rotation for n, at in found.positions.items()}, labels) < 4
    assert found.unit.mm_per_unit == 1000


def test_every_choice_finds_the_face(coloured):
    scan, labels = coloured
    run = Run(SALAH, load_model(), scan)
    for stage in SALAH.stages[2:]:
        for name, default in parameters_of(stage).items():
            assert f"{name}: " in stage.__doc__
            kind = get_type_hints(stage)[name]
            choices = (
                get_args(kind) if get_origin(kind) is Literal else [not default] * (kind is bool)
            )
            for choice in set(choices) - {"jets"}:  # magnitudes alone seldom find a face
                request = Request(labels.template, settings={stage.__name__: {name: choice}})
                found = run.detect(request).positions
                assert len(found) == 7, (name, choice)
                assert np.linalg.norm(found["prn"] - labels.ground_truth()["prn"]) < 8


def test_every_layer_can_be_drawn_and_every_map_shows_both_ways(coloured):
    scan, labels = coloured
    detection = detect(scan, "salah", settings=COLOUR | {"structure": {"support": "3 in 2D"}})
    layers = {layer.name: layer for layer in detection.layers}
    assert mean_error(detection.positions, labels) < 4
    assert {"Albedo", "Conspicuity 45°: prn", "Fine: ch_l"} <= layers.keys()
    for name, layer in layers.items():
        if isinstance(layer, LazyLayer):
            assert not layer.is_computed
            assert layer.content is not None
        if isinstance(layer, Heatmap):
            assert layer.content.shape == (len(scan.vertices),)
            assert np.isfinite(layer.content).any()
            assert isinstance(layers[f"{name} (image)"], Picture)
        if isinstance(layer, Probe):
            scores = layer.read(detection.positions["prn"]).scores
            assert max(scores, key=scores.get) == "prn"


def test_gollum_shows_its_support_and_accepts_what_is_in_its_ellipsoids(sample):
    layers = detect(sample[0], "salah", settings={"structure": {"margin": 2.0}}).layers
    shown = next(each for each in layers if isinstance(each, LandmarkSet) and each.name == "GOLLUM")
    assert len(shown.stressed) == 3
    for name, (centre, axes) in shown.ellipsoids.items():
        found = shown.moved_from.get(name, shown.positions[name])
        is_outside = np.linalg.norm((found - centre) @ np.linalg.inv(axes)) > 1
        assert is_outside == (name in shown.moved_from)


def test_without_colour_it_says_so_and_uses_depth(sample):
    bare = Scan(sample[0].vertices, sample[0].triangles)
    detection = detect(bare, "salah", settings=COLOUR)
    assert "The scan has no colour, so depth is used" in [each.name for each in detection.layers]
    assert mean_error(detection.positions, sample[1]) < 4


def test_a_persons_points_stay_and_are_the_support(sample):
    scan, labels = sample
    held = {name: labels.ground_truth()[name] for name in ("ex_r", "en_l", "ch_l")}
    detection = detect(scan, "salah", held=held)
    assert next(each for each in detection.layers if each.name == "GOLLUM").stressed == set(held)
    assert detection.positions["ch_l"] == pytest.approx(held["ch_l"], abs=0.6)


def test_an_frgc_file_is_used_as_it_lies(sample, tmp_path):
    scan, labels = sample
    run = Run(SALAH, load_model(), scan)
    run.detect(Request(labels.template))
    view = run.output_of(range_image)
    points = view.grid.points(view.depth)[::-1] - [0, 0, 1500]
    planes = [np.isfinite(points[..., 2]), *np.nan_to_num(points, nan=-999999).transpose(2, 0, 1)]
    header = f"{len(points)} rows\n{points.shape[1]} columns\npixels (flag X Y Z):"
    np.savetxt(tmp_path / "a.abs", np.reshape(planes, (4, -1)), "%g", header=header, comments="")
    run = Run(SALAH, load_model(), read_scan(tmp_path / "a.abs"))
    found = run.detect(Request(labels.template)).positions
    assert (run.output_of(range_image).frame.rotation == np.eye(3)).all()
    back = view.frame.inverse()
    positions = {n: back(np.add(at, [0, 0, 1500])) + view.surface.origin for n, at in found.items()}
    assert mean_error(positions, labels) < 4


@pytest.mark.parametrize("turning", ["always", "never"])
def test_an_egg_has_no_face(turning):
    egg = Scan(*ellipsoid(np.array([70, 100, 80]), 40))
    detection = detect(egg, "salah", settings={"range_image": {"turn": turning}})
    assert detection.failure
    assert not detection.positions


def test_a_model_of_other_landmarks_is_trained_saved_and_used(sample, tmp_path):
    scan, labels = sample
    bare, face14 = Scan(scan.vertices, scan.triangles), labels.template
    names = ("en_r", "en_l", "al_r", "al_l", "prn")
    template = Template("nose", tuple(face14[name] for name in names), (names[:2], names[2:4]))
    examples = Examples([partial(tuple, (bare, labels))] * 5, template, jobs=1)
    model, error = train(examples)
    model.save(tmp_path / "nose.npz")
    detection = detect(scan, "salah", model=tmp_path / "nose.npz", settings=COLOUR)
    assert error < 3
    assert any("trained without colour" in each.name for each in detection.layers)
    offsets = [detection.positions[name] - labels.ground_truth()[name] for name in names]
    assert np.linalg.norm(offsets, axis=1).mean() < 3
    with pytest.raises(FaceguiError, match="needs 5"):
        train(replace(examples, loaders=examples.loaders[:2]))
