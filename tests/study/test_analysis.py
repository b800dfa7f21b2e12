import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from facegui.core.errors import FileError
from facegui.core.landmarks import How, Labels, Landmark, Proposal, Review, Status, as_point
from facegui.core.measurements import Measurement
from facegui.core.units import Unit
from facegui.formats.landmark_json import encode_labels, read_labels
from facegui.geometry.procrustes import turn
from facegui.methods.auto.model import load_model
from facegui.study.agreement import agreement, intraclass_correlation, write_consensus
from facegui.study.audit import audit
from facegui.study.measuring import MeasurementTable
from facegui.study.records import Records
from facegui.study.report import ReportOptions, write_report
from facegui.study.study import Study


@pytest.fixture
def study(tmp_path):
    (tmp_path / "Hansen clinic").mkdir()
    return Study.open(tmp_path / "Hansen clinic")


@pytest.fixture
def label(study, write_scan):
    """Writes a sheet in z = 0, and labels for it."""

    def write(specimen, landmarks, label_set="", mm=1.0, **parts):
        labels = Labels.blank(study.template(), write_scan(study.scans / specimen))
        labels = replace(labels.with_landmarks(landmarks), unit=Unit(mm, "user"), **parts)
        study.label_path(specimen, label_set).write_bytes(encode_labels(labels))

    return write


def placed(name, *at, **parts):
    return replace(Landmark(name, as_point(at), Status.PLACED, how=How.MANUAL), **parts)


def face(seed, spoil=lambda shape: shape):
    """The mean face, with a rater's scatter, in a pose and size of its own."""
    random, model = np.random.default_rng(seed), load_model()
    shape = spoil(model.mean * random.normal(1, 0.03, 3) + random.normal(0, 0.8, (14, 3)))
    shape = random.uniform(0.7, 1.1) * shape @ turn(*random.uniform(-180, 180, 3)) + seed
    return [placed(name, *at) for name, at in zip(model.template.names, shape, strict=True)]


def test_the_audit_ranks_slips_and_swaps_first_among_incomplete_faces(study, label):
    template = study.template()
    spoiled = {
        3: lambda shape: shape + np.outer(np.array(template.names) == "sn", [10, 0, 0]),
        7: lambda shape: shape[[0, 2, 1, *range(3, 14)]],
        9: lambda shape: shape[template.mirror_order],
    }
    for seed in range(30):
        label(f"{seed}.ply", face(seed, spoiled.get(seed, np.array))[: 14 - seed % 4 * (seed > 9)])
    label("lone.ply", face(0)[:2])
    top = audit(Records.of(study), "", open_scans=False).findings[:3]
    found = {each.specimen: (each.landmark, each.reason) for each in top}
    assert found["3.ply"][0] == "sn" and found["7.ply"] == ("en_r", "seems swapped with en_l")
    assert "throughout" in found["9.ply"][1]


@pytest.mark.parametrize("count", [0, 1, 9])
def test_a_study_of_few_or_identical_faces_has_no_outliers(study, label, count):
    for index in range(count):
        label(f"{index}.ply", face(0))
    assert audit(Records.of(study), "", open_scans=False).findings == []


def test_the_audit_checks_points_against_their_scans(study, label, write_scan):
    label("a.ply", [placed("n", 5, 5, 0), placed("sn", 9, 9, 3), placed("pg", 9, 9, 900)])
    for name in ("changed.ply", "broken.ply"):
        label(name, [placed("n", 5, 5, 0)])
    write_scan(study.scans / "changed.ply", "later")
    (study.scans / "broken.ply").write_text("")
    found = {(f.specimen, f.landmark): f.reason for f in audit(Records.of(study), "").findings}
    assert found.pop(("a.ply", "sn")) == "3.0 mm off the surface"
    assert set(found) == {("a.ply", "pg"), ("changed.ply", None), ("broken.ply", None)}


def test_only_independent_points_agree(study, label):
    hint = Proposal((5, 5, 0))
    for label_set, step in (("", 1), ("bo", -1)):
        points = [
            placed("n", 5 + step / 10, 5, 0),
            placed("prn", 5, 5, 0, status=Status.CONFIRMED, proposal=hint),
            placed("sn", 5 + step, 5, 0, how=How.CANDIDATE),
            placed("ls", 5, 5, 0),  # copied
            placed("li", 5 + step / 40, 5, 0, proposal=hint),  # nudged by a quarter of a mm
        ]
        label("a.ply", points, label_set, mm=10.0)
        label("unscaled.ply", points, label_set, mm=None)
    result = agreement(Records.of(study))
    assert [(each.name, each.mean_mm) for each in result.landmarks] == [("n", pytest.approx(2))]
    assert (result.counted, result.not_independent, result.without_unit) == (2, 7, 1)


