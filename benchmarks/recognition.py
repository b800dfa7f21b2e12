"""Registration and matching: `python -m benchmarks.recognition [tables] [ict] [real] [speed]`.

Cells of the thesis's tables read "ours (Salah's)". Ours are on simulated scans, his on FRGC.
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation

from benchmarks.data import UNSEEN_SEED, RealScan, print_table, real_scans, run_parts
from benchmarks.recognition_protocol import (
    GROUPINGS,
    SUBJECTS,
    Bench,
    Experiment,
    Population,
    Results,
)
from benchmarks.recognition_speed import speed
from facegui.core.scan import Scan
from facegui.geometry.polydata import from_polydata, to_polydata
from facegui.recognition.faces import locate_face
from facegui.recognition.gallery import Gallery, Recipe

_AVERAGES = ("generic", *GROUPINGS, "clusters")
_LANDMARKS = ("true", "automatic")
_MEASURES = ("difference", "eigenfaces")
_DEFAULTS = [Experiment("shipped", measure=each) for each in (*_MEASURES, "trimmed")]
_DEFAULTS += [Experiment("shipped", fragment="centre")]
_STARTS = {
    "Nose-tip heuristic": (Experiment("generic", "true", start="nose-heuristic"), 82.85, 14.25),
    "Automatic landmarks": (Experiment("generic", "automatic"), 87.86, 8.12),
    "True nose": (Experiment("generic", "true", start="nose"), 90.60, 6.60),
    "True landmarks": (Experiment("generic", "true"), 92.11, 6.20),
    "True landmarks, İrfanoğlu's average": (Experiment("irfanoglu", "true"), 86.34, None),
}
_HIS_6_2 = {"Generic": (20.10, 16.79, 18.50, 13.87), "Specific": (20.10, 14.64, 16.97, 11.47)}
_HIS_6_3 = (
    (92.11, 87.86, 52.20, 42.64), (90.14, 86.65, 54.63, 45.52), (89.98, 86.80, 53.87, 44.92),
    (91.05, 86.49, 56.90, 47.95), (93.78, 91.20, 47.65, 41.58),
)  # fmt: skip
_HIS_6_4 = (
    (98.18, 98.03, 98.03, 97.88), (96.81, 96.21, 95.30, 95.90), (96.51, 96.05, 95.60, 94.84),
    (96.97, 93.78, 94.99, 91.96), (98.18, 97.72, 98.03, 96.81),
)  # fmt: skip
_HIS_6_5 = {
    "left-eye": (55.08, 54.93, 54.63, 54.17),
    "right-eye": (54.02, 53.87, 52.81, 52.05),
    "nose": (79.97, 79.21, 76.63, 76.33),
    "mouth": (77.69, 76.18, 74.66, 73.60),
    "centre": (96.66, 96.51, 95.14, 95.14),
}
_KEPT_TRIANGLES, _NOISE_MM, _COPIES = 0.3, 0.3, 3


def _unresampled(averages: str, landmarks: str, form: str) -> Experiment:
    measure = "trimmed" if form == "warped" else "difference"
    return Experiment(averages, landmarks, form, measure, is_told=averages in GROUPINGS)


def _beside(share: float, his: float | None) -> str:
    return f"{100 * share:.2f}" + (f" ({his:.2f})" if his else "")


def tables(subjects: int = SUBJECTS) -> None:
    by_form = list(product(("closest", "warped"), _LANDMARKS))
    by_measure = list(product(_LANDMARKS, _MEASURES))
    table_3 = {a: [_unresampled(a, marks, form) for form, marks in by_form] for a in _AVERAGES}
    table_4 = {a: [Experiment(a, marks, measure=m) for marks, m in by_measure] for a in _AVERAGES}
    table_5 = {part: [replace(e, fragment=part) for e in table_4["generic"]] for part in _HIS_6_5}
    starts = [replace(e, form=f) for e, *_ in _STARTS.values() for f in ("closest", "resampled")]
    cells = [
        each for table in (table_3, table_4, table_5) for row in table.values() for each in row
    ]
    population = Population("makehuman", subjects)
    bench = Bench(population.gallery())
    results = bench.run([*_DEFAULTS, *starts, *cells], population.probes())

    _print_starts(results)
    _print_told_groups(results)
    forms = [f"{marks}, {'ICP' if form == 'closest' else 'TPS'}" for form, marks in by_form]
    measures = [", ".join(each) for each in by_measure]
    for title, header, table, his in (
        ("Table 6.3: rank-1 by average, %", ["Averages", *forms], table_3, _HIS_6_3),
        ("Table 6.4: rank-1 after resampling, %", ["Averages", *measures], table_4, _HIS_6_4),
        ("Table 6.5: rank-1 by fragment, %", ["Fragment", *measures], table_5, _HIS_6_5.values()),
    ):
        rows = (
            [name, *(_beside(results.rates(e).rank_1, h) for e, h in zip(row, own, strict=True))]
            for (name, row), own in zip(table.items(), his, strict=True)
        )
        print_table(title, header, rows)
    _print_defaults(population, results, bench.run(_DEFAULTS, population.probes(strong=True)))


def ict() -> None:
    """The default settings again, on heads that were learned from real people."""
    population = Population("ict")
    bench = Bench(population.gallery())
    results = (bench.run(_DEFAULTS, population.probes(strong=each)) for each in (False, True))
    _print_defaults(population, *results)


def _print_starts(results: Results) -> None:
    rows = []
    for name, (experiment, rank_1, equal_error) in _STARTS.items():
        before, after = (
            results.rates(replace(experiment, form=f)) for f in ("closest", "resampled")
        )
        rows.append(
            [name, _beside(before.rank_1, rank_1), _beside(before.equal_error, equal_error)]
        )
        rows[-1] += [100 * after.rank_1, 100 * after.equal_error]
    header = ["Start", "Rank-1", "EER", "Rank-1, resampled", "EER, resampled"]
    print_table("Table 6.1: the start of ICP, %", header, rows)


def _print_told_groups(results: Results) -> None:
    rows = []
    for name, his in _HIS_6_2.items():
        rows.append([name])
        for told, figure in zip((None, *GROUPINGS), his, strict=True):
            averages = told if told and name == "Specific" else "generic"
            rates = results.rates(_unresampled(averages, "true", "warped"), told)
            rows[-1].append(_beside(rates.equal_error, figure))
    print_table("Table 6.2: EER after TPS, %", ["Average", "no groups", *GROUPINGS], rows)


def _print_defaults(population: Population, mild: Results, strong: Results) -> None:
    rows = []
    for each in _DEFAULTS:
        rows.append([f"{each.measure}, {each.fragment}"])
        for rates in (mild.rates(each), strong.rates(each)):
            rows[-1] += [100 * rates.rank_1, 100 * rates.cumulative[4], 100 * rates.equal_error]
    header = [
        f"{mood}: {rate}" for mood in ("Mild", "Strong") for rate in ("rank-1", "rank-5", "EER")
    ]
    title = f"The shipped average: {len(mild.probes)} probes of {population.heads} heads, %"
    print_table(title, ["Measure", *header], rows)


def real() -> None:
    """Each real scan is spoiled several times, and matched against all the originals."""
    scans, recipe, random = real_scans(), Recipe(), np.random.default_rng(UNSEEN_SEED)
    signatures = {each.name: recipe.signature(locate_face(each.scan)) for each in scans}
    gallery = Gallery(recipe, signatures, {each.name: each.scan.path for each in scans})
    rows = []
    for each in scans:
        rankings = [gallery.match(locate_face(copy)).matches for copy in _spoiled(each, random)]
        own = max(m.distance for matches in rankings for m in matches if m.scan == each.name)
        other = min(m.distance for matches in rankings for m in matches if m.scan != each.name)
        firsts = sum(matches[0].scan == each.name for matches in rankings)
        rows.append([each.name, f"{firsts} of {len(rankings)}", own, other])
    header = ["Scan", "First", "Furthest from itself", "Nearest to another"]
    print_table("Real scans, decimated, rotated and noised", header, rows)


def _spoiled(real: RealScan, random: np.random.Generator) -> list[Scan]:
    decimation = vtkQuadricDecimation(target_reduction=1 - _KEPT_TRIANGLES)
    decimation.SetInputData(to_polydata(real.scan.vertices, real.scan.triangles))
    decimation.Update()
    points, triangles = from_polydata(decimation.GetOutput())
    noises = random.normal(0, _NOISE_MM / real.mm_per_unit, (_COPIES, *points.shape))
    return [Scan(Rotation.random(rng=random).apply(points + each), triangles) for each in noises]


def main() -> None:
    parts = {part.__name__: part for part in (tables, ict, real, speed)}
    run_parts(parts, sys.argv[1:] or parts)


if __name__ == "__main__":
    main()
