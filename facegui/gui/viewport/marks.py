"""What is drawn over the mesh, as plain data in the scan's frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from facegui.core.arrays import Array
from facegui.core.landmarks import Landmark, Status
from facegui.core.measurements import Measurement

Shape = Literal["ring", "disc", "diamond", "square", "triangle", "cross", "dot", "dash"]

AMBER, GREEN, BLUE, VIOLET = "#ffb020", "#2fd07f", "#47a8ff", "#c58bff"
RED, GREY, WHITE, PINK = "#ff5a5a", "#9aa3ad", "#ffffff", "#ff7ad9"
# Shape tells the status as well as colour does, for people who cannot tell the colours apart.
_LOOKS: dict[Status, tuple[Shape, str]] = {
    Status.UNPLACED: ("dash", GREY),
    Status.PROPOSED: ("ring", AMBER),
    Status.CONFIRMED: ("disc", GREEN),
    Status.PLACED: ("diamond", BLUE),
    Status.OCCLUDED: ("square", VIOLET),
    Status.ABSENT: ("cross", GREY),
}


@dataclass(frozen=True, eq=False)
class Mark:
    position: Array
    shape: Shape
    colour: str
    label: str = ""
    handle: str | None = None  # the name under which it can be grabbed
    is_active: bool = False
    size: float = 1.0
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Stroke:
    points: Sequence[Array] | Array
    colour: str
    label: str = ""
    is_dashed: bool = False
    opacity: float = 1.0


Drawing = Mark | Stroke


def look_of(landmark: Landmark) -> tuple[Shape, str]:
    return ("triangle", AMBER) if landmark.is_estimate else _LOOKS[landmark.status]


def measurement_text(measurement: Measurement, value: float | None) -> str:
    if value is None:
        return ""
    return {"distance": f"{value:.1f} mm", "angle": f"{value:.0f}°", "ratio": f"{value:.2f}"}[
        measurement.kind
    ]


def measurement_strokes(
    measurement: Measurement, positions: Mapping[str, Array], mm_per_unit: float | None
) -> list[Stroke]:
    points = [positions[name] for name in measurement.landmarks]
    label = measurement_text(measurement, measurement.of(positions, mm_per_unit))
    if measurement.kind == "ratio":
        return [Stroke(points[:2], WHITE, label), Stroke(points[2:], WHITE, is_dashed=True)]
    return [Stroke(points, WHITE, label)]
