"""A stage's parameters as a form, made from its signature."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, get_args, get_origin, get_type_hints

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from facegui.gui.widgets import choice, configured, tick_box, tip
from facegui.methods.pipeline import Stage


class ParameterForm(QWidget):
    changed = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.fields: dict[str, QWidget] = {}

    def show_stage(self, stage: Stage | None, values: Mapping[str, Any]) -> None:
        while self._form.rowCount():
            self._form.removeRow(0)
        self.fields = {}
        hints, documentation = (
            (get_type_hints(stage), inspect.getdoc(stage) or "") if stage else ({}, "")
        )
        for name, value in values.items():
            field = self.fields[name] = _field(
                value, hints.get(name), partial(self.changed.emit, name)
            )
            if found := re.search(rf"^{name}: (.*(?:\n +.*)*)", documentation, re.M):
                field.setToolTip(tip(" ".join(found[1].split())))
            self._form.addRow(name.replace("_", " ").capitalize(), field)


def _field(value: Any, hint: Any, changed: Callable[[Any], None]) -> QWidget:
    if get_origin(hint) is Literal:
        options = get_args(hint)
        box = choice(map(str, options))
        box.setCurrentIndex(options.index(value))
        box.currentIndexChanged.connect(lambda index: changed(options[index]))
        return box
    if isinstance(value, bool):
        tick = tick_box("")
        tick.setChecked(value)
        tick.toggled.connect(changed)
        return tick
    if isinstance(value, int | float):
        is_whole = isinstance(value, int) and hint is not float
        number: Any = (
            QSpinBox() if is_whole else QDoubleSpinBox(decimals=4 if abs(value) < 1 else 2)
        )
        number.setRange(-(10**6) if value < 0 else 0, 10**6)
        number.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        number.setKeyboardTracking(False)
        number.setValue(value)
        number.valueChanged.connect(changed)
        return number
    line = configured(QLineEdit(str(value)), enabled=isinstance(value, str))
    line.editingFinished.connect(lambda: changed(line.text()))
    return line
