import shutil

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QApplication

from facegui.core.locations import resource
from facegui.formats.ply import encode_ply
from facegui.simulation.shapes import ellipsoid
from tests.gui.driver import User


@pytest.fixture
def launch(qtbot):
    """Opens windows, and fails the test if one leaves a thread running."""
    users = []
    yield lambda: users.append(User()) or users[-1]
    for each in users:
        each.session.saver.pending.clear()
        each.quit()
        assert not any(thread.isRunning() for thread in each.window.findChildren(QThread))
        each.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(launch):
    return launch()


@pytest.fixture
def scan(tmp_path):
    """With a space and letters that are not Latin in its name."""
    return shutil.copy(resource("samples", "3-child.ply"), tmp_path / "лицо 顔.ply")


@pytest.fixture
def ball(tmp_path):
    (tmp_path / "ball.ply").write_bytes(encode_ply(*ellipsoid(80, 24), ""))
    return tmp_path / "ball.ply"


@pytest.fixture
def folder(tmp_path):
    """Four scans without labels, one of them in a subfolder."""
    (tmp_path / "study" / "more").mkdir(parents=True)
    for source, name in (
        ("3-child", "a"),
        ("6-glasses", "b"),
        ("2-smile", "c"),
        ("1-adult", "more/d"),
    ):
        shutil.copy(resource("samples", f"{source}.ply"), tmp_path / "study" / f"{name}.ply")
    return tmp_path / "study"
