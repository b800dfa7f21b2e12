"""What facegui tucks into a format's comments, since the format has no field for it.

Other programs skip a remark. If they drop it, the points come back as of unknown origin.
"""

import re
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from facegui.core.landmarks import Status
from facegui.formats.exchange.fields import unit_length, unit_name
from facegui.formats.exchange.points import Slot, Specimen

_TAG = "facegui "
_STATUS = re.compile(rf"facegui status: ({'|'.join(Status)})\b")


class _Remark(BaseModel):
    unit: str
    points: list[str]
    status: list[Status | None]


def describe_status(status: Status | None) -> str:
    return f"facegui status: {status}" if status else ""


def described_status(description: str) -> Status | None:
    found = _STATUS.search(description)
    return Status(found[1]) if found else None


def remark_on(specimen: Specimen) -> str:
    """One line with the unit, and each point's name and status."""
    remark = _Remark(
        unit=unit_name(specimen.mm_per_unit),
        points=list(specimen.names),
        status=[slot.status for slot in specimen.slots],
    )
    return _TAG + remark.model_dump_json()


def is_remark(comment: str) -> bool:
    return _TAG + "{" in comment


def with_remark(specimen: Specimen, comment: str) -> Specimen:
    """A remark that no longer fits the points, as after an edit elsewhere, is ignored."""
    try:
        remark = _Remark.model_validate_json(comment[comment.index(_TAG + "{") + len(_TAG) :])
        described = zip(remark.points, specimen.slots, remark.status, strict=True)
        slots = tuple(
            Slot.read(slot.name or name, slot.position, status if slot.name in ("", name) else None)
            for name, slot, status in described
        )
    except (ValidationError, ValueError):
        return specimen
    return replace(specimen, slots=slots, mm_per_unit=unit_length(remark.unit))
