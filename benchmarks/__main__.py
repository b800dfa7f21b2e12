"""Every benchmark, or those named, one after another: python -m benchmarks [NAME]..."""

import subprocess
import sys
from functools import partial

from benchmarks.data import run_parts

_NAMES = (
    "peers", "accuracy", "speed", "window", "study", "misfits", "clement", "salah", "recognition",
)  # fmt: skip


def run(name: str) -> None:
    """In a process of its own, so that none inherits another's memory or warm caches."""
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


run_parts({name: partial(run, name) for name in _NAMES}, sys.argv[1:] or _NAMES)
