"""A scan's labels. Every value is immutable, so an edit is a pair of before and after."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.core.units import Unit

Point = tuple[float, float, float]


def as_point(values: Iterable[float]) -> Point:
    x, y, z = (float(value) for value in values)
    return x, y, z


class Status(StrEnum):
    UNPLACED = "unplaced"
    PROPOSED = "proposed"
    CONFIRMED = "confirmed"
    PLACED = "placed"
    OCCLUDED = "occluded"
    ABSENT = "absent"

    @property
    def is_checked(self) -> bool:
        """A person has decided, so no detector may change it."""
        return self not in (Status.UNPLACED, Status.PROPOSED)

    @property
    def is_ground_truth(self) -> bool:
        return self in (Status.CONFIRMED, Status.PLACED)


class How(StrEnum):
    """How a checked point got its status."""

    MANUAL = "manual"
    CANDIDATE = "candidate"
    SINGLY = "singly"
    BULK = "bulk"
    IMPORTED = "imported"
    CONSENSUS = "consensus"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Proposal:
    position: Point
    expected_error: float | None = None  # in the scan's units, so it outlives a unit correction
    model: str = ""
    estimate: bool = False  # the scan has no surface here

    def __post_init__(self) -> None:
        """A plug-in may give arrays, or NaN, which no landmark file could hold."""
        object.__setattr__(self, "position", as_point(self.position))
        if not np.isfinite(self.position).all():
            raise ValueError("a proposal's position must be finite")
        error = self.expected_error
        object.__setattr__(
            self,
            "expected_error",
            float(error) if error is not None and 0 <= error < np.inf else None,
        )
        object.__setattr__(self, "estimate", bool(self.estimate))


@dataclass(frozen=True)
class Landmark:
    name: str
    position: Point | None = None
    status: Status = Status.UNPLACED
    proposal: Proposal | None = None
    how: How | None = None
    blind: bool = False
    rater: str | None = None
    time: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)  # other programs' fields

    @property
    def expected_error(self) -> float | None:
        """The detector's doubt, for as long as the point stays where it was proposed."""
        if self.proposal and self.status in (Status.PROPOSED, Status.CONFIRMED):
            return self.proposal.expected_error
        return None

    @property
    def is_estimate(self) -> bool:
        return self.status is Status.PROPOSED and bool(self.proposal and self.proposal.estimate)

    def reset_to(self, proposal: Proposal | None) -> "Landmark":
        """This landmark as nobody's decision: at `proposal`, or unplaced without one."""
        if proposal is None:
            return Landmark(self.name, extras=self.extras)
        return Landmark(self.name, proposal.position, Status.PROPOSED, proposal, extras=self.extras)


@dataclass(frozen=True)
class Review:
    """What a person says of the scan as a whole."""

    skipped: bool = False
    flagged: bool = False
    note: str = ""


@dataclass(frozen=True)
class Labels:
    """Everything that a landmark file holds. Positions are in the scan's frame and units."""

    template: Template
    landmarks: tuple[Landmark, ...]
    scan_file: str = ""
    scan_sha256: str = ""
    unit: Unit = field(default_factory=Unit)
    extras: Mapping[str, Any] = field(default_factory=dict)
    review: Review = Review()

    @classmethod
    def blank(cls, template: Template, scan: Scan) -> "Labels":
        return cls(template, tuple(Landmark(name) for name in template.names)).for_scan(scan)

    def __getitem__(self, name: str) -> Landmark:
        return {landmark.name: landmark for landmark in self.landmarks}[name]

    def for_scan(self, scan: Scan) -> "Labels":
        return replace(self, scan_file=scan.path.name if scan.path else "", scan_sha256=scan.sha256)

    def belongs_to(self, scan: Scan) -> bool:
        """False when the scan's bytes changed after it was labelled."""
        return self.scan_sha256 in ("", scan.sha256)

    def with_landmarks(self, changed: Iterable[Landmark]) -> "Labels":
        by_name = {landmark.name: landmark for landmark in changed}
        return replace(self, landmarks=tuple(by_name.get(old.name, old) for old in self.landmarks))

    def with_proposals(self, proposals: Mapping[str, Proposal], unit: Unit) -> "Labels":
        """Take a detector's result. A person's points and unit stay exactly as they are."""
        proposed = self.with_landmarks(
            landmark.reset_to(proposals.get(landmark.name))
            for landmark in self.landmarks
            if not landmark.status.is_checked
        )
        keep_unit = self.unit.source == "user" or not proposals
        return proposed if keep_unit else replace(proposed, unit=unit)

    def with_template(self, template: Template) -> "Labels":
        """In `template`'s order. Checked points that it lacks are kept, at the end."""
        old = {landmark.name: landmark for landmark in self.landmarks}
        kept = [name for name in old if name not in template.names and old[name].status.is_checked]
        template = replace(
            template, landmarks=(*template.landmarks, *(self.template[n] for n in kept))
        )
        landmarks = tuple(old.get(name, Landmark(name)) for name in template.names)
        return replace(self, template=template, landmarks=landmarks)

    @property
    def held(self) -> dict[str, Point]:
        """The positions that a person has given or accepted, which a refit keeps."""
        checked = (landmark for landmark in self.landmarks if landmark.status.is_checked)
        return {landmark.name: landmark.position for landmark in checked if landmark.position}

    @property
    def has_work(self) -> bool:
        """Whether a person has left anything in it."""
        return bool(self.checked_count) or self.review != Review() or self.unit.source == "user"

    @property
    def is_finished(self) -> bool:
        return self.checked_count == len(self.landmarks)

    @property
    def checked_count(self) -> int:
        return sum(landmark.status.is_checked for landmark in self.landmarks)

    def ground_truth(self, *, include_occluded: bool = False) -> dict[str, Array]:
        return {
            landmark.name: np.array(landmark.position)
            for landmark in self.landmarks
            if landmark.position is not None
            and (
                landmark.status.is_ground_truth
                or (include_occluded and landmark.status is Status.OCCLUDED)
            )
        }
