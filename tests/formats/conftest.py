import io

import numpy as np
import pytest
from PIL import Image

from facegui.core.errors import FileError
from facegui.core.scan import Scan
from facegui.formats.scans import read_scan


@pytest.fixture(scope="session")
def patch():
    """A small bumpy sheet whose coordinates are exact in float32 and in short decimals."""
    row, column = np.divmod(np.arange(12), 4)
    vertices = np.column_stack([column * 1.5, row * 2.25, (row * column) % 3 * 0.125])
    corner = np.flatnonzero((row < 2) & (column < 3))[:, None]
    triangles = np.concatenate([corner + np.array([0, 1, 5]), corner + np.array([0, 5, 4])])
    colours = np.random.default_rng(0).integers(0, 256, (12, 3), np.uint8)
    return Scan(vertices, triangles, colours)


@pytest.fixture
def opened(tmp_path):
    def save_and_read(name, content):
        (tmp_path / name).unlink(missing_ok=True)  # overwriting waits for the disk
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scan(tmp_path / name)

    return save_and_read


@pytest.fixture
def refusal(opened, tmp_path):
    """The cause given for a file that must not open."""

    def cause(name, content):
        with pytest.raises(FileError) as caught:
            opened(name, content)
        assert caught.value.path == tmp_path / name
        return caught.value.cause

    return cause


@pytest.fixture
def picture(tmp_path):
    def save(name, colour="red"):
        encoded = io.BytesIO()
        Image.new("RGB", (4, 4), colour).save(encoded, "PNG")
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(encoded.getvalue())
        return encoded.getvalue()

    return save
