import errno
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from facegui.core.errors import FileError
from facegui.core.landmarks import Review, Status
from facegui.core.units import Unit
from facegui.formats.landmark_json import read_labels
from facegui.study.discovery import find_label_files, find_scans
from facegui.study.edits import Rater
from facegui.study.history import History
from facegui.study.label_sets import start_set
from facegui.study.queue import Phase, Queue
from facegui.study.records import Records
from facegui.study.store import ConflictError
from facegui.study.study import Study

PRELUDE = """
import itertools, sys
from dataclasses import replace
from pathlib import Path
from facegui.formats.scans import read_scan
from facegui.study.edits import Rater
from facegui.study.label_sets import start_set
from facegui.study.store import ConflictError
from facegui.study.study import Study

study, me = Study.open(Path(sys.argv[1])), sys.argv[2]
scan = read_scan(study.scans / "a.ply")

def place(document, name, x):
    document.edit("Move", [Rater(me).place(document.labels[name], (x, 0, 0))])
    while document.has_unsaved_work:
        try:
            document.save()
        except ConflictError:
            document.merge()
"""
SAVING_FOR_EVER = """
document = study.document(scan, "a.ply")
for x in itertools.count():
    place(document, me, x)
    print(x, flush=True)
"""
COLLEAGUE = """
print("ready", flush=True)
input()
own = study.document(scan, "a.ply", start_set(study, ["a.ply"], "rater"))
shared = study.document(scan, "a.ply")
for x in range(15):
    study.change(lambda old: replace(old, scans={**old.scans, f"{me}{x}": {}}))
    place(own, me, x)
for name in sys.argv[3:]:
    for x in range(5):
        place(shared, name, x)
"""


def start(script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("delay", [0.0, 0.013, 0.04])
def test_a_kill_while_saving_keeps_the_last_save(folder, reopen, place, on_disk, delay):
    with start(SAVING_FOR_EVER, folder, "prn") as child:
        first = child.stdout.readline()
        time.sleep(delay)
        child.kill()
        saved = int((first + child.stdout.read()).split()[-1])
    document = reopen()
    assert document.labels["prn"].position[0] in (saved, saved + 1)
    assert on_disk(place(document, "n", 1).store.path)["n"] == 1  # no lock is in the way
    assert find_scans(folder) == ["a.ply", "b.ply", "c.ply"]
    assert len(find_label_files(folder)) == 1


def test_three_people_work_in_one_folder_at_once(folder, on_disk):
    names = Study.open(folder).template().names[:12]
    children = [start(COLLEAGUE, folder, names[i], *names[i::3]) for i in range(3)]
    for child in children:
        child.stdout.readline()
    for child in children:
        print(file=child.stdin, flush=True)
    for child in children:
        child.communicate(timeout=120)
        assert child.returncode == 0
    study = Study.open(folder)
    assert len(study.settings.scans) == 45
    own = [on_disk(study.label_path("a.ply", name)) for name in study.settings.sets]
    assert sorted(map(str, own)) == sorted(str({name: 14.0}) for name in names[:3])
    assert on_disk(study.label_path("a.ply")) == dict.fromkeys(names, 4)


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "no space"), (errno.EROFS, "read-on")])
def test_a_failed_save_is_back_after_a_restart(
    folder, reopen, place, on_disk, refuse_writes, code, cause
):
    document = place(reopen(), "n", 1)
    cure = refuse_writes(folder, code)
    with pytest.raises(FileError, match=cause):
        place(document, "prn", 2)
    assert document.has_unsaved_work and document.store.holds_a_copy_of(document.labels)
    assert on_disk(document.store.path) == {"n": 1}
    assert not list(folder.glob(".*"))
    cure()
    again = reopen()
    assert again.was_recovered and again.has_unsaved_work
    again.save()
    assert on_disk(again.store.path) == {"n": 1, "prn": 2}
    assert not reopen().was_recovered


def test_work_that_no_disk_takes_is_known_to_be_at_risk(tmp_path, reopen, place, refuse_writes):
    document = reopen()
    refuse_writes(tmp_path.parent, errno.ENOSPC)
    with pytest.raises(FileError):
        place(document, "prn", 2)
    assert document.labels.held and not document.store.holds_a_copy_of(document.labels)


