from dataclasses import replace

import pytest

from facegui.core.errors import FileError
from facegui.core.landmarks import Labels, Landmark, Proposal, Status
from facegui.core.template import Definition, Template
from facegui.core.units import Unit
from facegui.formats.atomic import write_atomically
from facegui.formats.exchange.files import FORMATS, read_specimens
from facegui.formats.landmark_json import encode_labels, read_labels
from facegui.study.exporting import Include, convert, export_labels, export_study

POINTS = (
    Landmark("n", (1, 2, 3), Status.PLACED, rater="ann"),
    Landmark("prn").reset_to(Proposal((4, 5, 6))),
    Landmark("sn", (7, 8, 9), Status.CONFIRMED),
    Landmark("pg", (1, 1, 1), Status.OCCLUDED),
    Landmark("ls", None, Status.ABSENT),
)
TEMPLATE = Template("five", tuple(Definition(each.name) for each in POINTS))
LABELS = Labels(TEMPLATE, POINTS, "a.obj", unit=Unit(1.0, "inferred"))
TRUTH = [(1, 2, 3), None, (7, 8, 9), None, None]


def save(path, **changes):
    write_atomically(path, encode_labels(replace(LABELS, **changes)))
    return path


def positions(specimen):
    return [slot.position for slot in specimen.slots]


@pytest.fixture
def study(tmp_path):
    save(tmp_path / "study" / "a.obj.landmarks.json")
    save(tmp_path / "study" / "a.obj.bob.landmarks.json", unit=Unit(10.0, "user"))
    save(tmp_path / "study" / "v2" / "a.obj.landmarks.json", unit=Unit(1000.0, "inferred"))
    return tmp_path / "study"


@pytest.mark.parametrize("format", FORMATS, ids=lambda each: each.name)
def test_ground_truth_holds_checked_points_in_their_slots(format, tmp_path):
    report = export_labels(LABELS, tmp_path / "out", format.name)
    assert positions(read_specimens(tmp_path / "out")[0]) == TRUTH
    assert report.summary.endswith("Left out 1 unchecked proposal and 1 occluded estimate.")


@pytest.mark.parametrize(
    ("include", "slot"), [(Include(proposals=True), 1), (Include(occluded=True), 3)]
)
def test_proposals_and_estimates_are_separate_choices(include, slot, tmp_path):
    report = export_labels(LABELS, tmp_path / "out.pts", include=include)
    assert positions(read_specimens(tmp_path / "out.pts")[0])[slot] == POINTS[slot].position
    assert report.points == 3
    assert "cannot mark" in report.notes[0]


@pytest.mark.parametrize("name", ["all.csv", "all.tps", "all.nts"])
def test_a_table_of_the_main_set_is_in_one_unit(study, name):
    export_study(study, study / name)
    first, second = read_specimens(study / name)
    assert (first.name, second.name) == ("a.obj", "v2/a.obj")
    assert (first.mm_per_unit, second.mm_per_unit) == (1, 1)
    assert (positions(first), positions(second)[0]) == (TRUTH, (1000, 2000, 3000))


def test_another_set_keeps_the_unit_that_its_scans_share(study):
    export_study(study, study / "bob.csv", label_set="bob")
    (specimen,) = read_specimens(study / "bob.csv")
    assert (positions(specimen), specimen.mm_per_unit) == (TRUTH, 10)
    with pytest.raises(FileError, match=r"its sets are \(main\), bob"):
        export_study(study, study / "eve.csv", label_set="eve")


def test_damaged_files_and_unknown_scales_fail_alone(study):
    save(study / "statue.obj.landmarks.json", unit=Unit())
    (study / "b.obj.landmarks.json").write_text("{")
    report = export_study(study, study / "all.csv")
    assert [each.path.name[:6] for each in report.failures] == ["b.obj.", "statue"]
    assert len(read_specimens(study / "all.csv")) == report.specimens == 2


def test_files_per_scan_mirror_the_study_in_each_scans_own_frame(study, tmp_path):
    (study / "v2" / "a.obj").write_text("# 3D Slicer output. SPACE=RAS\n")
    report = export_study(study, tmp_path / "out", "slicer", per_scan=True)
    assert report.files == [tmp_path / "out/a.obj.mrk.json", tmp_path / "out/v2/a.obj.mrk.json"]
    back = [read_specimens(path)[0] for path in report.files]
    assert [(positions(each), each.space) for each in back] == [(TRUTH, "LPS"), (TRUTH, "RAS")]


@pytest.mark.parametrize(
    ("target", "to", "cause"),
    [
        ("a.obj", "csv", "scan"),
        ("a.jpg", "csv", "texture"),
        ("in.csv", "csv", "source"),
        ("a.obj.landmarks.json", "facegui", "a person checked"),
        ("renamed.json", "csv", "a person checked"),
        ("damaged.landmarks.json", "facegui", "may hold a person's points"),
        ("new.landmarks.json", "csv", "own files"),
    ],
)
def test_what_is_never_overwritten(study, target, to, cause):
    for name in ("a.obj", "a.jpg", "in.csv", "damaged.landmarks.json"):
        (study / name).write_text("1,2,3\n")
    save(study / "renamed.json")
    before = {path: path.read_bytes() for path in study.glob("*.*")}
    with pytest.raises(FileError, match=cause):
        convert(study / "in.csv", study / "v2" / ".." / target, to)
    assert {path: path.read_bytes() for path in study.glob("*.*")} == before


def test_a_refusal_comes_before_any_file_is_written(study, tmp_path):
    save(tmp_path / "out" / "v2" / "a.obj.landmarks.json")
    with pytest.raises(FileError, match="a person checked"):
        convert(study, tmp_path / "out", "facegui")
    assert not (tmp_path / "out" / "a.obj.landmarks.json").exists()


def test_names_from_a_file_stay_within_the_folder(tmp_path):
    (tmp_path / "in.csv").write_text("scan,x,y,z\n../up,1,2,3\n/top,1,2,3\n")
    report = convert(tmp_path / "in.csv", tmp_path / "out", "pp")
    assert report.files == [tmp_path / "out" / "up.pp", tmp_path / "out" / "top.pp"]
    (tmp_path / "in.csv").write_text("scan,x,y,z\na,1,2,3\nA,1,2,3\n")
    with pytest.raises(FileError, match="both a and A"):
        convert(tmp_path / "in.csv", tmp_path / "out", "pp")


def test_own_files_copy_whole_and_other_tools_points_become_proposals(study, tmp_path):
    copy = tmp_path / "copy.landmarks.json"
    convert(study / "a.obj.landmarks.json", copy)
    assert read_labels(copy) == LABELS
    (tmp_path / "in.csv").write_text("n,1,2,3\n")
    convert(tmp_path / "in.csv", tmp_path / "new.landmarks.json")
    assert read_labels(tmp_path / "new.landmarks.json")["n"].status is Status.PROPOSED


def test_converting_keeps_ras_numbers_and_says_so(tmp_path):
    (tmp_path / "in.csv").write_text("label,r,a,s\nn,1,2,3\n")
    assert convert(tmp_path / "in.csv", tmp_path / "out.fcsv").notes == []
    assert read_specimens(tmp_path / "out.fcsv")[0].space == "RAS"
    assert "RAS" in convert(tmp_path / "in.csv", tmp_path / "out.tps").notes[0]
    assert positions(read_specimens(tmp_path / "out.tps")[0]) == [(1, 2, 3)]
