"""The bundled simulated scans, copied to where their labels can be saved."""

from pathlib import Path

from facegui.core.errors import blaming
from facegui.core.locations import resource, user_folder
from facegui.formats.atomic import write_atomically
from facegui.study.discovery import find_scans


def sample_scans() -> list[Path]:
    """Without labels, to try labelling on."""
    folder = _copy("samples", "*.ply")
    return [folder / name for name in find_scans(resource("samples"))]


def sample_study() -> Path:
    """The same scans with their true landmarks, to try evaluation and audits on."""
    return _copy("sample study", "*.*")


def _copy(name: str, pattern: str) -> Path:
    folder = user_folder() / name
    for source in resource("samples").glob(pattern):
        with blaming(folder):
            if not (folder / source.name).exists():
                write_atomically(folder / source.name, source.read_bytes())
    return folder
