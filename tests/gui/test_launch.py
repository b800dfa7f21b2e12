"""The installed command, as a process of its own."""

import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

import facegui
from facegui.formats.landmark_json import labels_path

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "facegui"]


def run(*arguments, **changes):
    environment = {k: v for k, v in (os.environ | changes).items() if v and k != "WAYLAND_DISPLAY"}
    return subprocess.run(
        [*COMMAND, *arguments], env=environment, capture_output=True, text=True, timeout=240
    )


@pytest.mark.parametrize(
    "fault",
    [
        {"DISPLAY": ""},
        {"QT_QPA_PLATFORM": "none"},
        {"QT_QPA_PLATFORM": "offscreen"},
        {"MESA_GL_VERSION_OVERRIDE": "2.1"},
    ],
    ids=str,
)
def test_without_a_window_the_scan_is_landmarked_anyway(scan, fault):
    result = run(scan, **fault)
    assert result.returncode == 0 and "No window" in result.stderr
    assert str(labels_path(scan)) in result.stdout and labels_path(scan).exists()


def test_without_a_window_or_a_scan_a_sample_is(private_home):
    result = run(DISPLAY="")
    assert (
        result.returncode == 0
        and str(next(private_home.rglob("*.landmarks.json"))) in result.stdout
    )


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_real_key_press_survives_the_process_being_stopped(scan, stop):
    scan = scan.rename(scan.with_name(f"stop{stop:d}.ply"))
    with subprocess.Popen([*COMMAND, scan]) as process:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", scan.name]
            window = subprocess.check_output(search, text=True, timeout=240).split()[0]
            deadline = time.monotonic() + 240
            while not labels_path(scan).exists() and time.monotonic() < deadline:
                subprocess.run(["xdotool", "windowfocus", window, "key", "a"], check=True)
                time.sleep(0.3)
        finally:
            process.send_signal(stop)
    assert process.returncode == (0 if stop == signal.SIGTERM else -stop)
    assert facegui.read_labels(labels_path(scan)).checked_count == 14


def test_a_wheel_holds_every_module_and_resource(tmp_path):
    source, skipped = tmp_path / "source", shutil.ignore_patterns("__pycache__")
    for folder in ("facegui", "resources"):
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    files = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "uv", "build", "-q", "--wheel", "-o", tmp_path, source], check=True
    )
    packed = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert set(files) <= {name.replace("facegui_resources/", "resources/") for name in packed}
