"""The colours of one person, which are the same in every scan of them. All are sRGB, 0 to 1."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array

# From the lightest to the darkest.
_SKIN = np.array([[243, 211, 192], [226, 178, 148], [196, 141, 104], [141, 92, 64], [80, 53, 42]])
_HAIR = np.array([[196, 160, 104], [138, 88, 50], [78, 53, 38], [38, 30, 27], [24, 21, 22]])
_IRIS = np.array([[104, 138, 166], [100, 120, 88], [112, 78, 44], [66, 42, 28], [44, 30, 24]])
_GREY = np.array([0.72, 0.71, 0.69])
_CLOTHES = np.array(
    [[52, 74, 110], [128, 52, 56], [66, 100, 86], [206, 204, 198], [58, 60, 66], [190, 148, 72]]
)


@dataclass(frozen=True, eq=False)
class Complexion:
    skin: Array
    lips: Array
    hair: Array
    iris: Array
    clothes: Array
    brow_width: float  # half of it, in mm
    brow_density: float
    flush: float

    @classmethod
    def draw(cls, random: np.random.Generator, age: str) -> "Complexion":
        tone = random.uniform()
        skin = _along(_SKIN, tone) * random.normal(1, 0.012, 3)
        hair = _along(_HAIR, random.uniform(min(1.5 * tone, 0.8), 1))
        greying = random.uniform(0.4, 1) * (age == "old")
        redness = random.uniform(0.6, 1.3)
        return cls(
            skin=skin,
            lips=skin * (1 - redness * np.array([0.12, 0.33 - 0.1 * tone, 0.24 - 0.14 * tone])),
            hair=hair + greying * (_GREY - hair),
            iris=_along(_IRIS, random.uniform(min(1.6 * tone, 0.8), 1)),
            clothes=random.choice(_CLOTHES) / 255,
            brow_width=random.uniform(2.8, 4.8),
            brow_density=random.uniform(0.7, 0.95) * (0.45 if age == "baby" else 1),
            flush=random.uniform(0.3, 1),
        )


def _along(palette: Array, share: float) -> Array:
    stops = np.linspace(0, 1, len(palette))
    return np.array([np.interp(share, stops, channel) for channel in palette.T]) / 255
