"""The parts that every workspace and dialog works with."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QWidget

from facegui.gui.editor import Editor
from facegui.gui.label_view import LabelView
from facegui.gui.lookahead import Lookahead
from facegui.gui.session import Session
from facegui.gui.stage import Stage


@dataclass(frozen=True, eq=False)
class Bench:
    window: QWidget
    session: Session
    editor: Editor
    lookahead: Lookahead
    stage: Stage
    label_view: LabelView
    go_to: Callable[[str], "Workspace"]


class Workspace(QWidget):
    """A right-hand panel, which has the stage to itself between `enter` and `leave`."""

    edits = False  # the labels can be edited in it
    width_hint = 430

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.session = bench, bench.session
        self.is_on = False

    def while_on(self, signal: SignalInstance, run: Callable[[], object]) -> None:
        signal.connect(lambda *_: run() if self.is_on else None)

    def enter(self) -> None:
        pass

    def leave(self) -> None:
        pass
