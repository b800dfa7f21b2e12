"""The real window: launch, stalls, frame rates, and a study of 500 scans. Needs a display."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyvista as pv
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication
from pyvistaqt import QtInteractor

from benchmarks.data import HEAD_MODELS, UNSEEN_SEED, print_table, subdivided
from facegui.core.locations import resource
from facegui.core.progress import silent
from facegui.formats.scans import read_scan
from facegui.gui.launch import responsive_process
from facegui.simulation.conditions import PLAIN
from facegui.simulation.studies import Simulator, write_study
from tests.gui.driver import User

_SAMPLE = resource("samples", "1-adult.ply")
_STUDY_SCANS, _LISTED_SCANS = 500, 10_000
_LOOKING_S = 0.3  # at each scan, before the key that confirms it
_LAUNCH = """
import sys, time
from facegui.gui import launch
started, ticks, proposed = float(sys.argv[2]), [], []
def start(window):
    from PySide6.QtCore import Qt, QTimer
    def tick():
        if window.windowHandle().isExposed():
            ticks.append(time.time() - started)
        if proposed:
            print(ticks[0], ticks[-1], max(b - a for a, b in zip(ticks, ticks[1:])), flush=True)
            timer.stop()
            window.close()
    def drawn():
        if window.session.detection:
            proposed.append(True)
    timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    window.bench.stage.main.frame_drawn.connect(drawn)
    window.open_path(launch.Path(sys.argv[1]))
