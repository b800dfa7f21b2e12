"""Labelling, which is what the window opens on."""

from facegui.gui.bench import Bench, Workspace
from facegui.gui.panels.editing import EditingPanel
from facegui.gui.widgets import column


class Label(Workspace):
    edits = True
    width_hint = 400

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.panel = EditingPanel(bench.session, bench.editor, bench.label_view, bench.stage.main)
        layout = column(self.panel)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
