import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from facegui.core.errors import CancelledError, FileError
from facegui.core.landmarks import Landmark, Proposal, Status, as_point
from facegui.core.layers import Heatmap
from facegui.core.units import Unit
from facegui.evaluation import plots, summaries
from facegui.evaluation.report import write_report
from facegui.evaluation.running import evaluate_method, evaluate_results
from facegui.formats.landmark_json import encode_labels, read_labels
from facegui.methods.pipeline import Answer, Method, NoFaceError


@pytest.fixture
def method(truth):
    """3 mm off on s0 and s1, and 40 mm off on s2. It finds no face in s3."""

    def propose(job):
        assert not job.held
        if job.scan.path.stem == "s3":
            raise NoFaceError("nothing here")
        nearness = -np.linalg.norm(job.scan.vertices - truth["prn"], axis=1)
        job.show(Heatmap("Nose", lambda: nearness, landmark="prn"))
        shift = [0, 0, 4.0 if job.scan.path.stem == "s2" else 0.3]
        return Answer({name: Proposal(as_point(at + shift)) for name, at in truth.items()})

    return Method("fake", [propose])


def relabel(study, specimen, change):
    path = study.label_path(specimen)
    path.write_bytes(encode_labels(change(read_labels(path))))


def test_errors_are_in_mm_and_a_scan_without_a_result_is_a_failure(study, method):
    before = {path: path.read_bytes() for path in study.scans.iterdir()}
    evaluation = evaluate_method(study, method)
    assert [scan.is_hard_failure for scan in evaluation.scans] == [False, False, True, True]
    assert evaluation.scans[3].failure == "nothing here"
    tables = summaries.tables(evaluation, "expression")
    assert tables["landmarks"].rows[-1][1:] == pytest.approx((56, 14, 46 / 3, 3, 0, 50, 50, 50))
    assert [row[:3] for row in tables["groups"].rows] == [("=smile", 3, 2), ("neutral", 1, 0)]
    assert tables["roc"].rows[0] == ("prn", 0, 0, 0)
    assert summaries.scan_table(evaluation).rows[0][0] == "s2.ply"
    assert {path: path.read_bytes() for path in study.scans.iterdir()} == before


def test_only_checked_points_count_and_own_confirmed_ones_stand_apart(study, method, truth):
    def mark(name, status, model):
        at = as_point(truth[name])
        return Landmark(name, at, status, Proposal(at, model=model))

    marks = [
        mark("n", Status.PROPOSED, "fake:1"),
        mark("sn", Status.OCCLUDED, ""),
        mark("prn", Status.CONFIRMED, "fake:1"),
        mark("pg", Status.CONFIRMED, "other:1"),
    ]
    relabel(study, "s0.ply", lambda labels: labels.with_landmarks(marks))
    evaluation = evaluate_method(study, method)
    counted = {each.landmark for each in evaluation.records if each.specimen == "s0.ply"}
    assert set(truth) - counted == {"n", "sn", "prn"}
    assert [each.landmark for each in evaluation.confirmed_records] == ["prn"]


def test_unusable_scans_are_named_and_stop_nothing(study, method):
    (study.scans / "s0.ply").write_bytes((study.scans / "s1.ply").read_bytes())
    relabel(study, "s1.ply", lambda labels: replace(labels, unit=Unit()))
    study.label_path("s2.ply").write_text("{")
    evaluation = evaluate_method(study, method)
    assert [scan.specimen for scan in evaluation.scans] == ["s3.ply"]
    for words in ("s2.ply.landmarks.json", "has changed", "scale is unknown"):
        assert any(words in problem for problem in evaluation.problems)


def test_a_crash_is_a_failure_and_cancelling_is_not(study, method):
    def cancel(activity, fraction):
        raise CancelledError

    crashed = evaluate_method(study, Method("bad", [lambda job: 1 / 0]))
    assert all("ZeroDivisionError" in scan.failure for scan in crashed.scans)
    with pytest.raises(CancelledError):
        evaluate_method(study, method, progress=cancel)


def test_hold_out_never_trains_on_the_subject_under_test(study, truth, monkeypatch):
    study.settings = replace(
        study.settings, scans={f"s{i}.ply": {"subject": "ab"[i % 2]} for i in range(4)}
    )
    seen = {}

    def train(examples, progress):
        return {load()[0].path.stem for load in examples.loaders}, 0.0

    def propose(job):
        seen[job.scan.path.stem] = job.model
        return Answer({name: Proposal(as_point(at)) for name, at in truth.items()})

    monkeypatch.setitem(sys.modules, "fake_trainer", SimpleNamespace(train=train))
    evaluation = evaluate_method(
        study, Method("m", [propose], trainer="fake_trainer:train"), hold_out=2
    )
    odd, even = {"s1", "s3"}, {"s0", "s2"}
    assert seen == {"s0": odd, "s1": even, "s2": odd, "s3": even}
    assert [scan.specimen for scan in evaluation.scans] == [f"s{i}.ply" for i in range(4)]


def test_results_are_matched_by_name_and_never_by_nearness_to_the_truth(study, truth, tmp_path):
    def write(name, points):
        rows = [f"{key},{x},{y},{z}" for key, (x, y, z) in points.items()]
        (tmp_path / "theirs" / name).write_text("\n".join(["name,x,y,z", *rows]))

    (tmp_path / "theirs").mkdir()
    write("s0.csv", {name: 10 * at + [1, 0, 0] for name, at in truth.items()})  # in mm
    write("s1.csv", truth | {"ex_r": truth["ex_l"], "ex_l": truth["ex_r"]})
    write("s2.csv", {name: at + np.array([0, 0, 500]) for name, at in truth.items()})
    scans = evaluate_results(study, tmp_path / "theirs").scans
    assert [each.error_mm for each in scans[0].records] == pytest.approx([1] * 14)
    assert scans[1].records[0].error_mm == pytest.approx(80)
    assert scans[2].is_hard_failure and not scans[2].failure
    assert scans[3].is_hard_failure and scans[3].failure == "it has no result"
    with pytest.raises(FileError, match="the labels themselves"):
        evaluate_results(study, study.scans)


@pytest.mark.parametrize("name", plots.PLOTS)
def test_a_click_on_a_plot_names_a_scan_and_a_landmark(study, method, name):
    canvas, picked = FigureCanvasAgg(Figure()), []
    plots.PLOTS[name](canvas.figure, evaluate_method(study, method), None)
    canvas.draw()
    canvas.mpl_connect("pick_event", lambda event: picked.append(plots.picked_record(event)))
    line = next(each for each in canvas.figure.axes[0].lines if isinstance(each, plots.RecordLine))
    x, y = line.get_transform().transform(line.get_xydata()[1])
    canvas.figure.pick(MouseEvent("button_press_event", canvas, x + 1, y, 1))
    assert line.records[1] in picked


def test_the_report_keeps_text_from_running_in_a_spreadsheet(study, method, tmp_path):
    paths = write_report(tmp_path / "out", evaluate_method(study, method), "expression")
    assert "'=smile" in (tmp_path / "out" / "evaluation-groups.csv").read_text()
    assert sum(path.read_bytes().startswith(b"\x89PNG") for path in paths) == 6
