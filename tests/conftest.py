import errno
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from facegui.core.locations import resource
from facegui.formats.landmark_json import labels_path, read_labels
from facegui.formats.ply import encode_ply
from facegui.formats.scans import read_scan
from facegui.geometry.range_image import Grid, mesh_of

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", r"ignore:SoftFileLock\(lifetime")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test touches the settings or label history of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FACEGUI_HOME", str(home))
    monkeypatch.setenv("FACEGUI_RATER", "tester")
    return home


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's scans and head models are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def samples():
    """The bundled simulated scans, each with its true labels."""
    paths = sorted(resource("samples").glob("*.ply"))
    return [(read_scan(path), read_labels(labels_path(path))) for path in paths]


@pytest.fixture(scope="session")
def sample(samples):
    """The one that shows the most of its landmarks."""
    return max(samples, key=lambda each: len(each[1].ground_truth()))


@pytest.fixture
def write_scan():
    """Writes a small sheet, whose bytes are its own for each `mark`, and reads it back."""

    def write(path, mark=None):
        points, triangles = mesh_of(np.zeros((4, 4)), Grid(0, 0, 10.0, 4, 4), 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encode_ply(points, triangles, mark or path.stem))
        return read_scan(path)

    return write


@pytest.fixture
def refuse_writes(monkeypatch):
    """Makes a folder full or read-only, which permissions cannot do for root. Returns the cure."""

    def refuse(folder, code=errno.EROFS):
        folders = [folder]

        def check(path):
            if not isinstance(path, int) and any(Path(path).is_relative_to(f) for f in folders):
                raise OSError(code, os.strerror(code))

        def os_open(path, flags, *rest, real=os.open, **options):
            if flags & os.O_CREAT and code != errno.ENOSPC:
                check(path)
            return real(path, flags, *rest, **options)

        def path_open(path, mode="r", *rest, real=Path.open, **options):
            if "r" not in mode and code == errno.ENOSPC and any(map(path.is_relative_to, folders)):
                real(path, "ab").close()  # a full disk still creates empty files
            if "r" not in mode:
                check(path)
            return real(path, mode, *rest, **options)

        monkeypatch.setattr(os, "open", os_open)
        monkeypatch.setattr(Path, "open", path_open)
        return folders.clear

    return refuse
