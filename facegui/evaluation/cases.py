"""The scans of a study that can be evaluated on, and scoring a result against one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FileError
from facegui.core.landmarks import Labels, Landmark, Status, as_point
from facegui.core.scan import Scan
from facegui.core.units import Unit
from facegui.evaluation.causes import is_hard_failure
from facegui.evaluation.records import Record, ScanResult
from facegui.formats.landmark_json import read_labels
from facegui.formats.scans import read_scan
from facegui.methods.registry import detect
from facegui.study.discovery import find_scans
from facegui.study.study import Study

_SAME_POINT_MM = 0.01  # allows for the rounding in other programs' files


@dataclass(frozen=True, eq=False)
class Case:
    specimen: str
    path: Path
    labels: Labels
    groups: Mapping[str, str]

    @property
    def subject(self) -> str:
        return self.groups.get("subject") or self.specimen

    def load(self) -> tuple[Scan, Labels]:
        scan = read_scan(self.path)
        if not self.labels.belongs_to(scan):
            raise FileError(self.path, "it has changed since it was labelled")
        return scan, self.labels

    def mm_per_unit(self, scan: Scan) -> float:
        """Never the word of the method under test, so that all methods are measured alike."""
        if known := self.labels.unit.mm_per_unit or detect(scan).unit.mm_per_unit:
            return known
        raise FileError(self.path, "its scale is unknown, so errors cannot be given in mm")

    def scored(self, found: Mapping[str, Array], mm_per_unit: float, source: str) -> ScanResult:
        """`source` names the method under test, as its proposals do before any colon."""
        truth = self.labels.ground_truth()
        errors = {
            name: float(np.linalg.norm(found[name] - true)) * mm_per_unit
            for name, true in truth.items()
            if name in found and np.isfinite(found[name]).all()
        }
        records = tuple(
            Record(
                self.specimen,
                name,
                as_point(true),
                as_point(found[name]) if name in errors else None,
                errors.get(name),
                is_own_proposal(self.labels[name], source, errors.get(name)),
            )
            for name, true in truth.items()
        )
        both = np.array([[each[name] for name in errors] for each in (found, truth)]) * mm_per_unit
        failure = None if errors else "none of the checked landmarks was found"
        return ScanResult(self.specimen, records, self.groups, failure, is_hard_failure(*both))


@dataclass(frozen=True, eq=False)
class Cases:
    cases: list[Case]
    specimens: list[str]  # all of the study's, labelled or not
    problems: list[str]

    @property
    def unlabelled(self) -> int:
        return len(self.specimens) - len(self.cases) - len(self.problems)


def find_cases(study: Study, label_set: str) -> Cases:
    cases, problems, specimens = [], [], find_scans(study.scans)
    for specimen in specimens:
        if not (path := study.label_path(specimen, label_set)).exists():
            continue
        try:
            labels = read_labels(path)
        except FileError as error:
            problems.append(str(error))
            continue
        if study.settings.mm_per_unit and labels.unit.source != "user":
            labels = replace(labels, unit=Unit(study.settings.mm_per_unit, "user"))
        simulated = labels.extras.get("simulated")
        groups = dict(simulated) if isinstance(simulated, Mapping) else {}
        groups |= study.settings.scans.get(specimen, {})
        if labels.ground_truth():
            named = {column: str(value) for column, value in groups.items()}
            cases.append(Case(specimen, study.scans / specimen, labels, named))
    if not cases:
        cause = "no scan in it has checked landmarks; proposals do not count"
        raise FileError(study.scans, "\n".join([cause, *problems]))
    return Cases(cases, specimens, problems)


def is_own_proposal(landmark: Landmark, source: str, error_mm: float | None) -> bool:
    if landmark.status is not Status.CONFIRMED:
        return False
    proposer = landmark.proposal.model.partition(":")[0] if landmark.proposal else ""
    return proposer == source != "" or (error_mm is not None and error_mm < _SAME_POINT_MM)
