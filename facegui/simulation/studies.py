"""Simulated scans with their true landmarks, in memory or as a study on disk."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError, FileError
from facegui.core.landmarks import How, Labels, Landmark, Status, as_point
from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.core.units import Unit
from facegui.formats.atomic import write_atomically
from facegui.formats.landmark_json import encode_labels, labels_path
from facegui.formats.ply import encode_ply
from facegui.formats.templates import load_template
from facegui.simulation.complexion import Complexion
from facegui.simulation.conditions import Conditions
from facegui.simulation.head_models import load_head_models
from facegui.simulation.lighting import lit
from facegui.simulation.painting import paint
from facegui.simulation.people import Person, draw_person
from facegui.simulation.scanner import scan_person
from facegui.simulation.shapes import Mesh


@dataclass(frozen=True)
class Simulator:
    """Scan number `index` depends on these settings alone, so any part can be made again."""

    head_models: Path
    seed: int = 0
    template: Template = field(default_factory=load_template)
    conditions: Conditions = field(default_factory=Conditions)
    scans_per_person: int = 1

    def person(self, index: int) -> Person:
        heads = load_head_models(self.head_models)
        if self.conditions.model not in (None, *heads):
            raise FileError(self.head_models, f"it holds no {self.conditions.model}.npz")
        who = np.random.default_rng([self.seed, index // self.scans_per_person, 0])
        return draw_person(
            heads, who, np.random.default_rng([self.seed, index, 1]), self.conditions
        )

    def scan(self, index: int) -> tuple[Scan, Labels]:
        person = self.person(index)
        if unknown := [name for name in self.template.names if name not in person.landmarks]:
            raise FaceguiError(f"The head models have no landmark called {unknown[0]}.")
        capture = scan_person(person, np.random.default_rng([self.seed, index, 2]), self.conditions)
        landmarks = tuple(
            Landmark(
                name,
                as_point(capture.landmarks[name]),
                Status.OCCLUDED if name in capture.hidden else Status.PLACED,
                how=How.SIMULATED,
            )
            for name in self.template.names
        )
        groups = person.groups | {
            "scanner": capture.scanner,
            "subject": f"s{self.seed}-{index // self.scans_per_person}",
        }
        labels = Labels(
            self.template, landmarks, unit=Unit(1.0, "file"), extras={"simulated": groups}
        )
        colours = self._colours(index, person, capture.unposed) if self.conditions.colour else None
        return Scan(capture.points, capture.triangles, colours), labels

    def _colours(self, index: int, person: Person, mesh: Mesh) -> Array:
        """From generators of their own, so that no shape depends on whether there is colour."""
        who = np.random.default_rng([self.seed, index // self.scans_per_person, 3])
        today = np.random.default_rng([self.seed, index, 4])
        unlit = paint(mesh[0], person, Complexion.draw(who, person.groups["age"]), who)
        return lit(unlit, mesh, person, self.conditions.lighting, today)

    def write(self, index: int, path: Path) -> None:
        scan, labels = self.scan(index)
        content = encode_ply(
            scan.vertices, scan.triangles, "simulated by facegui, in mm", scan.colours
        )
        labels = replace(
            labels, scan_file=path.name, scan_sha256=hashlib.sha256(content).hexdigest()
        )
        write_atomically(path, content)
        write_atomically(labels_path(path), encode_labels(labels))


def write_study(
    simulator: Simulator, folder: Path, count: int, jobs: int, progress: Progress
) -> None:
    """Names hold the seed, so that several runs can fill one folder. No file is replaced."""
    paths = [folder / f"sim{simulator.seed}-{index:04d}.ply" for index in range(count)]
    for path in (*paths, *map(labels_path, paths)):
        if path.exists():
            raise FileError(path, "it exists already; choose another folder or seed")
    simulator.person(0)  # so that missing head models are reported before any worker starts
    tasks = (delayed(simulator.write)(index, path) for index, path in enumerate(paths))
    for done, _ in enumerate(Parallel(jobs if count > 40 else 1, return_as="generator")(tasks), 1):
        progress("Simulating", done / count)
