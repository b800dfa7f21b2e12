"""Taking a study's labels to another folder. The old files stay where they are."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from facegui.core.errors import FileError, blaming
from facegui.core.landmarks import Labels, Landmark, Review
from facegui.formats.atomic import write_atomically
from facegui.formats.landmark_json import read_labels
from facegui.study.discovery import LabelFile, find_label_files
from facegui.study.history import History
from facegui.study.store import LabelStore
from facegui.study.unsaved import Unsaved


def carry_labels(old: Path, new: Path) -> None:
    """Work that `old` would not take goes along too."""

    def is_there(path: Path) -> bool:
        return new.is_relative_to(old) and path.is_relative_to(new)

    for file in find_label_files(old) if old.is_dir() else ():
        if not is_there(file.path):
            _carry(file, replace(file, folder=new).path)
    for unsaved in Unsaved.below(old):
        if not is_there(unsaved.path):
            unsaved.move_to(new / unsaved.path.relative_to(old))


def _carry(file: LabelFile, target: Path) -> None:
    if not target.exists():
        with blaming(file.path):
            write_atomically(target, file.path.read_bytes())
        return
    ours = theirs = None
    with suppress(FileError):  # the scan list reports it
        ours = read_labels(file.path)
        store = LabelStore(target, History(ours.scan_sha256, file.label_set))
        theirs = store.load()
    if ours and theirs and ours.has_work and (joined := _joined(ours, theirs)) != theirs:
        store.save(joined)


def _joined(ours: Labels, theirs: Labels) -> Labels:
    """A file that is there already gains only the points that were checked later than its own."""
    review = ours.review if theirs.review == Review() else theirs.review
    if not theirs.checked_count:
        return replace(ours, review=review)
    if ours.scan_sha256 != theirs.scan_sha256:
        return theirs
    both = theirs.with_template(ours.template)

    def is_later(point: Landmark) -> bool:
        other = both[point.name]
        return not other.status.is_checked or (point.time or "") > (other.time or "")

    later = [each for each in ours.landmarks if each.status.is_checked and is_later(each)]
    return replace(both.with_landmarks(later) if later else theirs, review=review)
