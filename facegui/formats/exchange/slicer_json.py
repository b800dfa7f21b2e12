"""3D Slicer's markups, `.mrk.json`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, FiniteFloat, TypeAdapter

from facegui.core.errors import MalformedError
from facegui.core.landmarks import Status
from facegui.formats.exchange.fields import unit_length, unit_name
from facegui.formats.exchange.points import Slot, Space, Specimen
from facegui.formats.exchange.remarks import describe_status, described_status
from facegui.formats.validation import encode_json, parse_json, validated

# Slicer tells the version by this text. Nothing fetches it.
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups"
    "/Resources/Schema/markups-schema-v1.0.3.json#"
)
_UCUM = {"m": ["m", "UCUM", "meter"], "cm": ["cm", "UCUM", "centimeter"]}
_UCUM["in"] = ["[in_i]", "UCUM", "inch"]
PositionStatus = Literal["undefined", "preview", "defined", "missing"]


class _ControlPoint(BaseModel, coerce_numbers_to_str=True):
    label: str = ""
    description: str = ""
    position: Annotated[
        tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None, BeforeValidator(lambda p: p or None)
    ] = None
    positionStatus: PositionStatus = "defined"


class _Markup(BaseModel):
    coordinateSystem: Space = "LPS"
    coordinateUnits: str | tuple[str, str, str] = ""
    controlPoints: list[_ControlPoint] = []


class _File(BaseModel):
    markups: list[_Markup]


_FILE = TypeAdapter(_File)


def mesh_space(scan_path: Path) -> Space:
    """Slicer takes a mesh to be LPS unless the mesh's header says otherwise."""
    try:
        with scan_path.open("rb") as file:
            return "RAS" if b"SPACE=RAS" in file.read(4096) else "LPS"
    except OSError:  # labels may be kept apart from their scans
        return "LPS"


def position_status(slot: Slot) -> PositionStatus:
    """A proposal is `defined` too: Slicer erases the position of a `preview` when it saves."""
    if slot.position is not None:
        return "defined"
    return "missing" if slot.status and slot.status.is_checked else "undefined"


def status_of(description: str, state: PositionStatus) -> Status | None:
    return described_status(description) or (Status.ABSENT if state == "missing" else None)


def read(text: str) -> list[Specimen]:
    """All of a file's point lists, lines and curves are one scan's."""
    markups = validated(_FILE, parse_json(text.encode())).markups
    lists = [_specimen(markup) for markup in markups if markup.controlPoints]
    if not lists:
        return []
    units = {each.mm_per_unit for each in lists} - {None}
    if len(units) > 1:
        raise MalformedError("its point lists are in different units")
    space = lists[0].space
    slots = tuple(slot for each in lists for slot in each.in_space(space).slots)
    return [Specimen("", slots, next(iter(units), None), space)]


def write(specimens: Sequence[Specimen]) -> str:
    specimen = specimens[0].named()
    unit = unit_name(specimen.mm_per_unit)
    code = unit if unit in ("mm", "um") else _UCUM.get(unit)
    markup = {
        "type": "Fiducial",
        "coordinateSystem": specimen.space or "LPS",
        **({"coordinateUnits": code} if code else {}),
        "controlPoints": [
            {
                "id": str(number),
                "label": slot.name,
                "description": describe_status(slot.status),
                "position": slot.position or "",
                "positionStatus": position_status(slot),
            }
            for number, slot in enumerate(specimen.slots, 1)
        ],
    }
    return encode_json({"@schema": _SCHEMA, "markups": [markup]}).decode()


def _specimen(markup: _Markup) -> Specimen:
    slots = tuple(
        Slot.read(
            each.label,
            each.position if each.positionStatus == "defined" else None,
            status_of(each.description, each.positionStatus),
        )
        for each in markup.controlPoints
    )
    unit = markup.coordinateUnits
    code = unit if isinstance(unit, str) else unit[0].replace("[in_i]", "in")
    return Specimen("", slots, unit_length(code), markup.coordinateSystem)
