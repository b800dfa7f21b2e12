"""An open scan with its labels: edits, undo and saving. Viewers subscribe to its changes."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from facegui.core.errors import FileError
from facegui.core.landmarks import Labels, Landmark, Proposal, Status
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.core.units import Unit
from facegui.study.merging import merged
from facegui.study.store import LabelStore


@dataclass(frozen=True)
class Edit:
    title: str
    before: Labels
    after: Labels
    focus: str | None  # the landmark to return to on undoing

    def inverse(self) -> "Edit":
        return replace(self, before=self.after, after=self.before)


class Document:
    def __init__(
        self,
        scan: Scan,
        store: LabelStore,
        template: Template | None,
        default: Template,
        *,
        blind: bool = False,
    ) -> None:
        """With no `template`, a landmark file keeps its own, and a new one gets `default`.

        A `blind` document takes no proposal, from its file or from a detector.
        """
        self._blind = blind
        self.scan, self.store = scan, store
        self.unreadable: FileError | None = None
        try:
            stored = store.load()
        except FileError as error:
            stored, self.unreadable = None, error
        recovered = store.recover()
        self.was_recovered = recovered is not None
        labels = recovered or stored or Labels.blank(default, scan)
        self.labels = labels.with_template(template) if template else labels
        is_stale = not self.labels.belongs_to(scan)
        if blind or is_stale:
            # Proposals for another version of the scan must not be confirmed on this one.
            self.labels = self.labels.with_proposals({}, Unit())
        if is_stale and self.labels.unit.source != "user" and not self.labels.held:
            self.labels = replace(self.labels, unit=Unit())
        if not (is_stale and self.labels.checked_count):
            self.labels = self.labels.for_scan(scan)
        self.listeners: list[Callable[[], None]] = []
        self._undo: list[Edit] = []
        self._redo: list[Edit] = []
        self._proposals: Mapping[str, Proposal] = {}
        self._unit = Unit()
        self._edits, self._saved_edits = int(self.was_recovered), 0
        self._saving = threading.Lock()

    @property
    def has_unsaved_work(self) -> bool:
        """Proposals alone are not work: they can be made again."""
        return self._edits != self._saved_edits

    @property
    def undo_title(self) -> str | None:
        return self._undo[-1].title if self._undo else None

    @property
    def redo_title(self) -> str | None:
        return self._redo[-1].title if self._redo else None

    def edit(self, title: str, landmarks: Iterable[Landmark], focus: str | None = None) -> None:
        self.change(title, self.labels.with_landmarks(landmarks), focus)

    def change(self, title: str, labels: Labels, focus: str | None = None) -> None:
        if labels != self.labels:
            self._undo.append(Edit(title, self.labels, labels, focus))
            self._redo.clear()
            self._set(labels)

    def undo(self) -> str | None:
        return self._step(self._undo, self._redo, Edit.inverse)

    def redo(self) -> str | None:
        return self._step(self._redo, self._undo, lambda edit: edit)

    def offer(self, proposals: Mapping[str, Proposal], unit: Unit) -> None:
        """Fill the gaps with a first detection. Stored proposals stay as they were left."""
        self._proposals, self._unit = {} if self._blind else proposals, unit
        self.labels = self._filled(self.labels)
        self._notify()

    def refit(self, title: str, proposals: Mapping[str, Proposal], unit: Unit) -> None:
        if not self._blind:
            self._proposals, self._unit = proposals, unit
            self.change(title, self.labels.with_proposals(proposals, unit))

    def save(self) -> None:
        """May be called from any thread. After a `FileError` the work is still unsaved."""
        with self._saving:
            edits, labels = self._edits, self.labels
            self.store.save(labels)
            self._saved_edits, self.unreadable = edits, None

    def take_theirs(self) -> None:
        """End a conflict with the file as it now is. Undo brings this side back."""
        with self._saving:
            theirs = self.store.load()
        if theirs:  # otherwise the file is gone, and this side is all there is
            theirs = self._filled(theirs.with_template(self.labels.template))
            self.change("Load the changed file", theirs)
            self._saved_edits = self._edits
            self.store.forget_unsaved()

    def merge(self) -> None:
        """End a conflict with both sides' changes."""
        with self._saving:
            base = self.store.base or Labels.blank(self.labels.template, self.scan)
            theirs = self.store.load()
        if theirs:
            both = merged(base, self.labels, theirs)
            self.change("Merge with the changed file", self._filled(both))
        self._edits += 1

    def _step(
        self, source: list[Edit], target: list[Edit], turned: Callable[[Edit], Edit]
    ) -> str | None:
        if not source:
            return None
        target.append(source.pop())
        edit = turned(target[-1])
        # Proposals that arrived since the edit stay, so only what it changed is put back.
        labels = self.labels.with_template(edit.after.template)
        before = edit.before.with_template(edit.after.template)
        changed = [each for each in edit.after.landmarks if each != before[each.name]]
        self._set(self._filled(_rebased(labels, before, edit.after, changed)))
        return edit.focus

    def _filled(self, labels: Labels) -> Labels:
        gaps = (each for each in labels.landmarks if each.status is Status.UNPLACED)
        labels = labels.with_landmarks(gap.reset_to(self._proposals.get(gap.name)) for gap in gaps)
        return replace(labels, unit=self._unit) if labels.unit == Unit() else labels

    def _set(self, labels: Labels) -> None:
        self.labels = labels
        self._edits += 1
        self._notify()

    def _notify(self) -> None:
        for listener in list(self.listeners):
            listener()


def _rebased(labels: Labels, before: Labels, after: Labels, landmarks: list[Landmark]) -> Labels:
    """`labels` with `landmarks`, and with whatever else differs between `before` and `after`."""
    parts = ("unit", "review", "scan_sha256", "scan_file")
    changed = {
        part: getattr(after, part)
        for part in parts
        if getattr(after, part) != getattr(before, part)
    }
    return replace(labels.with_landmarks(landmarks), **changed)
