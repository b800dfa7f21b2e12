"""Salah's protocol on simulated people: one gallery scan each, and three or four probes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from benchmarks.data import HEAD_MODELS, UNSEEN_SEED
from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.core.scan import Scan
from facegui.geometry.nearest import NONE, NearestPoints
from facegui.geometry.surface import Surface
from facegui.methods.examples import shape_of
from facegui.recognition.average_face import AverageFace, load_average
from facegui.recognition.averaging import Member, build_average, cluster_shapes
from facegui.recognition.faces import LocatedFace, locate_face
from facegui.recognition.matching import Fragment, Matcher, Measure, point_set_differences
from facegui.recognition.rates import Rates, rates_of
from facegui.recognition.registration import Registration, Start, register
from facegui.simulation.conditions import PLAIN, Conditions
from facegui.simulation.studies import Simulator

SUBJECTS, PROBES, CLUSTERS = 195, 659, 6
GROUPINGS = {"sex": ("sex",), "ancestry": ("ancestry",), "sex and ancestry": ("sex", "ancestry")}
_NEAR_FRONTAL = replace(PLAIN, age=2, scanner="single", yaw=8, upright=True, triangle_mm=0)
_MILD, _STRONG_MOODS = 0.3, ("smile", "open", "frown", "pucker")
_SCANS_PER_PERSON = 5
_CLOSEST_REACH_MM = 30.0


@dataclass(frozen=True)
class Experiment:
    averages: str = "generic"  # shipped, generic, irfanoglu, clusters or one of GROUPINGS
    landmarks: str = "automatic"  # or true
    form: str = "resampled"  # after ICP; or its closest points; or warped by the spline
    measure: Measure = "difference"
    fragment: Fragment = "face"
    start: Start = "landmarks"
    is_told: bool = False  # a probe is compared only within its own group


class Sitting:
    """One scan, which keeps what experiments share."""

    def __init__(self, scan: Scan, labels: Labels) -> None:
        self.scan, self._labels, self._said = scan, labels, labels.extras["simulated"]
        self.subject: str = self._said["subject"]
        self._registrations: dict[tuple[object, ...], Registration] = {}
        self._vertices: dict[str, NearestPoints] = {}

    def group(self, grouping: str) -> str:
        return " ".join(self._said[column] for column in GROUPINGS.get(grouping, ()))

    @cached_property
    def true(self) -> LocatedFace:
        shape = shape_of(self._labels, self._labels.template, use_occluded=True)
        return LocatedFace(self.scan, Surface.of(self.scan), shape, 1.0)

    @cached_property
    def automatic(self) -> LocatedFace:
        return locate_face(self.scan)

    def values(self, experiment: Experiment, average: AverageFace) -> Array:
        """All NaN, which matches nothing, when the scan cannot be registered."""
        method = "tps" if experiment.form == "warped" else "icp"
        key = (experiment.landmarks, average, method, experiment.start)
        values = None
        try:
            if key not in self._registrations:
                face = getattr(self, experiment.landmarks)
                self._registrations[key] = register(face, average, method, experiment.start)
            registration = self._registrations[key]
            if experiment.form == "closest":
                values = self._closest(registration, experiment.landmarks)
            else:
                values = registration.relief if method == "tps" else registration.relief_mm
        except FaceguiError:
            pass
        length = average.vertices.size if experiment.form == "closest" else len(average.vertices)
        return np.full(length, np.nan, np.float32) if values is None else values

    def _closest(self, registration: Registration, landmarks: str) -> Array:
        """The scan's own vertex nearest to each of the average's, as before resampling."""
        face = registration.face
        if landmarks not in self._vertices:
            self._vertices[landmarks] = NearestPoints(face.front[0])
        nearest = self._vertices[landmarks]
        placed = registration.frame.inverse().then(face.to_upright)
        rows = nearest.find(placed(registration.average.vertices), _CLOSEST_REACH_MM)
        points = face.to_upright.inverse().then(registration.pose)(nearest.points[rows])
        return np.where((rows == NONE)[:, None], np.nan, points).astype(np.float32).ravel()


@dataclass(frozen=True)
class Population:
    heads: str
    subjects: int = SUBJECTS

    def gallery(self) -> list[Sitting]:
        return [self._sitting(each, 0, expression="neutral") for each in range(self.subjects)]

    def probes(self, *, strong: bool = False) -> Iterator[Sitting]:
        for index in range(self.subjects * PROBES // SUBJECTS):
            visit, subject = divmod(index, self.subjects)
            mood = _STRONG_MOODS[(subject + visit) % len(_STRONG_MOODS)] if strong else None
            yield self._sitting(
                subject, visit + 1, expression=mood, strength=1 if strong else _MILD
            )

    def _sitting(self, subject: int, visit: int, **today: object) -> Sitting:
        conditions: Conditions = replace(_NEAR_FRONTAL, model=self.heads, **today)
        simulator = Simulator(
            HEAD_MODELS, UNSEEN_SEED, conditions=conditions, scans_per_person=_SCANS_PER_PERSON
        )
        return Sitting(*simulator.scan(subject * _SCANS_PER_PERSON + visit))


@dataclass(frozen=True, eq=False)
class _Shelf:
    """The gallery's faces that are registered to one average."""

    group: str
    columns: Array
    average: AverageFace
    values: Array
    matcher: Matcher | None


