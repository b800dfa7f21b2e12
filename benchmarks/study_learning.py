"""How quickly a study's own points and a rater's habit are learned."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.data import HEAD_MODELS, print_table
from benchmarks.study_raters import simulator, slid, write_labelled
from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.core.template import Definition, Template
from facegui.formats.templates import load_template
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.range_image import Grid, rasterise
from facegui.learning.shapes import spread_out
from facegui.methods.auto.model import AutoModel, load_model
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Detection, Request, Run
from facegui.simulation.head_models import landmark_vertices, load_head_models
from facegui.simulation.people import Person
from facegui.simulation.scanner import scan_person
from facegui.simulation.studies import Simulator
from facegui.study.apprentice import Apprentice
from facegui.study.study import MAIN_SET, Study

_NAMED = ("g", "sl", "gn", "ps_r", "pi_l", "ac_l", "cph_r", "20", "27", "6")
_STUDIES, _LABELLED, _TESTS = 5, 10, 40
_CLICK_MM = 0.5  # a rater's scatter along each axis
_HABIT_MM, _HABITS = 2.0, {"n": (0, 1, 0), "pg": (0, -1, 0), "ex_r": (-1, 0, 0), "prn": (0, 1, 0)}


@dataclass(frozen=True, eq=False)
class Case:
    scan: Scan
    truth: dict[str, Array]  # visible points only

    def detect(self, model: AutoModel, template: Template) -> Detection:
        """Lessons change only the last stage, so every model shares the others."""
        self._run.model = model
        del self._run.reports[len(AUTO.stages) - 1 :]
        return self._run.detect(Request(template))

    @cached_property
    def _run(self) -> Run:
        return Run(AUTO, None, self.scan)


def own_points(seed: int) -> None:
    ict, rows = replace(simulator(seed).conditions, model="ict"), []
    kinds = {
        "Anatomical points under new names": (simulator(seed), None),
        "Arbitrary vertices of the face": (replace(simulator(seed), conditions=ict), _vertices()),
    }
    template = Template("own", tuple(Definition(f"own{i}") for i in range(len(_NAMED))))
    for title, (scans, vertices) in kinds.items():
        cases = [
            _case(scans, index, _with_own_points(scans.person(index), vertices))
            for index in range(_STUDIES * _LABELLED + _TESTS)
        ]
        errors: dict[int, list[float]] = {1: [], 3: [], _LABELLED: []}
        for study in range(_STUDIES):
            labelled = cases[study * _LABELLED :][:_LABELLED]
            for count, model in enumerate(_taught(labelled, template, seed + study), 1):
                for case in cases[-_TESTS:] if count in errors else ():
                    found = case.detect(model, template).positions
                    shared = found.keys() & case.truth.keys()
                    errors[count] += [np.linalg.norm(found[n] - case.truth[n]) for n in shared]
        rows.append((title, *(float(np.mean(each)) for each in errors.values())))
    header = ("Ten points", "After 1 scan", "After 3", f"After {_LABELLED}")
    print_table(f"Mean error in mm: {_STUDIES} studies, each on {_TESTS} other scans", header, rows)


def habit(seed: int) -> None:
    scans, template, rows = simulator(seed + 1), load_template(), []
    plain, shifted = [], []
    for index in range(_STUDIES * _LABELLED + _TESTS):
        person = scans.person(index)
        # The rater's points travel through the scanner with the true ones, in the head's frame.
        moved = {f"{n}+": person.landmarks[n] + way for n, way in _HABITS.items()}
        case = _case(scans, index, replace(person, landmarks=person.landmarks | moved))
        truth = {name: case.truth[name] for name in template.names if name in case.truth}
        ways = {n: case.truth[f"{n}+"] - truth[n] for n in truth if f"{n}+" in case.truth}
        moves = {name: _HABIT_MM * unit_vectors(way) for name, way in ways.items()}
        plain.append(Case(case.scan, truth))
        shifted.append(Case(case.scan, truth | slid(case.scan, truth, moves)))
    before = _offsets(load_model(), shifted[-_TESTS:], list(_HABITS))
    for study in range(_STUDIES):
        part = slice(study * _LABELLED, (study + 1) * _LABELLED)
        *_, model = _taught(shifted[part], template, seed + study)
        *_, needless = _taught(plain[part], template, seed + study)
        after = _offsets(model, shifted[-_TESTS:], list(_HABITS))
        others = sorted(set(model.lessons) - set(_HABITS))
        rows.append(
            (study + 1, before.mean(), after.mean(), after.max(), others, [*needless.lessons])
        )
    header = ("Study", "Before", "After ten", "Worst", "Others changed", "Offered with no habit")
    print_table(f"The steady offset in mm from a rater of {', '.join(_HABITS)}", header, rows)


def _taught(cases: Sequence[Case], template: Template, seed: int) -> Iterator[AutoModel]:
    """The study's model after each scan, for a rater who accepts every offer."""
    random = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        study = Study.open(Path(folder))
        study.change(lambda settings: replace(settings, template=template))
        apprentice = Apprentice(study, MAIN_SET)
        for index, case in enumerate(cases):
            seen = [name for name in template.names if name in case.truth]
            clicks = slid(case.scan, case.truth, {n: random.normal(0, _CLICK_MM, 3) for n in seen})
            write_labelled(study.scans / f"{index}.ply", case.scan, template, clicks)
            apprentice.watch([f"{index}.ply"])
            apprentice.learn_new_points()
            if offer := apprentice.offer():
                apprentice.adopt(offer.model)
            yield load_model(study.model_path)


def _offsets(model: AutoModel, cases: Sequence[Case], names: list[str]) -> Array:
    """For each name, the length of the mean miss in the frame of the face."""
    misses = np.full((len(cases), len(names), 3), np.nan)
    for row, case in enumerate(cases):
        detection = case.detect(model, model.template)
        for column, name in enumerate(names):
            if detection.frame and name in case.truth and name in detection.proposals:
                miss = detection.positions[name] - case.truth[name]
                misses[row, column] = detection.frame.rotation @ miss
    return np.linalg.norm(np.nanmean(misses, axis=0), axis=1)


def _case(scans: Simulator, index: int, person: Person) -> Case:
    capture = scan_person(person, np.random.default_rng([scans.seed, index, 2]), scans.conditions)
    truth = {name: at for name, at in capture.landmarks.items() if name not in capture.hidden}
    return Case(Scan(capture.points, capture.triangles), truth)


def _with_own_points(person: Person, vertices: Array | None) -> Person:
    points = [person.landmarks[n] for n in _NAMED] if vertices is None else person.points[vertices]
    own = {f"own{index}": point for index, point in enumerate(points)}
    return replace(person, landmarks=person.landmarks | own)


def _vertices() -> Array:
    """Spread from brow to chin and from cheek to cheek, mostly on skin without any feature."""
    head, marks = load_head_models(HEAD_MODELS)["ict"], landmark_vertices("ict")
    points = head.upright.astype(float)
    grid = Grid.around(points, 0.5, margin=1)
    column, row = np.rint(grid.pixels(points)).astype(int).T
    x, y, z = points.T
    is_seen = (z > rasterise(points, head.triangles, grid)[row, column] - 0.5) & ~head.eyeballs
    is_face = (abs(x) < 55) & (y < y[marks["g"]] + 15) & (y > y[marks["pg"]]) & (z > z.max() - 65)
    face = np.flatnonzero(is_seen & is_face)
    return face[spread_out(points[face], len(_NAMED))]
