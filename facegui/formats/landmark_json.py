"""facegui's own landmark file, `<scan file>.landmarks.json`. `docs/formats.md` describes it."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, model_validator

from facegui.core.errors import MalformedError, blaming
from facegui.core.landmarks import How, Labels, Landmark, Proposal, Review, Status
from facegui.core.template import Definition, Template
from facegui.core.units import Unit, UnitSource
from facegui.formats.limits import MOST_LANDMARK_BYTES, read_bytes
from facegui.formats.templates import TEMPLATE, built_in_templates
from facegui.formats.validation import check_format, encode_json, parse_json, validated

SUFFIX = ".landmarks.json"
_FORMAT, _VERSION = "facegui-landmarks", 1
_Coordinate = Annotated[FiniteFloat, Field(strict=True)]
_Position = tuple[_Coordinate, _Coordinate, _Coordinate]
_Length = Annotated[FiniteFloat, Field(ge=0)]


class _Proposal(BaseModel):
    position: _Position
    expected_error: _Length | None = None
    model: str = ""
    estimate: bool = False


class _Landmark(BaseModel, extra="allow"):
    name: Annotated[str, Field(min_length=1)]
    position: _Position | None = None
    status: Status
    expected_error_mm: _Length | None = None
    proposal: _Proposal | None = None
    how: How | None = None
    blind: bool = False
    rater: str | None = None
    time: str | None = None

    @model_validator(mode="after")
    def _has_the_position_that_its_status_needs(self) -> "_Landmark":
        if self.position is None and (
            self.status.is_ground_truth or self.status is Status.PROPOSED
        ):
            raise ValueError(f"{self.name} is {self.status} but has no position")
        return self


class _Scan(BaseModel, extra="allow"):
    file: str = ""
    sha256: str = ""
    mm_per_unit: Annotated[FiniteFloat, Field(gt=0)] | None = None
    unit_source: UnitSource = "file"


class _File(BaseModel, extra="allow"):
    format: str
    version: int
    template: dict[str, Any]
    scan: _Scan = _Scan()
    landmarks: list[_Landmark]
    review: Review = Review()


_FILE = TypeAdapter(_File)


def labels_path(scan_path: Path) -> Path:
    return scan_path.with_name(scan_path.name + SUFFIX)


def read_labels(path: str | os.PathLike[str]) -> Labels:
    """Read a landmark file, or raise `FileError` with the cause."""
    with blaming(Path(path)):
        return decode_labels(read_bytes(Path(path), MOST_LANDMARK_BYTES))


def decode_labels(content: bytes) -> Labels:
    document = parse_json(content)
    check_format(document, _FORMAT, _VERSION)
    file = validated(_FILE, document)
    mm, source = file.scan.mm_per_unit, file.scan.unit_source
    # A person may say that the scale is arbitrary, which a detector must then not overrule.
    unit = Unit(mm, source) if source == "user" or (mm and source != "unknown") else Unit()
    extras = dict(file.model_extra or {}) | (
        {"scan": file.scan.model_extra} if file.scan.model_extra else {}
    )
    listed = {each.name: _landmark(each, unit) for each in file.landmarks}
    if len(listed) < len(file.landmarks):
        raise MalformedError("it is damaged: a landmark is listed twice")
    template = _template(file.template, list(listed))
    landmarks = tuple(listed.get(name, Landmark(name)) for name in template.names)
    return Labels(
        template,
        landmarks,
        file.scan.file,
        file.scan.sha256,
        unit,
        extras,
        file.review,
    )


def encode_labels(labels: Labels) -> bytes:
    unit, extras = labels.unit, dict(labels.extras)
    return encode_json(
        {
            "format": _FORMAT,
            "version": _VERSION,
            "scan": {
                "file": labels.scan_file,
                "sha256": labels.scan_sha256,
                "mm_per_unit": unit.mm_per_unit,
                "unit_source": unit.source,
                **extras.pop("scan", {}),
            },
            "landmarks": [_record(landmark, unit) for landmark in labels.landmarks],
            "review": asdict(labels.review),
            "template": asdict(labels.template),
            **extras,
        }
    )


def _record(landmark: Landmark, unit: Unit) -> dict[str, Any]:
    return {
        "name": landmark.name,
        "position": landmark.position,
        "status": landmark.status,
        "expected_error_mm": unit.to_mm(landmark.expected_error),
        "proposal": landmark.proposal and vars(landmark.proposal),
        "how": landmark.how,
        "blind": landmark.blind,
        "rater": landmark.rater,
        "time": landmark.time,
        **landmark.extras,
    }


def _landmark(record: _Landmark, unit: Unit) -> Landmark:
    proposal = Proposal(**vars(record.proposal)) if record.proposal else None
    if proposal is None and record.position and record.status is Status.PROPOSED:
        error, mm = record.expected_error_mm, unit.mm_per_unit
        proposal = Proposal(record.position, error / mm if error is not None and mm else None)
    # Some programs write zeros for a missing point; those must never be read as a place.
    is_nowhere = record.status in (Status.UNPLACED, Status.ABSENT)
    return Landmark(
        record.name,
        None if is_nowhere else record.position,
        record.status,
        proposal,
        record.how,
        record.blind,
        record.rater,
        record.time,
        record.model_extra or {},
    )


def _template(record: dict[str, Any], listed: list[str]) -> Template:
    """A file may give its template's name alone, and may list points that the template lacks."""
    if "landmarks" not in record and (
        built_in := built_in_templates().get(str(record.get("name")))
    ):
        record = asdict(built_in)
    defined = validated(TEMPLATE, record).landmarks if "landmarks" in record else ()
    names = {definition.name for definition in defined}
    added = tuple(Definition(name) for name in listed if name not in names)
    return validated(TEMPLATE, record | {"landmarks": defined + added})
