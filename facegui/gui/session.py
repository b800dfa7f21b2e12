"""What is open: the study, its scan, the labels and the detection. Panels observe its signals."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from facegui.core.arrays import Array
from facegui.core.errors import FileError
from facegui.core.landmarks import Labels, Landmark
from facegui.core.locations import user_folder
from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.geometry.procrustes import Similarity
from facegui.gui.loading import Loaded, load, prepare
from facegui.gui.notices import Notices
from facegui.gui.saving import Saver
from facegui.gui.theme import preferences
from facegui.gui.worker import Lane, Worker
from facegui.methods.pipeline import Detection, Request
from facegui.study.discovery import find_scans
from facegui.study.document import Document
from facegui.study.edits import Rater, default_rater
from facegui.study.queue import Queue, file_stamp
from facegui.study.study import MAIN_SET, Study, private_file


class Session(QObject):
    study_opened = Signal()
    scan_opened = Signal()
    detected = Signal()
    labels_changed = Signal()
    activated = Signal()

    def __init__(self, notices: Notices, parent: QObject) -> None:
        super().__init__(parent)
        self.notices, self.saver = notices, Saver(notices, self)
        self.worker, self.background = Worker(self), Worker(self)
        for worker in (self.worker, self.background):
            worker.failed.connect(notices.fail)
        self._opening, self._detecting = Lane(self.worker), Lane(self.worker)
        self.study: Study | None = None
        self.queue: Queue | None = None  # None for a scan that was opened alone
        self.label_set = MAIN_SET
        self.specimen = ""  # on screen
        self.wanted = ""  # on screen, or on its way
        self.loaded: Loaded | None = None
        self.document: Document | None = None
        self.detection: Detection | None = None
        self.active = ""
        self.ahead: dict[str, Loaded] = {}

    @property
    def is_blind(self) -> bool:
        return bool(self.study and self.study.label_set(self.label_set).blind)

    @property
    def rater(self) -> Rater:
        own = self.study.label_set(self.label_set).rater if self.study else None
        return Rater(own or str(preferences().value("rater", "")) or default_rater(), self.is_blind)

    @property
    def hints(self) -> Detection | None:
        """The detection, for everything that blind mode must not show."""
        return None if self.is_blind else self.detection

    @property
    def frame(self) -> Similarity | None:
        return self.detection.frame if self.detection else None

    @property
    def labels(self) -> Labels | None:
        return self.document.labels if self.document else None

    @property
    def landmark(self) -> Landmark | None:
        return self.document.labels[self.active] if self.document else None

    @property
    def active_point(self) -> Array | None:
        return (
            np.array(self.landmark.position) if self.landmark and self.landmark.position else None
        )

    def open_path(
        self, path: Path, labels: Path | None = None, then: Callable[[], None] = lambda: None
    ) -> None:
        def find(progress: Progress) -> tuple[Study, list[str] | None]:
            study = Study.open(path) if path.is_dir() else Study.around(path)
            if labels and labels.absolute() != study.labels:
                study = study.with_labels_in(labels)
            if not study.is_folder:
                return study, None
            if not (found := find_scans(study.scans)):
                raise FileError(path, "it holds no scans")
            return study, found

        def start(result: tuple[Study, list[str] | None]) -> None:
            study, found = result
            remembered = str(preferences().value(_set_key(study), MAIN_SET))
            label_set = remembered if remembered in study.settings.sets else MAIN_SET
            self.enter(study, label_set, found, None if found else study.specimen(path))
            then()

        self.notices.clear("failure")
        self._opening.submit(f"Opening {path.name}", find, start)

    def enter(
        self, study: Study, label_set: str, found: list[str] | None, specimen: str | None
    ) -> None:
        """A lone scan takes over only once it has loaded, so a bad file costs nothing."""
        if found is None and specimen and study is not self.study:
            self._load(study, label_set, specimen, None)
            return
        self._take_over(study, label_set, None if found is None else Queue(study, label_set, found))
        self._show("", None, None, None)
        if self.queue and specimen not in self.queue.states:
            first = next(iter(self.queue.unfinished_after(None, self.queue.specimens)), None)
            specimen = self.queue.last_open or first or next(iter(self.queue.specimens), None)
        if specimen:
            self.open_specimen(specimen)

    def show_scan(self, scan: Scan, then: Callable[[], None]) -> None:
        """A scan from Python may differ from any file, so its labels go to the user's folder."""
        digest = hashlib.sha256(scan.vertices.tobytes()).hexdigest()
        specimen = f"{digest[:12]}/{scan.path.name if scan.path else 'scan'}"
        study = Study.around(user_folder() / "shown" / "scan")
        document = study.document(replace(scan, sha256=digest), specimen)
        if scan.path and scan.path.is_file() and not document.labels.has_work:
            own = Study.around(scan.path)
            stored = own.document(scan, own.specimen(scan.path)).labels
            document.labels = stored.for_scan(document.scan)

        def show(loaded: Loaded) -> None:
            self._take_over(study, MAIN_SET, None)
            self._show(specimen, loaded, document, None)
            then()

        self._opening.submit("Preparing the scan", lambda _: prepare(document.scan), show)

    def switch_set(self, label_set: str) -> None:
        if self.study:
            found = find_scans(self.study.scans) if self.queue else None
            is_drawn = self.study.label_set(label_set).specimens is not None
            self.enter(self.study, label_set, found, None if is_drawn and found else self.specimen)

    def open_specimen(self, specimen: str, landmark: str | None = None) -> None:
        if self.study and specimen == self.specimen == self.wanted and landmark:
            self.activate(landmark)
        elif self.study:
            self._load(self.study, self.label_set, specimen, landmark)

    def activate(self, name: str | None) -> None:
        if self.labels and name and name in self.labels.template.names:
            self.active = name
            self.activated.emit()

    def detect(self, title: str | None = None) -> None:
        """With a `title` it is an edit, which holds a person's points and moves the rest."""
        study, loaded, document = self.study, self.loaded, self.document
        if study and loaded and document and not (title and self.is_blind):
            work = partial(_detection, study, loaded, document.labels, is_refit=bool(title))
            self._detecting.submit("Detecting", work, partial(self._take_detection, title))

    def cancel(self) -> None:
        self.worker.cancel_all()
        self.background.cancel_all(only_titled=True)
        self.wanted = self.specimen

    def stop(self) -> None:
        if self.queue:
            self.queue.save_notes()
        workers = (self.worker, self.background, self.saver.worker)
        for worker in workers:
            worker.cancel_all()
        for worker in workers:
            worker.stop()

    def _take_over(self, study: Study, label_set: str, queue: Queue | None) -> None:
        if self.queue:
            self.queue.save_notes()
        self.background.cancel_all()
        self.notices.clear("study")
        self.ahead.clear()
        self.study, self.label_set, self.queue = study, label_set, queue
        preferences().setValue(_set_key(study), label_set)
        self.study_opened.emit()

    def _load(self, study: Study, label_set: str, specimen: str, landmark: str | None) -> None:
        ready = self.ahead.pop(specimen, None) if study is self.study else None
        unsaved = self.saver.pending.get(study.label_path(specimen, label_set))
        self.wanted = specimen
        self.saver.flush()

        def work(progress: Progress) -> tuple[Loaded, Document, Detection | None]:
            is_fresh = ready and ready.stamp == file_stamp(study.scans / specimen)
            loaded = ready if ready and is_fresh else load(study, specimen, progress)
            document = unsaved or study.document(loaded.scan, specimen, label_set)
            found = _detection(study, loaded, document.labels, progress) if loaded.run else None
            return loaded, document, found

        def show(result: tuple[Loaded, Document, Detection | None]) -> None:
            loaded, document, found = result
            if study is not self.study:
                self._take_over(study, label_set, None)
            if (
                self.document
                and self.document.store.path == document.store.path
                and self.document.has_unsaved_work
            ):
                document = self.document  # edited while it was being opened again
            self._show(specimen, loaded, document, found)
            self.activate(landmark)

        self._opening.submit(
            f"Reading {Path(specimen).name}", work, show, partial(self._not_loaded, study, specimen)
        )

    def _not_loaded(self, study: Study, specimen: str, error: Exception) -> None:
        self.wanted = self.specimen
        if self.queue and study is self.study:
            self.queue.states[specimen] = replace(self.queue.states[specimen], problem=str(error))
            self._show(specimen, None, None, None)
        self.notices.fail(error)

    def _show(
        self,
        specimen: str,
        loaded: Loaded | None,
        document: Document | None,
        found: Detection | None,
    ) -> None:
        self._detecting.cancel()
        self.notices.clear("scan", "failure")
        if self.loaded and self.queue and loaded and specimen != self.specimen:
            self.ahead[self.specimen] = self.loaded
        self.specimen = self.wanted = specimen
        self.loaded, self.document, self.detection = loaded, document, found
        if document:
            if found and not self.is_blind:
                document.listeners.clear()
                document.offer(found.proposals, found.unit)
            document.listeners[:] = [partial(self._on_change, document)]
            self.saver.note(document)
            unchecked = (
                each.name for each in document.labels.landmarks if not each.status.is_checked
            )
            self.active = next(unchecked, document.labels.template.names[0])
        self.scan_opened.emit()
        if found:
            self._take_detection(None, found)
        else:
            self.detect()

    def _take_detection(self, title: str | None, detection: Detection) -> None:
        self.detection = detection
        if self.document:
            if title and detection.proposals:
                self.document.refit(title, detection.proposals, detection.unit)
            else:
                self.document.offer({} if self.is_blind else detection.proposals, detection.unit)
            self.detected.emit()

    def _on_change(self, document: Document) -> None:
        self.saver.note(document)
        if document is self.document:
            if self.active not in document.labels.template.names:
                self.active = document.labels.template.names[0]
            self.labels_changed.emit()


def _detection(
    study: Study, loaded: Loaded, labels: Labels, progress: Progress, *, is_refit: bool = False
) -> Detection:
    corrected = labels.unit.mm_per_unit if labels.unit.source == "user" else None
    request = Request(labels.template, labels.held, corrected or study.settings.mm_per_unit)
    if (
        not is_refit
        and (unaided := loaded.detect(study, replace(request, held={}), progress)).frame
    ):
        return unaided
    return loaded.detect(study, request, progress)


def _set_key(study: Study) -> str:
    return f"sets/{private_file(study.scans, 'set').name}"
