"""Reading a scan and detecting on it, as the workers do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from numba.core import event

from facegui.core.errors import CancelledError, blaming
from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.formats.scans import read_scan
from facegui.geometry.proximity import closest_points, section
from facegui.gui.viewport.mesh import DisplayMesh
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Detection, Request, Run
from facegui.study.misfits import find_misfits
from facegui.study.queue import NO_FACE, file_stamp
from facegui.study.study import Study

_KERNELS = 30  # about as many as a first launch compiles


@dataclass(eq=False)
class Loaded:
    """`run` belongs to one worker at a time."""

    scan: Scan
    mesh: DisplayMesh
    stamp: str = ""
    run: Run | None = None

    def detect(self, study: Study, request: Request, progress: Progress) -> Detection:
        model = AUTO.load_model(study.model_path)
        if self.run is None or self.run.model.identity != model.identity:
            self.run = Run(AUTO, model, self.scan, self.mesh.surface)
        with reporting_compilation(progress):
            return self.run.detect(request, progress)


def load(study: Study, specimen: str, progress: Progress) -> Loaded:
    path = study.scans / specimen
    stamp = file_stamp(path)
    with reporting_compilation(progress):
        scan = read_scan(path)
        progress(f"Preparing {path.name}", 0.5)
        with blaming(path):
            loaded = replace(prepare(scan), stamp=stamp)
    study.adopt_orphans(scan, specimen)
    return loaded


def prepare(scan: Scan) -> Loaded:
    mesh = DisplayMesh.of(scan)
    # The window's own thread calls these while editing, and must not be the one to load them.
    points, triangle = mesh.surface.points, mesh.surface.triangles[:1]
    closest_points(points, triangle, points[:1], 1.0)
    section(points, triangle, points[0], points[0], 1.0)
    find_misfits({})
    return Loaded(scan, mesh)


def doubt_of(detection: Detection) -> float:
    if detection.frame is None:
        return NO_FACE
    errors = (proposal.expected_error or 0.0 for proposal in detection.proposals.values())
    return max(errors, default=0.0) * detection.frame.scale


class _CompilationReporter(event.Listener):
    compiled = 0

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("facegui"):
            _CompilationReporter.compiled += 1
            try:
                share = min(self.compiled / _KERNELS, 0.97)
                self._progress("Compiling for this computer, on the first launch only", share)
            except CancelledError:
                return  # numba is left to finish, and the job stops at its next report

    def on_end(self, ended: event.Event) -> None:
        pass


@contextmanager
def reporting_compilation(progress: Progress) -> Iterator[None]:
    with event.install_listener("numba:compile", _CompilationReporter(progress)):
        yield
