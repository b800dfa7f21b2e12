import os
from dataclasses import replace

import pytest

from facegui.core.errors import FileError
from facegui.core.landmarks import Review
from facegui.core.units import Unit
from facegui.formats.templates import load_template
from facegui.study.discovery import find_label_files, find_scans
from facegui.study.edits import Rater
from facegui.study.label_sets import set_template, start_set
from facegui.study.queue import NO_FACE, Phase, Queue
from facegui.study.study import Study

SCANS = ["a.ply", "b.ply", "c.ply"]


def test_scans_are_found_in_counting_order_without_hidden_files_or_loops(tmp_path):
    (tmp_path / "v").mkdir()
    for name in ("s10.OBJ", "s2.ply", "._s2.ply", "s2.jpg", "v/s1.stl", "s2.ply.bo.landmarks.json"):
        (tmp_path / name).touch()
    (tmp_path / "v" / "up").symlink_to(tmp_path)
    assert find_scans(tmp_path) == ["s2.ply", "s10.OBJ", "v/s1.stl"]
    assert [(f.specimen, f.label_set) for f in find_label_files(tmp_path)] == [("s2.ply", "bo")]


def test_the_next_scan_passes_over_what_a_colleague_has_finished(folder, reopen, proposals):
    queue, document = Queue(Study.open(folder), "", SCANS), reopen("b.ply")
    document.offer(proposals, Unit())
    document.save()
    assert queue.read("b.ply").phase is Phase.NEW
    document.edit("All", Rater("bo").confirm_all(document.labels.landmarks))
    document.save()
    assert list(queue.unfinished_after("a.ply", SCANS)) == ["c.ply"]
    assert queue.listed(show="Done") == ["b.ply"]


def test_the_list_filters_searches_and_orders(folder, reopen):
    study, document = Study.open(folder), reopen()
    study.change(lambda old: replace(old, scans={"c.ply": {"site": "Oslo"}}))
    document.change("Skip", replace(document.labels, review=Review(True, True, "Big scar")))
    document.save()
    queue = Queue(study, "", SCANS)
    queue.states["a.ply"] = queue.read("a.ply")
    for specimen, doubt in zip(SCANS, (9.0, 1.0, NO_FACE), strict=True):
        queue.note_doubt(specimen, doubt)
    assert queue.listed(by_doubt=True) == ["c.ply", "b.ply", "a.ply"]
    assert queue.listed("SCAR big") == queue.listed(show="Flagged") == ["a.ply"]
    assert queue.listed("oslo") == queue.listed(show="Problems") == ["c.ply"]


def test_reopening_resumes_and_forgets_the_doubt_of_a_changed_scan(folder):
    queue = Queue(Study.open(folder), "", SCANS)
    queue.note_open("b.ply")
    for specimen in SCANS:
        queue.note_doubt(specimen, NO_FACE)
    queue.save_notes()
    os.utime(folder / "c.ply", (1, 1))
    again = Queue(Study.open(folder), "", SCANS)
    assert again.last_open == "b.ply"
    assert [again.read(each).doubt for each in SCANS] == [NO_FACE, NO_FACE, None]


def test_the_study_file_pins_the_template_and_a_copy_of_the_model(folder, reopen, place):
    place(reopen(), "n", 1)
    set_template(Study.open(folder), "", load_template("ibug68"))
    study = Study.around(folder / "sub" / "x.ply")
    assert study.model_path.is_relative_to(folder) and study.model_path.is_file()
    assert reopen().labels.template.names == (*load_template("ibug68").names, "n")


def test_a_damaged_study_file_is_reported_and_left(folder):
    study = Study.open(folder)
    (folder / "facegui-study.json").write_text("{")
    for attempt in (study.change, lambda: Study.open(folder)):
        with pytest.raises(FileError, match=r"facegui-study\.json: it is damaged"):
            attempt()
    assert (folder / "facegui-study.json").read_text() == "{"


def test_each_pass_gets_files_of_its_own(folder):
    raters = ("Ann", "ann", "../Ann", "Consensus", "PLY", "?")
    names = [start_set(Study.open(folder), SCANS, rater) for rater in raters]
    assert names == ["ann", "ann-2", "ann-3", "consensus-2", "ply-2", "set"]


def test_a_drawn_subset_keeps_its_order_and_its_own_template(folder):
    ibug, clinical = load_template("ibug68"), load_template("clinical32")
    name = start_set(Study.open(folder), SCANS, "bo", blind=True, sample=2, template=ibug)
    set_template(Study.open(folder), name, clinical)
    study = Study.open(folder)
    drawn = Queue(study, name, SCANS).specimens
    assert len(drawn) == 2 and tuple(drawn) == study.label_set(name).specimens
    assert (study.template(), study.template(name)) == (load_template(), clinical)
