"""Landmark 3D face scans.

>>> scan = facegui.read_scan("face.obj")  # doctest: +SKIP
>>> facegui.detect(scan).positions["prn"]  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facegui.core.errors import FaceguiError as FaceguiError
    from facegui.core.scan import Scan as Scan
    from facegui.formats.landmark_json import read_labels as read_labels
    from facegui.formats.scans import read_scan as read_scan
    from facegui.gui.launch import show as show
    from facegui.methods.registry import detect as detect

# Imported on first use, so that `facegui --help` does not wait for numba.
_HOMES = {
    "FaceguiError": "facegui.core.errors",
    "Scan": "facegui.core.scan",
    "detect": "facegui.methods.registry",
    "show": "facegui.gui.launch",
    "read_labels": "facegui.formats.landmark_json",
    "read_scan": "facegui.formats.scans",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facegui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
