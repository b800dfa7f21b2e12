"""The `auto` method and curvature beside MeshMonk, MediaPipe and pymeshlab, in one run.

Times are processor seconds, which do not depend on how many cores a tool takes.
"""

import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyvista as pv
from threadpoolctl import threadpool_limits

from benchmarks.data import (
    RealScan,
    head_of,
    print_table,
    real_scans,
    run_parts,
    seconds,
    subdivided,
    tumbled,
    unseen,
)
from benchmarks.peer_landmarkers import Landmarks, ask, by_mediapipe, by_meshmonk
from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.formats.templates import load_template
from facegui.geometry.curvature import curvature
from facegui.geometry.procrustes import Similarity, fit_similarity
from facegui.geometry.surface import Surface
from facegui.methods.registry import detect
from facegui.recognition.average_face import load_average
from facegui.simulation.shapes import sheet

_SIMULATED = 10
_CURVED = ("demosthenes", "james", "lps", "monk")  # pymeshlab takes only manifold meshes
_RADIUS_MM, _BEND_MM = 10.0, 50.0


@dataclass(frozen=True, eq=False)
class Case:
    """In mm, turned and moved so that its labels lie on those of the average face."""

    scan: Scan
    truth: Array  # face14's points; NaN where there is no label

    @classmethod
    def of(cls, scan: Scan, labels: dict[str, Array], mm_per_unit: float = 1.0) -> "Case":
        truth = _as_array(labels)
        known = np.isfinite(truth[:, 0])
        ours, theirs = truth[known], load_average().landmarks[known]
        turned = Similarity(fit_similarity(ours, theirs).rotation, mm_per_unit, np.zeros(3))
        pose = replace(turned, translation=(theirs - turned(ours)).mean(axis=0))
        return cls(replace(scan, vertices=pose(scan.vertices)), pose(truth))

    def error(self, found: Array) -> float:
        """Over the points that were found."""
        return float(np.nanmean(np.linalg.norm(found - self.truth, axis=1)))


def landmarks() -> None:
    real = [each for each in real_scans() if each.is_reference]
    cases = [Case.of(each.scan, each.labels, each.mm_per_unit) for each in real]
    for scan, labels in map(unseen("plain", colour=True).scan, range(_SIMULATED)):
        cases.append(Case.of(scan, labels.ground_truth()))
    head = head_of(100_000)
    cases.append(Case.of(head, detect(head).positions))
    scans = [case.scan for case in cases]
    results = {
        "facegui, in a random pose": list(map(_by_facegui, scans)),
        "MeshMonk, given the pose": by_meshmonk(scans),
        "MediaPipe, given the pose": by_mediapipe(scans),
    }
    ours = np.array([spent for _, spent in next(iter(results.values()))])
    accuracy, speed = [], []
    for tool, answers in results.items():
        errors = [case.error(found) for case, (found, _) in zip(cases, answers, strict=True)]
        on_real, simulated = errors[: len(real)], np.array(errors[len(real) : -1])
        found = f"{np.isfinite(simulated).sum()} of {_SIMULATED}"
        means = [np.mean(on_real), np.nanmean(simulated), np.nanmedian(simulated)]
        accuracy.append([tool, *on_real, *means, found])
        spent = np.array([spent for _, spent in answers])
        ratios = spent / ours
        speed.append([tool, f"{spent[-1]:.3f}", f"{ratios[-1]:.0f}", f"{np.median(ratios):.0f}"])
    header = ["Tool", *(each.name for each in real), "Real", "Simulated", "Its median", "Found"]
    print_table("Mean error, mm", header, accuracy)
    header = ["Tool", f"{len(head.triangles):,} triangles, s", "Times ours", "Median of all scans"]
    print_table("Time to landmark", header, speed)