@dataclass(frozen=True, eq=False)
class Results:
    distances: dict[Experiment, Array]
    probes: list[dict[str, str]]  # each one's subject and groups
    gallery: list[dict[str, str]]

    def rates(self, experiment: Experiment, told: str | None = None) -> Rates:
        """With `told`, a probe never matches a face outside its group of that grouping."""
        distances = self.distances[experiment]
        if told:
            own, theirs = ([each[told] for each in side] for side in (self.probes, self.gallery))
            distances = np.where(np.array(own)[:, None] == theirs, distances, np.inf)
        subjects = ([each["subject"] for each in side] for side in (self.probes, self.gallery))
        return rates_of(distances, *subjects)


class Bench:
    """A gallery, and average faces built from it with its true landmarks, as Salah's were."""

    def __init__(self, gallery: Sequence[Sitting]) -> None:
        self._gallery = gallery
        self._averages: dict[str, list[tuple[str, Array, AverageFace]]] = {}
        self._shelves: dict[Experiment, list[_Shelf]] = {}

    def run(self, experiments: Iterable[Experiment], probes: Iterable[Sitting]) -> Results:
        rows: dict[Experiment, list[Array]] = {each: [] for each in experiments}
        facts = []
        for probe in probes:
            facts.append(_facts(probe))
            for experiment, own in rows.items():
                own.append(self._distances(experiment, probe))
        distances = {each: np.array(own) for each, own in rows.items()}
        return Results(distances, facts, [*map(_facts, self._gallery)])

    def shelves(self, experiment: Experiment) -> list[_Shelf]:
        if experiment not in self._shelves:
            self._shelves[experiment] = shelves = []
            for group, columns, average in self._averages_for(experiment.averages):
                values = np.array([self._gallery[i].values(experiment, average) for i in columns])
                is_depth = experiment.form != "closest"
                matcher = Matcher(values, average, experiment.fragment) if is_depth else None
                shelves.append(_Shelf(group, columns, average, values, matcher))
        return self._shelves[experiment]

    def _distances(self, experiment: Experiment, probe: Sitting) -> Array:
        row = np.full(len(self._gallery), np.inf)
        for shelf in self.shelves(experiment):
            if experiment.is_told and shelf.group != probe.group(experiment.averages):
                continue
            values = probe.values(experiment, shelf.average)
            if shelf.matcher is None:
                row[shelf.columns] = point_set_differences(shelf.values, values)
            else:  # a cluster of one or two faces has no eigenfaces
                measure = experiment.measure if len(shelf.columns) > 2 else "difference"
                row[shelf.columns] = shelf.matcher.distances(values, measure)
        return row

    def _averages_for(self, kind: str) -> list[tuple[str, Array, AverageFace]]:
        if kind not in self._averages:
            groups = np.array([each.group(kind) for each in self._gallery])
            if kind == "clusters":
                shapes = np.array([each.true.landmarks for each in self._gallery])
                groups = cluster_shapes(shapes, CLUSTERS)
            parts = [(str(group), np.flatnonzero(groups == group)) for group in np.unique(groups)]
            self._averages[kind] = [(*part, self._average(kind, part[1])) for part in parts]
        return self._averages[kind]

    def _average(self, kind: str, columns: Array) -> AverageFace:
        if kind == "shipped":
            return load_average()
        members = [Member.of(self._gallery[i].true) for i in columns]
        return build_average(members, "irfanoglu" if kind == "irfanoglu" else "salah")


def _facts(sitting: Sitting) -> dict[str, str]:
    try:
        return {"subject": sitting.subject} | {name: sitting.group(name) for name in GROUPINGS}
    except KeyError:  # only MakeHuman's heads have groups
        return {"subject": sitting.subject}
