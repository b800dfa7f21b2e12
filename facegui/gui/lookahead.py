"""Work on a study that nobody waits for: the next scans, every scan's state, and its doubt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from PySide6.QtCore import QObject, QTimer, Signal

from facegui.core.progress import Progress
from facegui.formats.scans import read_scan
from facegui.formats.study_file import StudySettings
from facegui.gui.loading import Loaded, doubt_of, load
from facegui.gui.session import Session
from facegui.gui.worker import Lane
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Request, Run
from facegui.study.document import Document
from facegui.study.queue import NO_FACE, Queue, ScanState

_AHEAD, _MOST_TRIANGLES_AHEAD = 2, 3_000_000
_STATES_AT_ONCE = 100
_SETTLE_MS, _IDLE_MS = 30, 600  # so that drawing the new scan has the processor first
_PREFETCH, _STATES, _SURVEY = range(3)


class Lookahead(QObject):
    """Also the way from scan to scan, in the order that the list shows."""

    states_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.order: list[str] = []
        self.is_ranked = False  # then the next scan is the top one, wherever the open one has gone
        self._fetching, self._reading, self._surveying = (
            Lane(session.background, rank) for rank in (_PREFETCH, _STATES, _SURVEY)
        )
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settled.timeout.connect(self._fetch)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(self._survey)
        self._idle.timeout.connect(lambda: session.queue.save_notes() if session.queue else None)
        session.study_opened.connect(self.refresh)
        session.scan_opened.connect(self._on_scan)
        session.detected.connect(self._on_detection)
        session.labels_changed.connect(self._note_labels)
        session.saver.saved.connect(self._pin)

    def refresh(self) -> None:
        if queue := self._session.queue:
            self.order = list(queue.specimens)
            self._read_states(queue, 0)

    def go(self, by: int) -> None:
        order, wanted = self.order, self._session.wanted
        index = order.index(wanted) + by if wanted in order else 0
        if 0 <= index < len(order):
            self._session.open_specimen(order[index])

    def next_unfinished(self) -> None:
        if upcoming := self._upcoming(1):
            self._session.open_specimen(upcoming[0])
        elif self._session.queue:
            self._session.notices.post("study done", "No other scan in the list is unfinished.")

    def _upcoming(self, count: int) -> list[str]:
        queue, wanted = self._session.queue, self._session.wanted
        if queue is None:
            return []
        order = self.order
        if wanted in queue.states and not queue.states[wanted].is_unfinished:
            if self.is_ranked:
                order = [wanted, *order]
            elif wanted not in order:  # a filter has just dropped it from the list
                listed = {wanted, *order}
                order = [specimen for specimen in queue.specimens if specimen in listed]
        return list(islice(queue.unfinished_after(wanted, order), count))

    def _on_scan(self) -> None:
        if (queue := self._session.queue) and self._session.specimen:
            queue.note_open(self._session.specimen)
            self._surveying.cancel()
            self._note_labels()
            self._idle.start()
            self._settled.start()

    def _on_detection(self) -> None:
        if (queue := self._session.queue) and self._session.detection:
            queue.note_doubt(self._session.specimen, doubt_of(self._session.detection))
            self.states_changed.emit()

    def _note_labels(self) -> None:
        queue, document, specimen = (
            self._session.queue,
            self._session.document,
            self._session.specimen,
        )
        if queue and document:
            problem = str(document.unreadable) if document.unreadable else None
            queue.states[specimen] = replace(
                queue.state_of(document.labels, queue.states[specimen]), problem=problem
            )
        self.states_changed.emit()

    def _pin(self, document: Document) -> None:
        """A folder becomes a study with its first saved labels; looking at one writes nothing."""
        study, rater = self._session.study, self._session.rater.name
        if not (study and study.is_folder and document.store.path.is_relative_to(study.labels)):
            return

        def pinned(settings: StudySettings) -> StudySettings:
            template = settings.template if study.is_pinned else document.labels.template
            return replace(settings, template=template).with_rater(rater)

        if not study.is_pinned or (rater and rater not in study.settings.raters):
            self._session.saver.worker.submit(
                "Saving", lambda _: study.change(pinned), failed=self._session.notices.fail
            )

    def _fetch(self) -> None:
        session, queue = self._session, self._session.queue
        if queue is None:
            return
        upcoming = self._upcoming(_AHEAD)
        index = self.order.index(session.specimen) if session.specimen in self.order else -1
        wanted = list(
            dict.fromkeys([*upcoming[:1], *self.order[index + 1 : index + 2], *upcoming[1:]])
        )
        for specimen in [
            s for s in session.ahead if s not in (*wanted, *self.order[max(index - 1, 0) : index])
        ]:
            del session.ahead[specimen]
        held = sum(len(each.mesh.surface.triangles) for each in session.ahead.values())
        missing = [s for s in wanted if s not in session.ahead and not queue.states[s].problem]
        if not missing or held > _MOST_TRIANGLES_AHEAD:
            return

        def work(progress: Progress) -> tuple[Loaded, float]:
            loaded = load(queue.study, missing[0], progress)
            return loaded, doubt_of(loaded.detect(queue.study, _request(queue), progress))

        def keep(result: tuple[Loaded, float]) -> None:
            session.ahead[missing[0]] = result[0]
            queue.note_doubt(missing[0], result[1])
            self._fetch()

        self._fetching.submit("", work, keep, partial(self._note_problem, queue, missing[0]))

    def _read_states(self, queue: Queue, start: int) -> None:
        some = queue.specimens[start : start + _STATES_AT_ONCE]
        before = [queue.states[specimen] for specimen in some]

        def take(states: Sequence[ScanState]) -> None:
            for specimen, old, new in zip(some, before, states, strict=True):
                if queue.states[specimen] is old and specimen != self._session.specimen:
                    queue.states[specimen] = new
            self.states_changed.emit()
            self._read_states(queue, start + _STATES_AT_ONCE)

        if some:
            self._reading.submit("", lambda _: [queue.read(specimen) for specimen in some], take)

    def _survey(self) -> None:
        queue = self._session.queue
        if queue is None or self._session.is_blind:
            return
        waiting = (
            s for s, state in queue.states.items() if state.doubt is None and state.is_unfinished
        )
        if (specimen := next(waiting, None)) is None:
            queue.save_notes()
            return

        def work(progress: Progress) -> float:
            scan, model = (
                read_scan(queue.study.scans / specimen),
                AUTO.load_model(queue.study.model_path),
            )
            return doubt_of(Run(AUTO, model, scan).detect(_request(queue), progress))

        def take(doubt: float) -> None:
            queue.note_doubt(specimen, doubt)
            self.states_changed.emit()
            if self._session.worker.is_busy:
                self._idle.start()
            else:
                self._survey()

        self._surveying.submit("", work, take, partial(self._note_problem, queue, specimen))

    def _note_problem(self, queue: Queue, specimen: str, error: Exception) -> None:
        queue.states[specimen] = replace(queue.states[specimen], problem=str(error), doubt=NO_FACE)
        self.states_changed.emit()
        self._idle.start()
        self._settled.start()


def _request(queue: Queue) -> Request:
    return Request(queue.study.template(queue.label_set), {}, queue.study.settings.mm_per_unit)
