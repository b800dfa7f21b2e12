"""Learning from checked scans in the background, and offering the result."""

from PySide6.QtCore import QObject, QTimer

from facegui.core.progress import Progress
from facegui.gui.session import Session
from facegui.gui.worker import Lane
from facegui.methods.auto.teaching import Offer
from facegui.study.apprentice import Apprentice
from facegui.study.document import Document

_LATEST = 60  # scans; more teach nothing that these do not
_IDLE_MS = 400


class Learner(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._lane = session, Lane(session.background, rank=1)
        self._apprentice: Apprentice | None = None
        self._declined: tuple[str, ...] = ()
        self._offer: Offer | None = None
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(self._learn)
        session.study_opened.connect(self._start)
        session.scan_opened.connect(self._idle.start)
        session.saver.saved.connect(self._on_saved)

    @property
    def has_offer(self) -> bool:
        return self._offer is not None

    def accept(self) -> None:
        if (offer := self._offer) and (apprentice := self._apprentice):
            self._offer = None
            self._session.notices.clear("study offer")
            self._session.worker.submit(
                "Switching the study's model",
                lambda _: apprentice.adopt(offer.model),
                lambda _: self._use_new_model(),
            )

    def _start(self) -> None:
        queue = self._session.queue
        self._apprentice = Apprentice(queue.study, queue.label_set) if queue else None
        self._offer, self._declined = None, ()

    def _on_saved(self, document: Document) -> None:
        if document is not self._session.document:
            self._idle.start()

    def _learn(self) -> None:
        """The scan on screen is left out: its points may be only half way to where they belong."""
        queue, apprentice = self._session.queue, self._apprentice
        if not (queue and apprentice) or self._session.is_blind:
            return
        checked = [
            s for s, state in queue.states.items() if state.checked and s != self._session.specimen
        ]

        def work(progress: Progress) -> tuple[bool, Offer | None]:
            apprentice.watch(apprentice.latest(checked, _LATEST), progress)
            return apprentice.learn_new_points(), apprentice.offer()

        self._lane.submit("", work, self._take)

    def _take(self, result: tuple[bool, Offer | None]) -> None:
        has_new_points, self._offer = result
        if has_new_points:
            self._session.notices.post("study learned", "Your own landmarks are now proposed.")
            self._session.detect()
        if (offer := self._offer) is None:
            self._session.notices.clear("study offer")
        elif not set(offer.landmarks) <= set(self._declined):
            names = ", ".join(offer.landmarks[:6]) + (" and others" if offer.landmarks[6:] else "")
            self._session.notices.post(
                "study offer",
                f"A model learned from {offer.scans} checked scans proposes {names} better: "
                f"{offer.error_after:.1f} mm from your points in cross-validation, "
                f"against {offer.error_now:.1f} mm.",
                choices={
                    "Switch the study to it": self.accept,
                    "Not now": lambda: self._decline(offer),
                },
            )

    def _decline(self, offer: Offer) -> None:
        self._declined += offer.landmarks

    def _use_new_model(self) -> None:
        self._session.notices.post("study learned", "The study now uses the learned model.")
        self._session.detect("Propose with the new model")
