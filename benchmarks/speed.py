"""Detection by size and unit, a batch on two cores, and every command on two sizes of study."""

import resource
import subprocess
import sys
import time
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
_STUDY_SIZES, _BATCH = (20, 200), 500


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


def batch() -> None:
    with TemporaryDirectory() as scratch:
        for index, scan in enumerate(_study(Path(scratch, "some"), 50) * (_BATCH // 50)):
            Path(scratch, "batch").mkdir(exist_ok=True)
            Path(scratch, "batch", f"{index}.ply").hardlink_to(scan)
        one, two = (_run(f"detect batch --out {n} --jobs {n}".split(), scratch) for n in (1, 2))
    header = ["One job, s", "Two jobs, s", "Times faster"]
    print_table(f"A batch of {_BATCH} scans", header, [[one, two, one / two]])


def commands() -> None:
    times: dict[str, list[float]] = {}
    for count in _STUDY_SIZES:
        with TemporaryDirectory() as scratch:
            probe = str(_study(Path(scratch, "study"), count)[0])
            for command in (
                "detect study --out proposals",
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
    rows = [[f"`{command}`", *each] for command, each in times.items()]
    print_table("Commands, s", ["Command", *(f"{count} scans" for count in _STUDY_SIZES)], rows)


def _study(folder: Path, count: int) -> list[Path]:
    """Of about 100k triangles each."""
    simulator = unseen("plain", model="ict", scanner="fused", pitch_mm=1.45, triangle_mm=0)
    write_study(simulator, folder, count, -1, silent)
    return sorted(folder.glob("*.ply"))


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
    parts = {"detection": detection, "batch": batch, "commands": commands}
    run_parts(parts, sys.argv[1:] or parts)


if __name__ == "__main__":
    main()
