from dataclasses import replace

import numpy as np
import pytest

import facegui
from facegui.core.errors import FaceguiError
from facegui.formats.templates import load_template
from facegui.geometry.proximity import closest_points
from facegui.geometry.surface import Surface
from facegui.simulation.conditions import KINDS, PLAIN
from facegui.simulation.studies import Simulator

QUICK = replace(PLAIN, scanner="single", colour=False)


@pytest.fixture
def simulator(shared_data):
    return Simulator(shared_data / "head-models", 5, conditions=QUICK)


def test_a_scan_depends_on_its_seed_and_number_alone(simulator):
    (first, labels), (other, _), (again, same) = map(simulator.scan, (3, 0, 3))
    assert np.array_equal(first.vertices, again.vertices) and labels == same
    reseeded = replace(simulator, seed=6).scan(3)[0]
    assert not any(np.array_equal(first.vertices, each.vertices) for each in (other, reseeded))


def test_scans_of_one_person_share_a_subject(simulator):
    twice = replace(simulator, scans_per_person=2)
    subjects = [twice.scan(index)[1].extras["simulated"]["subject"] for index in range(3)]
    assert subjects[0] == subjects[1] != subjects[2]


@pytest.mark.parametrize("kind", KINDS)
def test_true_landmarks_lie_on_every_kind_of_scan(simulator, kind):
    scan, labels = replace(simulator, conditions=replace(KINDS[kind], colour=False)).scan(0)
    assert np.isfinite(scan.vertices).all() and scan.is_cloud == (kind == "cloud")
    surface = Surface.of(scan)
    truth = np.array(list(labels.ground_truth().values())) - surface.origin
    closest = closest_points(surface.points, surface.triangles, truth, 5.0)[0]
    assert len(truth) >= 4
    assert np.linalg.norm(closest - truth, axis=1).max() < (1.5 if scan.is_cloud else 0.5)


@pytest.mark.parametrize(("template", "most_mm"), [("clinical32", 2.0), ("ibug68", 2.2)])
def test_the_larger_templates_are_found_near_their_true_places(simulator, template, most_mm):
    errors = []
    for index in range(3):
        scan, labels = replace(simulator, seed=1000, template=load_template(template)).scan(index)
        found = facegui.detect(scan, template=template).positions
        errors += [np.linalg.norm(found[n] - at) for n, at in labels.ground_truth().items()]
    assert np.mean(errors) < most_mm


def test_missing_head_models_are_reported(tmp_path):
    with pytest.raises(FaceguiError, match=tmp_path.name):
        Simulator(tmp_path).scan(0)


@pytest.mark.parametrize("index", [1, 4, 16])  # the first try takes these mouths for closed
def test_a_dropped_jaw_is_found(simulator, index):
    gaping = replace(simulator, seed=1007, conditions=replace(KINDS["open-mouth"], colour=False))
    scan, labels = gaping.scan(index)
    assert np.linalg.norm(facegui.detect(scan).positions["li"] - labels["li"].position) < 8
