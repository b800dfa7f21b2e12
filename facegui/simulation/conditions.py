"""What to hold fixed in a simulation. Whatever is left as None varies from scan to scan."""

from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

Value = TypeVar("Value")
Lighting = Literal["frontal", "side", "none"]


@dataclass(frozen=True)
class Conditions:
    model: str | None = None  # ict or makehuman
    age: float | None = None  # of a MakeHuman head: 0 baby, 1 child, 2 young, 3 old
    expression: str | None = None  # neutral, smile, open, frown, pucker or other
    strength: float | None = None  # of the expression, from 0 to 1
    beard: bool | None = None
    cleft: bool | None = None  # with a marked asymmetry
    cover: str | None = None  # none, hand or glasses
    body: bool = False
    scanner: str | None = None  # single, fused, whole or model
    yaw: float | None = None  # a single view is taken from nearly this many degrees to a side
    pitch_mm: float | None = None  # between vertices
    triangle_mm: float | None = None  # what the mesh is then coarsened to; 0 leaves it
    noise_mm: float | None = None
    flawless: bool = False  # no roughness, holes or debris
    half: bool | None = None
    cloud: bool = False
    upright: bool | None = None
    colour: bool = True  # the shape is the same without, and quicker to make
    lighting: Lighting = "frontal"  # "none" bakes no shading into the colours


# An everyday scan: any person, scanner and fault, but none of the hard kinds below.
PLAIN = Conditions(beard=False, cleft=False, cover="none", half=False)
KINDS = {
    "any": Conditions(),
    "plain": PLAIN,
    "side-view": replace(PLAIN, scanner="single", yaw=70),
    "half-face": replace(PLAIN, scanner="fused", half=True),
    "hand": replace(PLAIN, cover="hand"),
    "glasses": replace(PLAIN, cover="glasses"),
    "beard": replace(PLAIN, model="ict", beard=True),
    "open-mouth": replace(PLAIN, expression="open", strength=1),
    "infant": replace(PLAIN, model="makehuman", age=0),
    "cleft": replace(PLAIN, cleft=True),
    "coarse": replace(PLAIN, scanner="fused", triangle_mm=5),
    "noisy": replace(PLAIN, scanner="single", noise_mm=1),
    "cloud": replace(PLAIN, scanner="fused", cloud=True),
    "body": replace(PLAIN, scanner="whole", body=True),
}


def either(fixed: Value | None, drawn: Value) -> Value:
    return drawn if fixed is None else fixed


def one_of(shares: dict[str, float], random: np.random.Generator) -> str:
    return str(random.choice(list(shares), p=np.array([*shares.values()]) / sum(shares.values())))
