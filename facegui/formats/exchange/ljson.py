"""Menpo's and landmarker.io's LJSON, versions 1 to 3. Its labels name groups, not points."""

from collections.abc import Sequence

from pydantic import BaseModel, FiniteFloat, TypeAdapter

from facegui.core.errors import MalformedError
from facegui.core.landmarks import Point
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen
from facegui.formats.exchange.remarks import remark_on, with_remark
from facegui.formats.validation import encode_json, parse_json, validated

_Coordinates = list[FiniteFloat | None] | None


class _Label(BaseModel):
    label: str
    mask: list[int]


class _Points(BaseModel):
    points: list[_Coordinates]


class _Group(BaseModel):
    labels: list[_Label] = []
    landmarks: _Points
    comment: str = ""


class _OldPoint(BaseModel):
    point: _Coordinates


class _OldGroup(BaseModel):
    label: str
    landmarks: list[_OldPoint]


_VERSION_1 = TypeAdapter(list[_OldGroup])
_VERSION_2 = TypeAdapter(_Group)
_VERSION_3 = TypeAdapter(dict[str, _Group])


def read(text: str) -> list[Specimen]:
    document = parse_json(text.encode())
    if "groups" not in document and "landmarks" not in document:
        raise MalformedError("it is JSON, but not facegui's, Slicer's or LJSON")
    match document.get("version"):
        case 1:
            slots = [
                Slot(group.label if len(group.landmarks) == 1 else "", _position(each.point))
                for group in validated(_VERSION_1, document.get("groups"))
                for each in group.landmarks
            ]
        case 2:
            group = validated(_VERSION_2, document)
            return [with_remark(Specimen("", tuple(_slots(group))), group.comment)]
        case 3:
            groups = validated(_VERSION_3, document.get("groups"))
            slots = [slot for group in groups.values() for slot in _slots(group)]
        case other:
            raise MalformedError(f"its LJSON version is {other!r}; facegui reads 1, 2 and 3")
    return [Specimen("", tuple(slots))]


def write(specimens: Sequence[Specimen]) -> str:
    """Version 2, which both menpo and landmarker.io read. Menpo wants each point in a group."""
    specimen = specimens[0].named()
    masks: dict[str, list[int]] = {}
    for index, name in enumerate(specimen.names):
        masks.setdefault(name, []).append(index)
    points = [slot.position or [None] * 3 for slot in specimen.slots]
    document = {
        "version": 2,
        "labels": [{"label": name, "mask": mask} for name, mask in masks.items()],
        "landmarks": {"points": points, "connectivity": []},
        "comment": remark_on(specimen),
    }
    return encode_json(document).decode()


def _slots(group: _Group) -> list[Slot]:
    """A group of one point gives that point its name."""
    names = {label.mask[0]: label.label for label in group.labels if len(label.mask) == 1}
    points = enumerate(group.landmarks.points)
    return [Slot(names.get(index, ""), _position(each)) for index, each in points]


def _position(coordinates: _Coordinates) -> Point | None:
    if coordinates is not None and len(coordinates) == 2:
        raise MalformedError(fields.FLAT)
    return None if coordinates is None else fields.point(list(map(str, coordinates)), "a point")
