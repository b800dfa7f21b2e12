"""Choosing a template, or making one: names, order, definitions and left-right pairs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from facegui.core.errors import FileError
from facegui.core.template import Definition, Template
from facegui.formats.templates import built_in_templates, load_template, write_template
from facegui.gui.dialogs.choosing import choose_file, choose_new_file
from facegui.gui.widgets import Dialog, button, choice, column, row, text

_COLUMNS = ("Name", "Title", "Its left partner", "Definition")
_START_FROM = "Start from…"


class TemplateEditor(QWidget):
    def __init__(self, template: Template) -> None:
        super().__init__()
        self.name, self.table = QLineEdit(), QTableWidget(0, len(_COLUMNS))
        self.table.setHorizontalHeaderLabels(_COLUMNS)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(1, 170)
        self.table.setWordWrap(False)
        self.start = choice([_START_FROM, *built_in_templates(), "an empty list", "a file…"])
        self.start.textActivated.connect(self._start_from)
        buttons = row(
            button("Add", self.add),
            button("Remove", lambda: self.table.removeRow(self.table.currentRow())),
            button("Up", lambda: self._move(-1)),
            button("Down", lambda: self._move(1)),
            None,
            button("Save as a file…", self._save),
        )
        self.setLayout(column(row("Name", self.name, self.start), self.table, buttons))
        self._show(template)

    def template(self) -> Template:
        """Raises ValueError, with what is wrong."""
        rows = [cells for cells in map(self._cells, range(self.table.rowCount())) if any(cells)]
        if not all(cells[0] for cells in rows):
            raise ValueError("Every landmark needs a name.")
        landmarks = tuple(
            Definition(name, title, definition) for name, title, _, definition in rows
        )
        pairs = tuple((name, partner) for name, _, partner, _ in rows if partner)
        starters = tuple(name for name in self._starters if any(cells[0] == name for cells in rows))
        name = self.name.text().strip() or "own"
        made, built_in = Template(name, landmarks, pairs, starters), built_in_templates().get(name)
        if built_in and (landmarks, set(pairs)) == (built_in.landmarks, set(built_in.pairs)):
            return built_in
        return Template(f"{name}-own", landmarks, pairs, starters) if built_in else made

    def add(self) -> None:
        at = self.table.currentRow() + 1 or self.table.rowCount()
        self.table.insertRow(at)
        self._set_cells(at, [""] * len(_COLUMNS))
        self.table.setCurrentCell(at, 0)
        self.table.setFocus()
        self.table.edit(self.table.currentIndex())

    def _show(self, template: Template) -> None:
        self._starters, partners = template.starters, dict(template.pairs)
        self.name.setText(template.name)
        self.table.setRowCount(len(template.landmarks))
        for at, each in enumerate(template.landmarks):
            self._set_cells(
                at, [each.name, each.title, partners.get(each.name, ""), each.definition]
            )

    def _start_from(self, chosen: str) -> None:
        self.start.setCurrentIndex(0)
        if chosen in built_in_templates():
            self._show(load_template(chosen))
        elif chosen.endswith("file…"):
            choose_file(
                self, "Template", "Templates (*.json)", lambda path: self._show(load_template(path))
            )
        elif chosen != _START_FROM:
            self.name.setText("own")
            self.table.setRowCount(0)
            self.add()

    def _move(self, by: int) -> None:
        at = self.table.currentRow()
        if at >= 0 and 0 <= at + by < self.table.rowCount():
            own, other = self._cells(at), self._cells(at + by)
            self._set_cells(at, other)
            self._set_cells(at + by, own)
            self.table.setCurrentCell(at + by, self.table.currentColumn())

    def _cells(self, at: int) -> list[str]:
        items = (self.table.item(at, index) for index in range(len(_COLUMNS)))
        return [item.text().strip() if item else "" for item in items]

    def _set_cells(self, at: int, cells: list[str]) -> None:
        for index, cell in enumerate(cells):
            self.table.setItem(at, index, QTableWidgetItem(cell))

    def _save(self) -> None:
        def write(path: Path) -> None:
            try:
                write_template(path, self.template())
            except ValueError as error:
                raise FileError(path, f"it was not written, as {error}") from error

        choose_new_file(self, "Save the template", f"{self.name.text()}.json", write)


def edit_template(parent: QWidget, template: Template, use: Callable[[Template], None]) -> None:
    editor = TemplateEditor(template)
    about = text(
        "Checked points are never dropped. "
        "In a folder, your own points are proposed once you have placed them on one scan.",
        dim=True,
    )
    Dialog(
        parent, "Template", "Use it", lambda: use(editor.template()), editor, about, size=(820, 560)
    )
