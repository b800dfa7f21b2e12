"""The parts of a study that need the detector."""

from dataclasses import replace

import numpy as np
import pytest

import facegui
from facegui.core.errors import FileError
from facegui.core.landmarks import Landmark, Proposal, Status
from facegui.core.template import Definition
from facegui.formats.landmark_json import encode_labels, read_labels
from facegui.geometry.surface import Surface
from facegui.study.apprentice import Apprentice
from facegui.study.foreign_layers import as_layers, read_layers
from facegui.study.importing import Origin
from facegui.study.label_sets import start_set
from facegui.study.specimen_matching import find_study_points
from facegui.study.study import Study
from facegui.study.study_import import import_study, plan_for


@pytest.fixture
def study(tmp_path, sample):
    (tmp_path / "study").mkdir()
    for name in ("a.ply", "b.ply", "c.ply"):
        (tmp_path / "study" / name).write_bytes(sample[0].path.read_bytes())
    return Study.open(tmp_path / "study")


@pytest.fixture
def bring_in(study, sample, tmp_path):
    """Imports a table of the true points, without statuses, for each scan and for one more."""
    truth = sample[1].ground_truth().items()
    rows = [f"{s},{name},{x},{y},{z}" for s in "abcd" for name, (x, y, z) in truth]
    (table := tmp_path / "points.csv").write_text("\n".join(["scan,name,x,y,z", *rows]))
    points = find_study_points(table, ["a.ply", "b.ply", "c.ply"])

    def run(origin, label_set=""):
        plan = plan_for(study, label_set, table, points)
        return import_study(study, label_set, points, plan, origin)

    return run


@pytest.mark.parametrize("status", [Status.PLACED, Status.PROPOSED, Status.OCCLUDED])
def test_an_own_point_is_proposed_after_one_scan_if_it_was_checked(study, sample, samples, status):
    template = replace(sample[1].template, landmarks=(Definition("own"),), pairs=(), starters=())
    at = sample[1]["sn"].position
    point = Landmark("own", at, status, Proposal(at))
    labels = replace(sample[1], template=template, landmarks=(point,))
    study.label_path("a.ply").write_bytes(encode_labels(labels))
    apprentice = Apprentice(study, "")
    apprentice.watch(apprentice.latest(["b.ply", "a.ply"], 1))
    assert apprentice.learn_new_points() == (status is Status.PLACED)
    if status is Status.PLACED:
        scan, truth = next(each for each in samples if each is not sample)
        found = facegui.detect(scan, model=Study.open(study.scans).model_path, template=template)
        assert np.linalg.norm(found.positions["own"] - truth["sn"].position) < 3.5


def test_a_habit_changes_the_model_only_when_it_is_accepted(study, sample):
    scan, labels = sample
    before = facegui.detect(scan)
    at = before.positions["n"] + 4 * before.frame.rotation[1]
    labels = replace(labels, landmarks=(replace(labels["n"], position=tuple(at)),))
    for name in "abc":
        study.label_path(f"{name}.ply").write_bytes(encode_labels(labels))
    apprentice = Apprentice(study, "")
    apprentice.watch(["a.ply", "b.ply", "c.ply"])
    offer = apprentice.offer()
    assert offer.landmarks == ("n",) and not apprentice.learn_new_points()
    assert Study.open(study.scans).model_path is None
    apprentice.adopt(offer.model)
    after = facegui.detect(scan, model=Study.open(study.scans).model_path).positions["n"]
    assert (after - before.positions["n"]) @ before.frame.rotation[1] == pytest.approx(4, abs=1)
    assert apprentice.offer() is None


@pytest.mark.parametrize("origin", Origin)
def test_a_study_imports_around_its_bad_files(study, sample, bring_in, origin):
    study.label_path("a.ply").write_text("{")
    outdated = encode_labels(replace(sample[1], scan_sha256="0" * 64))
    study.label_path("b.ply").write_bytes(outdated)
    outcome = bring_in(origin)
    assert (outcome.scans, len(outcome.problems)) == (1, 3)
    assert study.label_path("b.ply").read_bytes() == outdated
    assert bool(read_labels(study.label_path("c.ply")).ground_truth()) == (origin is Origin.PERSON)


def test_a_programs_points_do_not_enter_a_blind_set(study, bring_in):
    assert bring_in(Origin.PROGRAM, start_set(study, [], "bo", blind=True)).points == 0


def test_other_programs_results_become_layers(tmp_path, sample):
    scan, labels = sample
    surface, count = Surface.of(scan), len(scan.vertices)
    np.save(tmp_path / "heat.npy", np.ones((count, 2)) * [1, 2])
    layers = read_layers(tmp_path / "heat.npy", scan, surface, labels)
    assert [(each.name, each.content.mean()) for each in layers] == [("heat 0", 1), ("heat 1", 2)]
    assert as_layers("same", layers[0], scan) == layers[:1]
    (tmp_path / "p.landmarks.json").write_bytes(encode_labels(labels))
    (points,) = read_layers(tmp_path / "p.landmarks.json", scan, surface, labels)
    assert tuple(points.positions["n"]) == labels["n"].position
    for bad in (np.ones(count - 1), np.array([{}] * 3), np.array(["a"])):
        np.save(tmp_path / "bad.npy", bad)
        with pytest.raises(FileError, match=r"bad\.npy"):
            read_layers(tmp_path / "bad.npy", scan, surface, labels)