def test_the_icc_of_shrout_and_fleiss():
    """Their table 2, for which they give an ICC(1,1) of 0.17."""
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    groups = [np.outer(row, [1, 0, 0]) for row in table]
    assert intraclass_correlation(groups) == pytest.approx(0.17, abs=0.005)


def test_a_consensus_keeps_a_persons_edit_and_passes_a_bad_scan(study, label):
    proposed, absent = (
        Landmark("ls").reset_to(Proposal((1, 1, 0))),
        Landmark("li", None, Status.ABSENT),
    )
    for label_set, x in (("", 4), ("bo", 5), ("cy", 20)):
        points = [placed("n", x, 5, 0), placed("sn", x, 9, 0), proposed, absent]
        label("a.ply", points, label_set, **({} if label_set else {"scan_sha256": ""}))
        label("0.ply", points, label_set)
    label("a.ply", [placed("sn", 1, 2, 0, how=None)], "consensus")
    (study.scans / "0.ply").write_text("")
    assert write_consensus(Records.of(study)) == 1
    labels = read_labels(study.label_path("a.ply", "consensus"))
    assert labels.held == {"n": (5, 5, 0), "sn": (1, 2, 0)}
    assert (labels["ls"].status, labels["li"].status) == (Status.UNPLACED, Status.ABSENT)


def test_only_checked_points_of_known_scale_are_measured(study, label):
    own = Measurement("Own", "distance", ("n", "pg"))
    study.settings = replace(study.settings, measurements=(own,))
    nasion, chin = placed("n", 0, 0, 0), placed("pg", 3, 4, 0)
    label("a.ply", [nasion, chin], mm=10.0)
    label("b.ply", [nasion, chin], mm=None)
    label("c.ply", [nasion, replace(chin, status=Status.PROPOSED)])
    table = MeasurementTable.of(Records.of(study), "")
    assert table.titles[-1] == "Own (mm)"
    assert [row[-1] for row in table.values.values()] == [50, None, None]


def test_a_report_stands_alone_and_keeps_users_text_as_text(study, label, tmp_path):
    own = Measurement("$\\odd{<b>$", "distance", ("n", "pg"))
    study.settings = replace(study.settings, measurements=(own,), scans={"=0.ply": {"@": "+1"}})
    for seed in range(8):
        label(f"={seed}.ply", face(seed)[4::9], review=Review(note="=<script>{{ 7*7 }}"))
    page, table = write_report(Records.of(study), tmp_path / "r.html", ReportOptions())
    text = page.read_text()
    assert "<script" not in text and "<b>" not in text and "&lt;script&gt;{{ 7*7 }}" in text
    assert set(re.findall(r'(?:src|href)="([^;"]*)', text)) == {"data:image/png"}
    cells = {c for row in csv.reader(table.read_text("utf-8-sig").splitlines()) for c in row}
    assert "'=0.ply" in cells and not any(cell.startswith(("=", "+", "@")) for cell in cells)


def test_codes_give_nobody_away_and_stay_the_same(study, label, tmp_path):
    study.settings = replace(study.settings, scans={"Hansen/0.ply": {"subject": "Hansen"}})
    for index in range(3):
        point = placed("n", 5, 5, 9, rater="Hansen")
        label(f"Hansen/{index}.ply", [point], review=Review(note="Hansen"))
    (study.scans / "Hansen/1.ply").write_text("ply\nformat Hansen 1.0\nend_header\n")
    study.label_path("Hansen/2.ply").write_text("Hansen")
    arguments = tmp_path / "r.html", ReportOptions(coded=True)
    *shared, key = write_report(Records.of(study), *arguments)
    for path in shared:
        text = path.read_text()
        assert "S0003" in text and "hansen" not in text.lower() and tmp_path.name not in text
    first = key.read_text()
    label("Aas.ply", [])
    write_report(Records.of(study), *arguments)
    assert key.read_text() == first + "S0004,Aas.ply\n"


def test_faces_are_shown_only_on_request(study, sample, tmp_path):
    (study.scans / "a.ply").write_bytes(sample[0].path.read_bytes())
    study.label_path("a.ply").write_bytes(encode_labels(sample[1]))
    for faces in (False, True):
        page = write_report(Records.of(study), tmp_path / "r.html", ReportOptions(faces=faces))[0]
        assert page.read_text().count("<img") == faces


@pytest.mark.parametrize("name", ["r.html", "r.csv", "r-private-key.csv"])
def test_a_report_replaces_no_other_file(study, label, tmp_path, name):
    label("a.ply", [])
    (tmp_path / name).write_text("mine")
    with pytest.raises(FileError, match="not an earlier report"):
        write_report(Records.of(study), tmp_path / "r.html", ReportOptions(coded=True))
    assert (tmp_path / name).read_text() == "mine"
