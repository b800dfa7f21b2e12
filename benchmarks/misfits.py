"""How often the labellers' check catches a wrong point, and how often it flags right ones."""

from dataclasses import replace

import numpy as np

from benchmarks.data import HEAD_MODELS, UNSEEN_SEED, print_table, real_scans, seconds
from facegui.formats.templates import load_template
from facegui.geometry.procrustes import unit_vectors
from facegui.simulation.conditions import KINDS
from facegui.simulation.studies import Simulator
from facegui.study.misfits import find_misfits

_RATER_MM = 0.7  # along each axis, at an adult's size


def main(seed: int = UNSEEN_SEED, count: int = 60) -> None:
    random = np.random.default_rng(seed)
    templates = [load_template(name) for name in ("face14", "clinical32", "ibug68")]
    face14 = templates[0]
    names = dict.fromkeys(name for template in templates for name in template.names)
    everything = replace(face14, landmarks=tuple(replace(face14["n"], name=n) for n in names))
    rows = []
    for kind in ("plain", "infant", "open-mouth", "cleft", "beard"):
        conditions = replace(KINDS[kind], scanner="single", colour=False)
        simulator, trials = Simulator(HEAD_MODELS, seed, everything, conditions), []
        for index in range(count):
            truth = simulator.scan(index)[1].ground_truth(include_occluded=True)
            size = np.linalg.norm(np.subtract(truth["ex_r"], truth["ex_l"])) / 93
            clicked = {n: random.normal(at, size * _RATER_MM) for n, at in truth.items()}
            labels = [{name: clicked[name] for name in each.names} for each in templates]
            few = {name: clicked[name] for name in random.choice(face14.names, 5, replace=False)}
            trials.append(
                [bool(find_misfits(each)) for each in (*labels, few)]
                + _caught(labels[0], face14.pairs, random)
            )
        rows.append([kind, *(f"{100 * share:.0f}%" for share in np.mean(trials, axis=0))])
    flagged = [f"Right {name} flagged" for name in ("face14", "clinical32", "ibug68", "5 points")]
    print_table("Simulated scans", ["Kind", *flagged, "10 mm slip caught", "Swap caught"], rows)
    print_table(
        "Real scans",
        ["Scan", "Points", "Flagged"],
        [(s.name, len(s.labels), " ".join(find_misfits(s.labels)) or "none") for s in real_scans()],
    )
    times = [[1000 * seconds(lambda each=each: find_misfits(each), 20) for each in labels]]
    print_table("Milliseconds", [template.name for template in templates], times)


def _caught(labels: dict, pairs: tuple, random: np.random.Generator) -> list[float]:
    slips = [
        name in find_misfits(labels | {name: at + 10 * unit_vectors(random.normal(size=3))})
        for name, at in labels.items()
    ]
    swaps = [{a, b} <= find_misfits(labels | {a: labels[b], b: labels[a]}).keys() for a, b in pairs]
    return [float(np.mean(slips)), float(np.mean(swaps))]


if __name__ == "__main__":
    main()
