"""Rebuild the shipped models from the head models. Every step is seeded.

Usage: python scripts/rebuild_models.py HEAD_MODELS [auto] [average_face] [clement] [salah]
"""

import sys
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from facegui.cli.console import progress_bar
from facegui.formats.model_archive import shipped_model

_MODELS = ("auto", "average_face", "clement", "salah")  # the others rest on the first


def main(head_models: Path, names: list[str]) -> None:
    for name in names or _MODELS:
        rebuild = import_module(f"facegui.simulation.rebuild_{name}").rebuild
        # Sums come out in the last digit by how many threads share them.
        with threadpool_limits(1), progress_bar() as progress:
            rebuild(head_models, shipped_model(name), progress)
        print(shipped_model(name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
