"""Where hair grows. Coordinates are those of an average adult, from between the eyes, in mm."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.simulation.shapes import ramp


@dataclass(frozen=True)
class Hair:
    thickness: float
    hairline: float  # height above the eyes
    parting: float  # slope of the hairline from side to side
    is_long: bool
    beard: float  # thickness
    moustache: float
    brows: float
    mouth: tuple[float, float, float]  # height of its middle, half its width, half its height

    @classmethod
    def draw(
        cls, random: np.random.Generator, marks: dict[str, Array], is_adult: bool, has_beard: bool
    ) -> "Hair":
        has_moustache = is_adult and random.random() < (0.85 if has_beard else 0.04)
        top, bottom = marks["ls"][1], marks["li"][1]
        return cls(
            thickness=random.uniform(2, 22) * (random.random() < 0.8),
            hairline=random.uniform(16, 40) if random.random() < 0.15 else random.uniform(50, 90),
            parting=random.normal(0, 0.12),
            is_long=random.random() < 0.3,
            beard=has_beard * random.uniform(1.2, 4) ** 2,
            moustache=has_moustache * random.uniform(1, 6),
            brows=random.uniform(0, 1.3) ** 2,
            mouth=((top + bottom) / 2, (marks["ch_l"] - marks["ch_r"])[0] / 2, (top - bottom) / 2),
        )

    def on_scalp(self, points: Array) -> Array:
        """How fully each point is covered, from 0 to 1."""
        x, y, z = points.T
        behind = (-65, -45, -170) if self.is_long else (-125, -92, -55)
        edge = np.interp(
            z, [behind[0], behind[1], -35, -12], [behind[2], 8, 0.7 * self.hairline, self.hairline]
        )
        return ramp(y - edge - self.parting * x, 14)

    def on_face(self, points: Array) -> Array:
        """The thickness of beard, moustache and brows at each point."""
        x, y, z = points.T
        brows = np.exp(
            -(((y - 21 + (abs(x) - 35) ** 2 / 90) / 4.5) ** 2) - ((abs(x) - 33) / 23) ** 4
        )
        return self.whiskers(points) + self.brows * brows * (z > -30)

    def whiskers(self, points: Array) -> Array:
        """The thickness of beard and moustache alone."""
        x, y, z = points.T
        middle, width, height = self.mouth
        off_lips = ramp(np.hypot(x / (width + 1), (y - middle) / (height - 1)) - 1, 0.7)
        jaw = ramp(np.interp(abs(x), [20, 75], [middle, -20]) - y, 22) * ramp(y + 150, 30)
        upper_lip = ramp(-45 - y, 6) * ramp(y - middle + 6, 6) * ramp(width + 10 - abs(x), 10)
        whiskers = np.maximum(self.beard * jaw, self.moustache * upper_lip) * off_lips
        return whiskers * ramp(z + 70, 20)