def test_recovered_work_does_not_undo_a_colleagues_later_correction(
    folder, reopen, place, on_disk, refuse_writes, monkeypatch, tmp_path
):
    document = place(reopen(), "n", 1)
    cure = refuse_writes(folder)
    with pytest.raises(FileError):
        place(document, "prn", 2)
    cure()
    with monkeypatch.context() as colleague:
        colleague.setenv("FACEGUI_HOME", str(tmp_path / "colleague"))
        place(reopen(), "n", 7)
    again = reopen()
    with pytest.raises(ConflictError):
        again.save()
    again.merge()
    again.save()
    assert on_disk(again.store.path) == {"n": 7, "prn": 2}


def test_unsaved_work_follows_the_labels_to_another_folder_after_a_restart(
    folder, reopen, place, on_disk, refuse_writes, tmp_path
):
    refuse_writes(folder)
    with pytest.raises(FileError):
        place(reopen(), "prn", 2)
    Study.open(folder).with_labels_in(tmp_path / "labels")
    reopen().save()
    assert on_disk(tmp_path / "labels" / "a.ply.landmarks.json") == {"prn": 2}


@pytest.mark.parametrize("where", ["labels", "scans/labels", "."])
def test_labels_go_to_another_folder(folder, reopen, place, on_disk, tmp_path, where):
    old = place(reopen(), "n", 1).store.path
    Study.open(folder).with_labels_in(tmp_path / where)
    path = place(reopen(), "prn", 2).store.path
    assert path.parent == tmp_path / where
    assert (on_disk(old), on_disk(path)) == ({"n": 1}, {"n": 1, "prn": 2})
    assert Study.open(tmp_path / where).scans == folder
    assert Study.around(folder / "a.ply").labels == tmp_path / where


def test_labels_that_return_to_their_first_folder_bring_the_work_since(
    folder, reopen, place, on_disk, tmp_path
):
    path = place(reopen(), "n", 1).store.path
    away = Study.open(folder).with_labels_in(tmp_path / "labels")
    place(reopen(), "prn", 2)
    blind = start_set(away, ["a.ply"], "bo", blind=True)
    assert away.with_labels_in(folder).label_set(blind).blind
    assert on_disk(path) == {"n": 1, "prn": 2}


def test_a_folder_of_other_scans_labels_is_refused(folder, tmp_path, write_scan):
    Study.open(folder).with_labels_in(tmp_path / "labels")
    write_scan(tmp_path / "others" / "a.ply", "other")
    with pytest.raises(FileError, match="other scans"):
        Study.open(tmp_path / "others").with_labels_in(tmp_path / "labels")


@pytest.mark.parametrize("name", ["z.ply", "visit 2/a.ply"])
def test_a_renamed_scan_finds_all_its_labels(folder, reopen, place, name):
    place(reopen(), "n", 1)
    place(reopen(label_set="bo"), "n", 2)
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / "a.ply").rename(folder / name)
    assert list(Records.of(Study.open(folder)).sets["bo"]) == [name]
    assert [reopen(name, each).labels["n"].position[0] for each in ("", "bo")] == [1, 2]
    assert {file.specimen for file in find_label_files(folder)} == {name}


@pytest.mark.parametrize("order", ["abc", "cba", "bac"])
def test_renumbered_scans_each_find_their_own_labels(folder, reopen, place, order):
    for x, name in enumerate("abc"):
        place(reopen(f"{name}.ply"), "n", x)
    for old, new in ("cz", "bc", "ab", "za"):
        (folder / f"{old}.ply").rename(folder / f"{new}.ply")
    study = Study.open(folder)
    found = {name: reopen(f"{name}.ply", study=study).labels["n"].position[0] for name in order}
    assert found == {"b": 0, "c": 1, "a": 2}
    assert len(find_label_files(folder)) == 3


def test_a_scan_renamed_while_its_study_is_open_finds_its_labels(folder, reopen, place):
    study = Study.open(folder)
    place(reopen(study=study), "n", 1)
    (folder / "a.ply").rename(folder / "z.ply")
    assert reopen("z.ply", study=study).labels.held


