"""Distances, angles and ratios between landmarks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from facegui.core.arrays import Array

Kind = Literal["distance", "angle", "ratio"]
POINT_COUNTS: dict[Kind, int] = {"distance": 2, "angle": 3, "ratio": 4}
_UNITS = {"distance": "mm", "angle": "degrees", "ratio": ""}


@dataclass(frozen=True)
class Measurement:
    """An angle is at the middle point. A ratio is of the first two's distance to the last two's."""

    name: str
    kind: Kind
    landmarks: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.landmarks) != POINT_COUNTS[self.kind]:
            raise ValueError(f"{self.name} needs {POINT_COUNTS[self.kind]} landmarks")

    @property
    def unit(self) -> str:
        return _UNITS[self.kind]

    def of(self, positions: Mapping[str, Array], mm_per_unit: float | None) -> float | None:
        """None where a landmark is missing, and for a distance at an unknown scale."""
        if not set(self.landmarks) <= set(positions):
            return None
        a, b, *rest = (np.asarray(positions[name], float) for name in self.landmarks)
        length = float(np.linalg.norm(a - b))
        if self.kind == "distance":
            return None if mm_per_unit is None else length * mm_per_unit
        other = float(np.linalg.norm(rest[0] - (b if self.kind == "angle" else rest[1])))
        if self.kind == "ratio":
            return length / other if other else None
        if not length * other:
            return None
        return float(
            np.degrees(np.arccos(np.clip((a - b) @ (rest[0] - b) / length / other, -1, 1)))
        )


def _standard(kind: Kind, listed: dict[str, str]) -> list[Measurement]:
    return [Measurement(name, kind, tuple(points.split())) for name, points in listed.items()]


STANDARD_MEASUREMENTS = (
    *_standard(
        "distance",
        {
            "Outer canthal width": "ex_r ex_l",
            "Inner canthal width": "en_r en_l",
            "Eye length, right": "ex_r en_r",
            "Eye length, left": "ex_l en_l",
            "Eye height, right": "ps_r pi_r",
            "Eye height, left": "ps_l pi_l",
            "Nose height": "n sn",
            "Nasal bridge length": "n prn",
            "Nasal protrusion": "sn prn",
            "Nose width": "al_r al_l",
            "Mouth width": "ch_r ch_l",
            "Philtrum length": "sn ls",
            "Philtrum width": "cph_r cph_l",
            "Upper lip height": "sn sto",
            "Vermilion height": "ls li",
            "Face height": "n gn",
            "Lower face height": "sn gn",
            "Skull base width": "t_r t_l",
            "Jaw width": "go_r go_l",
        },
    ),
    *_standard(
        "angle",
        {
            "Nasofrontal angle": "g n prn",
            "Nasal tip angle": "n prn sn",
            "Nasolabial angle": "prn sn ls",
            "Facial convexity": "n sn pg",
            "Total facial convexity": "n prn pg",
            "Mentolabial angle": "li sl pg",
        },
    ),
    *_standard(
        "ratio",
        {
            "Canthal index": "en_r en_l ex_r ex_l",
            "Nasal index": "al_r al_l n sn",
            "Nose to mouth width": "al_r al_l ch_r ch_l",
        },
    ),
)
