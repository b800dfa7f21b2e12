"""The methods that can be asked for by name, and the call that runs one."""

import os
from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from facegui.core.errors import FaceguiError
from facegui.core.landmarks import as_point
from facegui.core.progress import Progress, silent
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.formats.templates import load_template
from facegui.methods.pipeline import Detection, Method, Request, Run

DEFAULT_METHOD = "auto"
_BUILT_IN = {
    "auto": "facegui.methods.auto.stages:AUTO",
    "clement": "facegui.methods.clement.stages:CLEMENT",
    "salah": "facegui.methods.salah.stages:SALAH",
}
_PLUG_INS = "facegui.methods"

FilePath = str | os.PathLike[str]


def method_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(entry_points(group=_PLUG_INS).names)]))


def find_method(name: str) -> Method:
    if name in _BUILT_IN:
        return resolve_name(_BUILT_IN[name])
    for plug_in in entry_points(group=_PLUG_INS, name=name):
        return plug_in.load()
    raise FaceguiError(f"There is no method called {name}; choose {' or '.join(method_names())}.")


def detect(
    scan: Scan,
    method: str | Method = DEFAULT_METHOD,
    *,
    model: FilePath | None = None,
    template: Template | FilePath | None = None,
    held: Mapping[str, Iterable[float]] | None = None,
    mm_per_unit: float | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    progress: Progress = silent,
) -> Detection:
    """Propose landmarks. Where there is no face, `positions` is empty and `failure` says why.

    `held` are points known to be right, which the others follow. `settings` are parameters by
    stage, such as `{"candidates": {"count": 10}}`. The template defaults to the model's own.
    """
    method = find_method(method) if isinstance(method, str) else method
    loaded = method.load_model(None if model is None else Path(model))
    points = {name: as_point(point) for name, point in (held or {}).items()}
    request = Request(template_for(loaded, template), points, mm_per_unit, settings or {})
    return Run(method, loaded, scan).detect(request, progress)


def template_for(model: Any, chosen: Template | FilePath | None) -> Template:
    if chosen is None:
        return getattr(model, "template", None) or load_template()
    return chosen if isinstance(chosen, Template) else load_template(os.fspath(chosen))
