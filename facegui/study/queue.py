"""How far each scan of a study has got, and which to label next."""

import json
import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError
from facegui.core.landmarks import Labels, Review
from facegui.formats.atomic import write_atomically
from facegui.formats.landmark_json import read_labels
from facegui.study.study import Study, private_file

NO_FACE = math.inf  # as a doubt


class Phase(StrEnum):
    NEW = "new"
    STARTED = "started"
    DONE = "done"
    SKIPPED = "skipped"
    PROBLEM = "problem"


@dataclass(frozen=True)
class ScanState:
    checked: int = 0
    total: int = 0
    review: Review = field(default_factory=Review)
    problem: str | None = None
    doubt: float | None = None  # the largest expected error, in mm on an average adult

    @property
    def phase(self) -> Phase:
        if self.review.skipped:
            return Phase.SKIPPED
        if self.problem:
            return Phase.PROBLEM
        return (
            Phase.NEW
            if not self.checked
            else Phase.DONE
            if self.checked == self.total
            else Phase.STARTED
        )

    @property
    def is_unfinished(self) -> bool:
        return self.phase in (Phase.NEW, Phase.STARTED)


FILTERS: dict[str, Callable[[ScanState], bool]] = {
    "All": lambda state: True,
    "Unfinished": lambda state: state.is_unfinished,
    "Done": lambda state: state.phase is Phase.DONE,
    "Flagged": lambda state: state.review.flagged,
    "Skipped": lambda state: state.review.skipped,
    "With a note": lambda state: bool(state.review.note),
    "Problems": lambda state: bool(state.problem) or state.doubt == NO_FACE,
}


class Queue:
    """One label set's scans. States start blank, so that a large folder lists at once."""

    def __init__(self, study: Study, label_set: str, found: Sequence[str]) -> None:
        self.study, self.label_set = study, label_set
        subset, present = study.label_set(label_set).specimens, set(found)
        self.specimens = list(found) if subset is None else [s for s in subset if s in present]
        self.states = dict.fromkeys(self.specimens, ScanState())
        self._notes = _read_notes(self._notes_path)

    @property
    def last_open(self) -> str | None:
        last = self._notes.get("open", {}).get(self.label_set)
        return last if last in self.states else None

    def note_open(self, specimen: str) -> None:
        self._notes.setdefault("open", {})[self.label_set] = specimen

    def note_doubt(self, specimen: str, doubt: float) -> None:
        self._notes.setdefault("doubts", {})[specimen] = [self._stamp(specimen), doubt]
        self.states[specimen] = replace(self.states[specimen], doubt=doubt)

    def save_notes(self) -> None:
        """They only save time, so losing them is no fault."""
        with suppress(FileError):
            write_atomically(self._notes_path, json.dumps(self._notes).encode())

    def read(self, specimen: str) -> ScanState:
        """From disk, where someone else may have been at work."""
        stamp, doubt = self._notes.get("doubts", {}).get(specimen, (None, None))
        state = ScanState(doubt=doubt if stamp and stamp == self._stamp(specimen) else None)
        path = self.study.label_path(specimen, self.label_set)
        if not os.path.lexists(path):
            return state
        try:
            return self.state_of(read_labels(path), state)
        except FaceguiError as error:
            return replace(state, problem=str(error))

    def state_of(self, labels: Labels, before: ScanState) -> ScanState:
        if self.study.is_pinned:
            labels = labels.with_template(self.study.template(self.label_set))
        return ScanState(
            labels.checked_count, len(labels.landmarks), labels.review, doubt=before.doubt
        )

    def listed(self, search: str = "", show: str = "All", *, by_doubt: bool = False) -> list[str]:
        words, keep, table = search.casefold().split(), FILTERS[show], self.study.settings.scans

        def matches(specimen: str) -> bool:
            text = " ".join(
                [specimen, self.states[specimen].review.note, *table.get(specimen, {}).values()]
            )
            return all(word in text.casefold() for word in words)

        found = [s for s in self.specimens if keep(self.states[s]) and (not words or matches(s))]
        if by_doubt:
            found.sort(
                key=lambda s: (not self.states[s].is_unfinished, -(self.states[s].doubt or 0))
            )
        return found

    def unfinished_after(self, specimen: str | None, order: Sequence[str]) -> Iterable[str]:
        """Going round. Each is read again, so that one a colleague finished is passed over."""
        start = order.index(specimen) + 1 if specimen in order else 0
        for other in (*order[start:], *order[:start]):
            if other != specimen and self.states[other].is_unfinished:
                self.states[other] = self.read(other)
                if self.states[other].is_unfinished:
                    yield other

    @property
    def _notes_path(self) -> Path:
        return private_file(self.study.scans, "json")

    def _stamp(self, specimen: str) -> str:
        template = self.study.template(self.label_set)
        return (
            f"{file_stamp(self.study.scans / specimen)} {template.name} {len(template.landmarks)}"
        )


def file_stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def _read_notes(path: Path) -> dict:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
