"""Other people's tools, each in a Python environment of its own outside the checkout."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path


def peer_python(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment with these pinned requirements, made when missing."""
    wanted = "\n".join([sys.version, *sorted(requirements)])
    home = Path(os.environ.get("FACEGUI_PEERS") or user_cache_path("facegui-peers"))
    folder = home / f"{name}-{hashlib.sha256(wanted.encode()).hexdigest()[:8]}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    finished = folder / "installed.txt"  # written last, so that a broken install is made again
    if not (finished.exists() and python.exists()):
        uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
        if uv is None:
            raise SystemExit(f"Installing {name} needs uv: pip install uv")
        subprocess.run([uv, "venv", "-q", "--clear", "-p", sys.executable, folder], check=True)
        subprocess.run([uv, "pip", "install", "-q", "-p", python, *requirements], check=True)
        finished.write_text(wanted)
    return python
