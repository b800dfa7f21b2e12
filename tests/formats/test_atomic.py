import errno
import os
import stat
import sys

import pytest

from facegui.core.errors import FileError
from facegui.formats.atomic import write_atomically


@pytest.fixture
def target(tmp_path):
    write_atomically(tmp_path / "new folder" / "a.json", b"old")
    return tmp_path / "new folder" / "a.json"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_full_disk_is_reported_and_keeps_the_old_content(target, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match=r"a\.json: no space left"):
        write_atomically(target, b"new")
    assert contents(target.parent) == {"a.json": b"old"}


def test_the_last_check_can_prevent_the_write(target):
    def changed_meanwhile():
        raise FileError(target, "changed")

    with pytest.raises(FileError, match="changed"):
        write_atomically(target, b"new", changed_meanwhile)
    assert contents(target.parent) == {"a.json": b"old"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and modes")
def test_links_and_permissions_survive(target, tmp_path):
    target.chmod(0o660)
    (tmp_path / "link").symlink_to(target)
    write_atomically(tmp_path / "link", b"new")
    assert contents(target.parent) == {"a.json": b"new"}
    assert stat.S_IMODE(target.stat().st_mode) == 0o660


def test_a_folder_in_the_way_is_reported(target):
    with pytest.raises(FileError, match="new folder"):
        write_atomically(target.parent, b"new")
    assert contents(target.parent) == {"a.json": b"old"}
