import pytest

from facegui.core.errors import FileError
from facegui.formats.exchange.files import read_specimens


@pytest.fixture
def read(tmp_path):
    """The name says nothing of the format, so that content has to decide."""

    def save_and_read(content):
        (tmp_path / "points").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_specimens(tmp_path / "points")

    return save_and_read


@pytest.fixture
def points(read):
    def names_and_positions(content):
        (specimen,) = read(content)
        return [(slot.name, slot.position) for slot in specimen.slots]

    return names_and_positions


@pytest.fixture
def cause(read):
    def of_refusal(content):
        with pytest.raises(FileError, match="points: ") as caught:
            read(content)
        return caught.value.cause

    return of_refusal