def curvatures() -> None:
    # Real scans, since pymeshlab never returns from the simulated ones that were tried.
    heads = {each.name: _fourfold(each) for each in real_scans() if each.name in _CURVED}
    rows = []
    for (name, head), answer in zip(heads.items(), _by_pymeshlab(heads.values()), strict=True):
        ours = seconds(partial(_our_curvature, head), clock=time.process_time)
        theirs = float(answer["seconds"])
        rows.append([name, f"{len(head.triangles):,}", f"{ours:.3f}", theirs, theirs / ours])
    header = ["Scan", "Triangles", "facegui, s", "pymeshlab, s", "Times ours"]
    print_table("Curvature at 10 mm", header, rows)

    shapes, rows = _known_shapes(), [["facegui"], ["pymeshlab"]]
    answers = _by_pymeshlab(scan for scan, *_ in shapes.values())
    for (scan, mean, gaussian), answer in zip(shapes.values(), answers, strict=True):
        inner = np.linalg.norm(scan.vertices[:, :2], axis=1) < 2 * _RADIUS_MM
        our_mean, our_gaussian = _our_curvature(scan)
        # Tools differ in sign, and a true value may be 0, so errors are shares of 1 / radius.
        off = [abs(abs(each) - abs(mean))[inner].max() for each in (our_mean, answer["mean"])]
        off_gaussian = abs(our_gaussian - gaussian)[inner].max() * _BEND_MM**2
        rows[0].append(f"{off[0] * _BEND_MM:.1%} (Gaussian {off_gaussian:.1%})")
        rows[1].append(f"{off[1] * _BEND_MM:.1%}")
    print_table("The worst error of the mean curvature", ["Tool", *shapes], rows)


def _fourfold(real: RealScan) -> Scan:
    points, triangles = subdivided(real.scan, 4 * len(real.scan.triangles))
    return Scan(points * real.mm_per_unit, triangles)


def _by_pymeshlab(scans: Iterable[Scan]) -> list[dict[str, Array]]:
    meshes = ({"vertices": each.vertices, "triangles": each.triangles} for each in scans)
    return ask("pymeshlab", [mesh | {"radius": _RADIUS_MM} for mesh in meshes])


def _as_array(points: dict[str, Array]) -> Array:
    return np.array([points.get(name, [np.nan] * 3) for name in load_template().names], float)


def _by_facegui(scan: Scan) -> Landmarks:
    moved, move = tumbled(scan, np.random.default_rng(len(scan.vertices)), 1.0)
    spent = seconds(partial(detect, moved), 3, time.process_time)
    return move.inverse()(_as_array(detect(moved).positions)), spent


def _our_curvature(scan: Scan) -> tuple[Array, Array]:
    found = curvature(Surface.of(scan), radius_mm=_RADIUS_MM)
    return found.mean, found.gaussian


def _known_shapes() -> dict[str, tuple[Scan, Array | float, Array | float]]:
    """Each with its true mean and Gaussian curvature."""
    ball = pv.Icosphere(_BEND_MM, nsub=5)
    x, y = np.mgrid[-40:40.5, -40:40.5]
    cylinder = Scan(*sheet(np.dstack([x, y, np.sqrt(_BEND_MM**2 - x**2)])))
    saddle = Scan(*sheet(np.dstack([x, y, x * y / _BEND_MM])))
    u, v = saddle.vertices[:, :2].T / _BEND_MM
    stretch = 1 + u**2 + v**2
    return {
        "Sphere": (
            Scan(np.array(ball.points, float), ball.regular_faces),
            1 / _BEND_MM,
            _BEND_MM**-2,
        ),
        "Cylinder": (cylinder, 0.5 / _BEND_MM, 0.0),
        "Saddle": (saddle, u * v / stretch**1.5 / _BEND_MM, -((stretch * _BEND_MM) ** -2)),
    }


def main() -> None:
    parts = {"landmarks": landmarks, "curvature": curvatures}
    with threadpool_limits(1):  # an idle BLAS thread spins, which would count as our time
        run_parts(parts, sys.argv[1:] or parts)


if __name__ == "__main__":
    main()
