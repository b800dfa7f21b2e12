import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from facegui.cli.app import COMMANDS, main
from facegui.core.landmarks import Status
from facegui.core.units import Unit
from facegui.formats.landmark_json import encode_labels, read_labels
from facegui.formats.templates import load_template
from facegui.methods.auto.model import load_model
from facegui.study.edits import Rater
from facegui.study.study import Study

LABELS = Path("in/a.ply.landmarks.json")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, sample):
    """In a folder that holds the face `in/a.ply`. Returns what was printed."""
    monkeypatch.chdir(tmp_path)
    Path("in/v").mkdir(parents=True)
    shutil.copy(sample[0].path, "in/a.ply")

    def invoke(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        printed = "".join(capsys.readouterr())
        assert ended.value.code == status, printed
        return printed

    return invoke


def written(folder):
    return sorted(path.as_posix() for path in Path(folder).rglob("*.json"))


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_command_has_help(run, command):
    assert "Usage" in run(f"{command} --help")


@pytest.mark.parametrize(
    "line",
    [
        "detect",
        "detect in --method best",
        "detect in --template face15",
        "detect in --jobs 0",
        "simulate out --kind odd",
        "simulate out --template face15",
        "train in --method best",
        "train in --out in/a.ply --force",
        "report",
        "convert in out.odd",
    ],
)
def test_wrong_usage_is_status_2_and_writes_nothing(run, line):
    run(line, 2)
    assert sorted(map(str, Path().rglob("*"))) == ["in", "in/a.ply", "in/v"]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("detect gone.ply", "gone.ply: no such file"),
        ("detect in/v", "holds no scans"),
        ("detect in --model in/a.ply", "not a facegui model"),
        ("simulate out --head-models in", "in"),
        ("train in", "no scan in it has checked landmarks"),
        ("report gone", "no such folder"),
        ("report in --set bo", "no label set"),
        ("convert gone.csv out.tps", "gone.csv"),
    ],
)
def test_a_bad_input_is_status_1_with_its_cause(run, line, told):
    assert told in run(line, 1)


def test_out_mirrors_the_tree_and_bad_inputs_do_not_stop_the_rest(run, write_scan):
    shutil.copy("in/a.ply", "in/v/a.ply")
    Path("in/0.ply").write_bytes(Path("in/a.ply").read_bytes()[:5000])
    write_scan(Path("in/flat.ply"))
    Path("empty").mkdir()
    printed = run("detect empty in --out out --jobs 2", 1)
    assert "0.ply" in printed and "flat.ply: no face" in printed and "empty: it holds" in printed
    assert written(".") == ["out/a.ply.landmarks.json", "out/v/a.ply.landmarks.json"]
    labels = read_labels("out/v/a.ply.landmarks.json")
    assert {each.status for each in labels.landmarks} == {Status.PROPOSED}


def test_two_scans_never_share_an_output(run):
    shutil.copy("in/a.ply", "in/v/a.ply")
    assert "both" in run("detect in/a.ply in/v/a.ply --out out", 2)
    assert written(".") == []


def test_a_scan_given_twice_is_done_once(run):
    assert run("detect in/a.ply in ./in/v/../a.ply").count("proposed") == 1


def test_a_persons_points_never_change(run):
    run("detect in")
    labels, ann = read_labels(LABELS), Rater("ann")
    moved = ann.place(labels["n"], np.add(labels["n"].position, 2))
    work = [moved, ann.confirm(labels["prn"]), ann.toggle_absent(labels["pg"])]
    LABELS.write_bytes(encode_labels(labels.with_landmarks(work)))
    assert "3 checked points kept" in run("detect in --template ibug68 --unit cm")
    after = read_labels(LABELS)
    assert [after[each.name] for each in work] == work and after.unit == labels.unit


@pytest.mark.parametrize("change", [{"version": 2}, {"landmarks": 5}, {"scan": {"sha256": "0"}}])
def test_a_newer_damaged_or_outdated_file_is_left_as_it_is(run, sample, change):
    LABELS.write_text(text := json.dumps(json.loads(encode_labels(sample[1])) | change))
    assert str(LABELS) in run("detect in", 1)
    assert LABELS.read_text() == text


def test_a_wrong_unit_can_be_given_again(run):
    run("detect in --unit m")
    run("detect in --unit mm")
    assert read_labels(LABELS).unit == Unit(1.0, "user")


def test_a_study_file_gives_the_template_model_unit_and_folder(run):
    study = Study.open(Path("in")).with_labels_in(Path("labels"))
    replace(load_model(), atlas=None).save(Path("own.npz"))
    pins = {"template": load_template("clinical32"), "model": study.keep_model(Path("own.npz"))}
    study.change(lambda old: replace(old, **pins, mm_per_unit=1.1))
    for given in ("in", "in/a.ply", "labels"):
        assert "14 landmarks proposed" in run(f"detect {given}")
    labels = read_labels("labels/a.ply.landmarks.json")
    assert (labels.template.name, labels.unit.mm_per_unit) == ("clinical32", 1.1)
    assert labels["n"].proposal.model == load_model(Path("own.npz")).identity
    assert written("in") == []


def test_a_read_only_folder_is_reported_and_out_goes_beside_it(run, refuse_writes):
    folder = Path("in").absolute()
    refuse_writes(folder)
    assert "read-only" in run(f"detect {folder}", 1)
    run(f"detect {folder} --out out")
    assert written(".") == ["out/a.ply.landmarks.json"]


def test_no_command_passes_a_proposal_as_ground_truth(run):
    run("detect in")
    assert "proposals do not count" in run("train in", 1)
    run("convert in truth.csv")
    assert ",proposed," not in Path("truth.csv").read_text("utf-8-sig")
    run("convert in all.tps --proposals")
    run("convert all.tps back.landmarks.json")
    assert read_labels("back.landmarks.json").ground_truth() == {}
    run("report in")
    assert Path("in/report.csv").read_text("utf-8-sig").splitlines()[1].rstrip(",") == "a.ply,new,0"


def test_a_report_with_a_damaged_file_is_written_and_fails(run):
    LABELS.write_text("{")
    assert "damaged" in run("report in --out out", 1)
    assert "could not be read" in Path("out/report.html").read_text()


def test_simulate_then_train_then_detect(run, shared_data, sample, monkeypatch):
    monkeypatch.setenv("FACEGUI_HEAD_MODELS", str(shared_data / "head-models"))
    simulate = "simulate sim --count 8 --kind plain --scanner single --heads ict --jobs 1"
    run(simulate)
    assert "exists already" in run(simulate, 1)
    Path("sim/sim0-0007.ply").write_text("spoiled")
    assert "from 7 scans" in run("train sim --out own.npz --jobs 1", 1)
    run("detect in --model own.npz")
    found, truth = read_labels(LABELS), sample[1].ground_truth()
    assert np.mean([np.linalg.norm(found[n].position - at) for n, at in truth.items()]) < 5
