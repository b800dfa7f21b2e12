"""Where bundled files live, and where facegui keeps a user's own."""

import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path


def resource(*parts: str) -> Path:
    return Path(str(files("facegui_resources").joinpath("/".join(parts))))


def user_folder() -> Path:
    """Holds earlier states of labels, copies of the samples and the settings."""
    chosen = os.environ.get("FACEGUI_HOME")
    return Path(chosen) if chosen else user_data_path("facegui", appauthor=False)