launch.run_with(start)
"""
Row = tuple[str, str]


def main() -> None:
    application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["FACEGUI_HOME"] = str(folder / "home")
        parts = {
            "launch": _launch,
            "study": _study,  # before any other window adds to the memory
            "usual": _usual,
            "huge": _huge,
            "list": _listing,
        }
        chosen = [part for part in sys.argv[1:] if part in parts] or parts
        with responsive_process():
            print_table(
                "The window",
                ("Work", "Measured"),
                (row for part in chosen for row in parts[part](folder)),
            )
    application.processEvents()


def _launch(folder: Path) -> Iterator[Row]:
    def once() -> list[float]:
        command = [sys.executable, "-c", _LAUNCH, str(_SAMPLE), str(time.time())]
        return [float(each) for each in subprocess.check_output(command, text=True).split()[:3]]

    once()
    visible, proposals, stall = np.median([once() for _ in range(3)], axis=0)
    yield "Launch to a visible window; to proposals", f"{visible:.1f} s; {proposals:.1f} s"
    yield (
        "Longest stall after the first frame of a launch, 100k triangles",
        f"{1000 * stall:.0f} ms",
    )


def _usual(folder: Path) -> Iterator[Row]:
    yield from _one_scan(folder, _SAMPLE, "100k")


def _huge(folder: Path) -> Iterator[Row]:
    path = _textured_obj(folder)
    yield from _one_scan(folder, path, "2M textured")


def _one_scan(folder: Path, source: Path, size: str) -> Iterator[Row]:
    user, path = User().open(resource("samples", "6-glasses.ply")), folder / source.name
    if not path.exists():
        path.write_bytes(source.read_bytes())
    with _longest_stall() as stall:
        user.open(path)
    yield f"Longest stall while loading and detecting, {size}", f"{stall[0]:.0f} ms"
    with _longest_stall() as stall:
        user.pause(1.0)
    yield f"Longest stall on coming to full detail, {size}", f"{stall[0]:.0f} ms"
    start = user.pixel_of("prn")
    with _longest_stall() as stall:
        user.down(start)
        rate = _rate(lambda step: user.move(start + np.array([8 + step % 20, 0])))
        user.up(start)
        user.press("Right", "Return", "Ctrl+Z", "Ctrl+R")
    yield f"Dragging, {size}", f"{rate:.0f} frames a second"
    yield f"Longest stall while editing, {size}", f"{stall[0]:.0f} ms"
    corner = np.array([20, 20])
    user.down(corner)
    rate = _rate(lambda step: user.move(corner + np.array([8 + step % 40, 0])))
    user.up(corner)
    plain = _plain_pyvista_rate(user)
    yield f"Orbiting, {size}", f"{rate:.0f} frames a second, {rate / plain:.1f} times plain PyVista"
    surfaces, names = user.window.bench.label_view.surfaces, ("Saliency", "Shape index")
    for name in names:
        user.run(name)
    rate = _rate(lambda step: surfaces.choose(names[step % 2]))
    yield (
        f"Switching a computed heatmap, {size}",
        f"{1000 / rate:.0f} ms, against PyVista's frame of {1000 / plain:.0f} ms",
    )
    user.quit()


def _study(folder: Path) -> Iterator[Row]:
    conditions = replace(
        PLAIN, model="ict", scanner="fused", pitch_mm=1.45, triangle_mm=0, colour=False
    )
    scans = Path(os.environ.get("FACEGUI_BENCHMARK_SCANS") or folder / "study")
    if not scans.exists():
        write_study(
            Simulator(HEAD_MODELS, UNSEEN_SEED, conditions=conditions),
            scans,
            _STUDY_SCANS,
            -1,
            silent,
        )
    for labels in scans.glob("*.json"):
        labels.unlink()
    user, times, memory, triangles = User().open(scans), [], [], []
    drawn: list[str] = []
    user.viewport.frame_drawn.connect(
        lambda: drawn.append(user.session.specimen if user.session.detection else "")
    )
    for specimen in user.session.queue.specimens[1:]:
        user.pause(_LOOKING_S)
        started = time.perf_counter()
        user.press("A", settle=False)
        if user.session.wanted != specimen:  # an estimate over a hole is never confirmed in bulk
            user.press("Shift+X", *["Return"] * 14, "N", settle=False)
        user.wait(lambda specimen=specimen: drawn[-1:] == [specimen])
        times.append(time.perf_counter() - started)
        memory.append(
            int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        )
        triangles.append(len(user.session.loaded.scan.triangles))
    user.quit()
    median, slow = 1000 * np.percentile(times, [50, 95])
    yield (
        f"Next scan on screen with proposals, {len(times)} times, "
        f"{np.median(triangles) / 1000:.0f}k triangles",
        f"median {median:.0f} ms, 95% within {slow:.0f} ms",
    )
    fifths = ", ".join(f"{part.mean():.0f}" for part in np.array_split(np.array(memory), 5))
    yield "Memory over each fifth of that run; at most", f"{fifths} MB; {max(memory):.0f} MB"


def _listing(folder: Path) -> Iterator[Row]:
    for index in range(_LISTED_SCANS):
        path = folder / "many" / str(index // 500) / f"scan{index}.ply"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(_SAMPLE)
    user, started = User(), time.perf_counter()
    user.window.open_path(folder / "many")
    user.wait(lambda: user.window.scan_list.table.model().rowCount() == _LISTED_SCANS)
    yield f"Listing {_LISTED_SCANS:,} scans", f"{time.perf_counter() - started:.2f} s"
    user.quit()


@contextmanager
def _longest_stall() -> Iterator[list[float]]:
    """In ms: the longest gap between the ticks of a 5 ms timer."""
    ticks, longest = [time.perf_counter()], [0.0]
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield longest
    timer.stop()
    longest[0] = 1000 * float(np.diff([*ticks, time.perf_counter()]).max())


def _rate(step: Callable[[int], None], seconds: float = 1.5) -> float:
    started, count = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        step(count := count + 1)
        QApplication.processEvents()
    return count / (time.perf_counter() - started)


def _plain_pyvista_rate(user: User) -> float:
    scan, plain = user.session.loaded.scan, QtInteractor(multi_samples=0)
    plain.resize(user.viewport.size())
    plain.add_mesh(
        pv.PolyData.from_regular_faces(scan.vertices, scan.triangles), smooth_shading=True
    )
    plain.view_xy()
    plain.show()
    user.pause(0.5)
    rate = _rate(lambda step: (plain.camera.Azimuth(1), plain.render()))
    plain.close()
    user.focus()
    return rate


def _textured_obj(folder: Path) -> Path:
    points, faces = subdivided(read_scan(_SAMPLE), 2_000_000)
    Image.effect_noise((4096, 4096), 30).convert("RGB").save(folder / "skin.jpg")
    (folder / "huge.mtl").write_text("newmtl skin\nmap_Kd skin.jpg\n")
    uv = (points[:, :2] - points[:, :2].min(axis=0)) / np.ptp(points[:, :2], axis=0)
    with (folder / "huge.obj").open("w") as file:
        file.write("mtllib huge.mtl\nusemtl skin\n")
        for line, rows in (
            ("v %.4f %.4f %.4f\n", points),
            ("vt %.5f %.5f\n", uv),
            ("f %d/%d %d/%d %d/%d\n", np.repeat(faces + 1, 2, axis=1)),
        ):
            file.write(line * len(rows) % tuple(rows.ravel().tolist()))
    return folder / "huge.obj"


if __name__ == "__main__":
    main()