def test_a_copy_of_a_scan_takes_nothing_from_the_original(folder, reopen, place):
    place(reopen(), "n", 1)
    (folder / "z.ply").write_bytes((folder / "a.ply").read_bytes())
    assert not reopen("z.ply").labels.held
    assert reopen().labels.held


def test_a_merge_keeps_both_peoples_work(reopen, place, on_disk, proposals):
    mine, theirs = reopen(), reopen()
    theirs.change("Say", replace(theirs.labels, unit=Unit(10, "user"), review=Review(note="scar")))
    place(place(theirs, "n", 70), "sn", 80)
    mine.offer(proposals, Unit(1.0, "inferred"))
    mine.change("Flag", replace(mine.labels, review=Review(flagged=True, note="beard")))
    mine.edit("Confirm all", Rater("bo").confirm_all(mine.labels.landmarks))
    with pytest.raises(ConflictError):
        place(mine, "sn", 90)
    assert on_disk(mine.store.path) == {"n": 70, "sn": 80}
    mine.merge()
    mine.save()
    both = read_labels(mine.store.path)
    assert both.is_finished and (both["n"].position[0], both["sn"].position[0]) == (70, 90)
    assert (both.unit, both.review) == (Unit(10, "user"), Review(False, True, "scar beard"))
    earlier = History(mine.scan.sha256, "").states()
    assert any(state.labels["sn"].position == (80, 0, 0) for state in earlier)


def test_taking_theirs_can_be_undone(reopen, place):
    mine = reopen()
    place(reopen(), "n", 7)
    with pytest.raises(ConflictError):
        place(mine, "prn", 2)
    mine.take_theirs()
    assert list(mine.labels.held) == ["n"] and not mine.has_unsaved_work
    assert not reopen().was_recovered
    mine.undo()
    assert list(mine.labels.held) == ["prn"] and mine.has_unsaved_work


def test_taking_a_file_that_has_gone_keeps_this_side_unsaved(reopen, place):
    mine = place(reopen(), "prn", 2, save=False)
    mine.take_theirs()
    assert mine.has_unsaved_work


@pytest.mark.parametrize("content", [b"", b"{", b'{"format": "facegui-landmarks", "version": 9}'])
def test_an_unreadable_file_is_left_until_it_is_set_aside(folder, reopen, place, on_disk, content):
    (path := folder / "a.ply.landmarks.json").write_bytes(content)
    document = reopen()
    assert document.unreadable
    assert Queue(Study.open(folder), "", ["a.ply"]).read("a.ply").phase is Phase.PROBLEM
    with pytest.raises(FileError):
        place(document, "n", 1)
    assert document.store.set_aside().read_bytes() == content
    document.save()
    assert on_disk(path) == {"n": 1}


def test_a_changed_scan_is_noticed_and_its_old_proposals_cannot_be_confirmed(
    folder, reopen, place, proposals, write_scan
):
    document = reopen()
    document.offer(proposals, Unit(1.0, "inferred"))
    place(document, "n", 1)
    changed = write_scan(folder / "a.ply", "cleaned")
    place(reopen(), "sn", 2)
    labels = reopen().labels
    assert not labels.belongs_to(changed)
    assert list(labels.held) == ["n", "sn"] and labels["prn"].status is Status.UNPLACED


def test_a_changed_scan_with_only_proposals_starts_afresh(folder, reopen, proposals, write_scan):
    document = reopen()
    document.offer(proposals, Unit(1.0, "inferred"))
    document.save()
    changed = write_scan(folder / "a.ply", "rescaled")
    assert reopen().labels.belongs_to(changed) and reopen().labels.unit == Unit()


def test_earlier_states_outlive_a_restart_and_a_torn_one(reopen, place, private_home):
    document = reopen()
    for x in range(3):
        place(document, "n", x)
    (next((private_home / "history").iterdir()) / "1-torn.json").write_text("{")
    states = History(document.scan.sha256, "").states()
    assert [state.labels["n"].position[0] for state in states] == [2, 1, 0]
