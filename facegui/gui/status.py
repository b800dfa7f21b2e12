"""The foot of the window: what to do next, what is being worked on, and whether all is saved."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from facegui.gui.session import Session
from facegui.gui.widgets import button, configured, text

_QUIET_MS = 150  # quicker jobs show no bar


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.hint, self.activity, self.saved = text(), text(dim=True), text(dim=True)
        for label in (self.hint, self.activity, self.saved):
            label.setWordWrap(False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar, self.cancel = (
            configured(QProgressBar(), maximumWidth=140, textVisible=False),
            button("Cancel", session.cancel),
        )
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)  # or the view would jump
        self.setContentsMargins(6, 0, 6, 0)
        self.addWidget(self.hint, 1)
        for widget in (self.activity, self.bar, self.cancel, self.saved):
            self.addPermanentWidget(widget)
        self._soon = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._soon.timeout.connect(self._show_work)
        for worker in (session.worker, session.background):
            worker.progressed.connect(self._progress)
            worker.busy_changed.connect(
                lambda _: self._soon.start() if self._is_working else self._show_work()
            )
        for signal in (session.saver.state_changed, session.scan_opened):
            signal.connect(self._show_saved)
        self._show_work()

    @property
    def _is_working(self) -> bool:
        return self._session.worker.has_titled_work or self._session.background.has_titled_work

    def _progress(self, activity: str, fraction: float) -> None:
        self.activity.setText(activity[:70])
        self.bar.setValue(round(100 * fraction))

    def _show_work(self) -> None:
        for widget in (self.activity, self.bar, self.cancel):
            widget.setVisible(self._is_working)

    def _show_saved(self) -> None:
        saver, document = self._session.saver, self._session.document
        is_on_disk = bool(document and document.store.base)
        self.saved.setText(
            "NOT SAVED"
            if saver.failing
            else "Saving…"
            if saver.pending
            else "Saved"
            if is_on_disk
            else ""
        )
