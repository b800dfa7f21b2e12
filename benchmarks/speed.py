"""Detection by size and unit, a batch on two cores, and every command on two sizes of study."""

import resource
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import head_of, print_table, run_parts, seconds, subdivided, tumbled, unseen
from facegui.core.progress import silent
from facegui.core.scan import Scan
from facegui.formats.ply import encode_ply
from facegui.formats.scans import read_scan
from facegui.methods.registry import detect
from facegui.simulation.studies import write_study

_UNITS = {"mm": 1.0, "cm": 0.1, "m": 0.001, "inches": 1 / 25.4, "arbitrary": 0.0137}
_STUDY_SIZES = (20, 200)


def detection() -> None:
    head, random = head_of(100_000), np.random.default_rng(0)
    times = {
        unit: seconds(partial(detect, tumbled(head, random, scale)[0]))
        for unit, scale in _UNITS.items()
    }
    print_table(
        f"Detecting {len(head.triangles):,} triangles in a random pose",
        ["Unit", "Seconds", "Times mm"],
        [[unit, f"{spent:.3f}", spent / times["mm"]] for unit, spent in times.items()],
    )
    rows = []
    with TemporaryDirectory() as scratch:
        for triangles in (200_000, 2_000_000, 19_000_000):
            path = Path(scratch, "head.ply")
            path.write_bytes(encode_ply(*subdivided(head, triangles), "simulated, in mm"))
            with get_context("forkserver").Pool(1) as alone:
                rows.append([f"{triangles:,}", *alone.apply(_read_and_detect, [path])])
    header = ["Triangles", "Read PLY, s", "Detect, s", "Peak memory of the process, GB"]
    print_table("Large scans", header, rows)


def commands() -> None:
    times: dict[str, list[float]] = {}
    for count in _STUDY_SIZES:
        with TemporaryDirectory() as scratch:
            simulator = unseen("plain", model="ict", scanner="fused", pitch_mm=1.45, triangle_mm=0)
            write_study(replace(simulator, seed=count), Path(scratch, "study"), count, -1, silent)
            probe = f"study/sim{count}-0000.ply"
            for command in (
                "detect study --out one --jobs 1",
                "detect study --out two --jobs 2",
                "convert study truth.csv",
                "report study",
                "evaluate study",
                "register study --out registered",
                "average study --out average",
                "match PROBE --gallery study",
                "match PROBE --gallery study --top 5",
                "train study --out model.npz",
            ):
                words = command.replace("PROBE", probe).split()
                times.setdefault(command, []).append(_run(words, scratch))
    one, two = np.array(list(times.values())[:2])
    rows = [[f"`{command}`", *each] for command, each in times.items()]
    rows.append(["Two jobs against one, times faster", *(one / two)])
    print_table("Commands, s", ["Command", *(f"{count} scans" for count in _STUDY_SIZES)], rows)


def _read_and_detect(path: Path) -> list[float]:
    reading, scan = seconds(partial(read_scan, path), 1), read_scan(path)
    spent = seconds(lambda: detect(Scan(scan.vertices, scan.triangles)), 3)
    return [reading, spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6]


def _run(words: list[str], folder: str) -> float:
    started, command = time.perf_counter(), [sys.executable, "-m", "facegui", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"facegui {' '.join(words)} failed:\n{done.stderr}")
    return time.perf_counter() - started


def main() -> None:
    parts = {"detection": detection, "commands": commands}
    run_parts(parts, sys.argv[1:] or parts)


if __name__ == "__main__":
    main()
