"""Starting the window, or finding out beforehand that there can be none."""

import gc
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from facegui.core.errors import FaceguiError

if TYPE_CHECKING:
    from facegui.core.scan import Scan
    from facegui.gui.window import Window

_PROBE_S = 30
_SWITCH_S = 0.001  # how long a worker may keep the interpreter from the window's thread


class NoWindowError(FaceguiError):
    """There is no display, or no OpenGL that VTK can draw with."""


def run_window(path: Path | None, labels: Path | None = None, *, tour: bool = False) -> int:
    def start(window: "Window") -> None:
        if path:
            window.open_path(path, labels)
        if tour:
            window.go_to("Tour")

    return run_with(start)


def show(scan: "Scan", *layers: Any, **named: Any) -> None:
    """Open the inspector on a scan, and return when it is closed.

    Each further argument is a layer, a detection, a mapping of landmark names to positions, or
    an array with a value for each vertex. Keywords name them.
    """
    from facegui.study.foreign_layers import as_layers

    things = {f"layer {index}": thing for index, thing in enumerate(layers, 1)} | named
    shown = [layer for name, thing in things.items() for layer in as_layers(name, thing, scan)]

    def start(window: "Window") -> None:
        inspector: Any = window.go_to("Inspect")
        window.session.show_scan(scan, lambda: inspector.left.add_layers(shown) if shown else None)

    run_with(start)


def run_with(start: Callable[["Window"], None]) -> int:
    probe = _start_probe()  # runs on another core while this one imports
    gc.disable()  # imports make no garbage, and looking for it costs a fifth of the launch
    try:
        from PySide6.QtWidgets import QApplication

        from facegui.gui.window import Window
    except ImportError as error:
        raise NoWindowError(f"a system library is missing ({error}).") from error
    finally:
        gc.freeze()
        gc.enable()
        problem = _verdict(probe)
    if problem:
        raise NoWindowError(problem)

    application = QApplication.instance() or QApplication(["facegui"])
    window, hook = Window(), sys.excepthook
    sys.excepthook = lambda kind, error, trace: window.notices.fail(error)
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(each, lambda *_: window.close()) for each in stops]
    window.startTimer(250)  # Python sees a signal only while it runs
    try:
        with responsive_process():
            start(window)
            window.show()
            return application.exec()
    finally:
        sys.excepthook = hook
        for each, handler in zip(stops, handlers, strict=True):
            signal.signal(each, handler)


@contextmanager
def responsive_process() -> Iterator[None]:
    """Keeps workers, their maths libraries and the garbage collector from stalling the window."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_S)
    gc.freeze()
    try:
        with threadpool_limits(1):
            yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)


def _start_probe() -> subprocess.Popen[str] | None:
    """In another process, because Qt aborts when it cannot open a display."""
    if (widgets := sys.modules.get("PySide6.QtWidgets")) and widgets.QApplication.instance():
        return None
    if sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    ):
        raise NoWindowError("there is no display.")
    command = [sys.executable, "-P", str(Path(__file__).with_name("probe.py"))]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def _verdict(probe: subprocess.Popen[str] | None) -> str | None:
    if probe is None:
        return None
    try:
        answer = probe.communicate(timeout=_PROBE_S)[0].strip()
    except subprocess.TimeoutExpired:
        probe.kill()
        return "the display does not answer."
    if probe.returncode:
        return answer or "Qt cannot use the display. On Linux, scripts/run names missing libraries."
    return None
