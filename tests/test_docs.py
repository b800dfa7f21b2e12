"""The manual's examples run as they are printed, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from facegui.core.locations import resource

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLOSE_WHEN_SHOWN = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
def look():
    for window in QApplication.topLevelWidgets():
        board = getattr(window, "workspaces", {}).get("Inspect")
        if board and board.left.board.list.count() == 2 and window.bench.stage.main.colouring:
            print(window.bench.stage.main.colouring.layer.name)
            window.close()
application, timer = QApplication([]), QTimer(interval=50)
timer.timeout.connect(look)
timer.start()
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


@pytest.fixture
def python(tmp_path):
    (tmp_path / "scans").mkdir()
    for name in ("face.ply", "scans/a.ply"):
        shutil.copy(resource("samples", "3-child.ply"), tmp_path / name)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(
            command, cwd=tmp_path, env=environment, text=True, timeout=240
        )

    return run


def test_the_python_example(python):
    assert len(python("-c", blocks("scripting.md", "python")[0]).splitlines()) == 14


def test_the_command_line_example(python, tmp_path):
    for line in blocks("scripting.md", "sh")[0].splitlines():
        python("-m", *shlex.split(line))
    assert (tmp_path / "proposals.csv").read_text().count("proposed") >= 28


def test_show(python):
    assert (
        python("-c", CLOSE_WHEN_SHOWN + blocks("inspecting.md", "python")[0]).split()[0] == "height"
    )


def test_the_plug_in_is_found_through_its_entry_point(python, tmp_path):
    (tmp_path / "nose.py").write_text(blocks("inspecting.md", "python")[1])
    installed = tmp_path / "nose-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: nose\nVersion: 1\n")
    entry = blocks("inspecting.md", "toml")[0].replace("project.entry-points.", "").replace('"', "")
    (installed / "entry_points.txt").write_text(entry)
    assert "1 landmarks proposed" in python(
        "-m", "facegui", "detect", "face.ply", "--method", "nose"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
