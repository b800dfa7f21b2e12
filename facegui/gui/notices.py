"""Messages that float over the view. They never take the keyboard, or move the scan."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Literal

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from facegui.core.errors import FaceguiError
from facegui.core.locations import user_folder
from facegui.gui.widgets import button, column, row, text

Level = Literal["info", "warning", "error"]
_COLOURS = {"info": "#24456e", "warning": "#6b4e12", "error": "#7a2a2a"}
_BRIEF_MS = 5000
_LONGEST = 700


class Notices(QWidget):
    def __init__(self, window: QWidget, over: QWidget) -> None:
        super().__init__(window)
        self._over = over
        self._shown: dict[str, QFrame] = {}
        self._stack = column()
        self.setLayout(self._stack)
        over.installEventFilter(self)
        self.hide()

    @property
    def texts(self) -> dict[str, str]:
        return {key: frame.findChildren(QLabel)[0].text() for key, frame in self._shown.items()}

    def post(
        self,
        key: str,
        message: object,
        level: Level = "info",
        choices: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        """Replaces the notice of the same key. Plain information goes away by itself."""
        self.clear(key)
        frame = self._shown[key] = QFrame(self)
        frame.setStyleSheet(
            f".QFrame {{background: {_COLOURS[level]}; border-radius: 6px}} QLabel {{color: white}}"
        )

        def choose(run: Callable[[], object]) -> None:
            self.clear(key)
            run()

        close = button("✕", lambda: self.clear(key))
        close.setFixedWidth(28)
        close.setAccessibleName("Dismiss")
        top = row(text(str(message)[:_LONGEST]), close)
        buttons = [button(title, partial(choose, run)) for title, run in (choices or {}).items()]
        frame.setLayout(column(top, row(*buttons, None)) if buttons else top)
        self._stack.addWidget(frame)
        frame.show()
        if level == "info" and not choices:
            QTimer.singleShot(
                _BRIEF_MS, frame, lambda: self.clear(key) if self._shown.get(key) is frame else None
            )
        self._arrange()

    def fail(self, error: BaseException) -> None:
        if isinstance(error, FaceguiError):
            self.post("failure", error, "error")
        else:
            message = f"Something unexpected went wrong ({type(error).__name__}: {error})."
            self.post("failure", f"{message} Your work is kept. {_logged(error)}", "error")

    def clear(self, *prefixes: str) -> None:
        for key in [key for key in self._shown if key.startswith(prefixes)]:
            frame = self._shown.pop(key)
            self._stack.removeWidget(frame)
            frame.hide()
            frame.deleteLater()
            self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize or event.type() == QEvent.Type.Move:
            self._arrange()
        return False

    def _arrange(self) -> None:
        width = min(self._over.width(), 680)
        self._stack.invalidate()
        corner = self._over.mapTo(self._over.window(), QPoint((self._over.width() - width) // 2, 0))
        self.setGeometry(corner.x(), corner.y(), width, max(self._stack.heightForWidth(width), 0))
        self.setVisible(bool(self._shown))
        self.raise_()


def _logged(error: BaseException) -> str:
    path = user_folder() / "facegui.log"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.handle(
            logging.makeLogRecord({"exc_info": (type(error), error, error.__traceback__)})
        )
        handler.close()
        return f"The details are in {path}."
    return ""
