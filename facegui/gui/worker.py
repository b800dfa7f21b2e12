"""A thread that runs jobs one at a time, and hands their results to the window's thread."""

import itertools
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, Signal

from facegui.core.errors import CancelledError
from facegui.core.progress import Progress

Result = TypeVar("Result")
_PROGRESS_INTERVAL_S = 0.04
_LAST = 1 << 30


@dataclass(eq=False)
class Ticket:
    """Cancelling stops the job at its next progress report, and drops a result already sent."""

    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], None] | None
    title: str
    cancelled: threading.Event = field(default_factory=threading.Event)

    def cancel(self) -> None:
        self.cancelled.set()


class Worker(QThread):
    progressed = Signal(str, float)
    busy_changed = Signal(bool)
    failed = Signal(Exception)  # of jobs that do not handle their own failure
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._queue: queue.PriorityQueue[tuple[int, int, Ticket | None]] = queue.PriorityQueue()
        self._order = itertools.count()
        self._open: set[Ticket] = set()
        self._is_stopped = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._open)

    @property
    def has_titled_work(self) -> bool:
        """A job without a title is one that nobody is waiting for."""
        return any(ticket.title and not ticket.cancelled.is_set() for ticket in self._open)

    def submit(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: Callable[[Exception], None] | None = None,
        *,
        rank: int = 0,
    ) -> Ticket:
        """`work` runs on this thread, lowest rank first; `done` and `failed` on the caller's."""
        ticket = Ticket(work, done, failed, title)
        if not self._is_stopped:
            self._open.add(ticket)
            self._queue.put((rank, next(self._order), ticket))
            self.start()
            self.busy_changed.emit(True)
        return ticket

    def cancel_all(self, *, only_titled: bool = False) -> None:
        for ticket in self._open:
            if ticket.title or not only_titled:
                ticket.cancel()

    def stop(self) -> None:
        """Qt aborts the process if a thread outlives it."""
        self._is_stopped = True
        self.cancel_all()
        self._queue.put((_LAST, 0, None))
        self.wait()

    def run(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        """A method of its own, so that no result stays referenced while the thread waits."""
        if (ticket := self._queue.get()[2]) is None:
            return False
        try:
            progress = self._progress_of(ticket)
            progress(ticket.title, 0.0)
            self._ended.emit(ticket, _Boxed(ticket.work(progress)), None)
        except CancelledError:
            self._ended.emit(ticket, None, None)
        except Exception as error:
            self._ended.emit(ticket, None, error)
        return True

    def _progress_of(self, ticket: Ticket) -> Progress:
        last_time, last_activity = 0.0, ""

        def progress(activity: str, fraction: float) -> None:
            nonlocal last_time, last_activity
            if ticket.cancelled.is_set():
                raise CancelledError
            is_news = (
                activity != last_activity or time.monotonic() - last_time > _PROGRESS_INTERVAL_S
            )
            if ticket.title and is_news:
                last_time, last_activity = time.monotonic(), activity
                self.progressed.emit(activity, fraction)

        return progress

    def _deliver(self, ticket: Ticket, result: "_Boxed | None", error: Exception | None) -> None:
        try:
            if ticket.cancelled.is_set():
                return
            if error is not None:
                (ticket.failed or self.failed.emit)(error)
            elif result is not None:
                ticket.done(result.value)
        finally:
            self._open.discard(ticket)
            self.busy_changed.emit(self.is_busy)


class Lane:
    """Jobs of one purpose. A new one makes the one before it pointless, and cancels it."""

    def __init__(self, worker: Worker, rank: int = 0) -> None:
        self._worker, self._rank = worker, rank
        self._ticket: Ticket | None = None

    def submit(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        self.cancel()
        self._ticket = self._worker.submit(title, work, done, failed, rank=self._rank)

    def cancel(self) -> None:
        if self._ticket:
            self._ticket.cancel()
        self._ticket = None


@dataclass(frozen=True)
class _Boxed:
    """Keeps Qt from converting a list or dict on its way through a signal."""

    value: Any
