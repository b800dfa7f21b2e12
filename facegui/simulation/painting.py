"""Painting the vertices of a scan after the person whom it shows.

Coordinates are those of an average adult, from between the eyes, in mm. Features are drawn as
seen from the front, so that they are as sharp as the scan allows on either head model.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import distance_transform_edt, gaussian_filter, map_coordinates

from facegui.core.arrays import Array
from facegui.geometry.range_image import Grid, rasterise
from facegui.simulation.complexion import Complexion
from facegui.simulation.people import Person
from facegui.simulation.shapes import ramp, waves

_EYES = Grid(-62, -16, 0.4, 80, 310)
_FRONT = Grid(-130, -200, 1.5, 180, 174)
_SCLERA, _TEETH = np.array([0.9, 0.87, 0.84]), np.array([0.88, 0.85, 0.77])
_MOUTH, _DARK = np.array([0.27, 0.1, 0.1]), np.array([0.07, 0.055, 0.055])
_IRIS_MM, _PUPIL_MM = 5.9, 2.1
# Points of the 68, from the subject's right to their left.
_BROWS = ((18, 19, 20, 21, 22), (27, 26, 25, 24, 23))  # each from its outer end
_LIP_TOP, _LIP_BOTTOM = (49, 50, 51, 52, 53, 54, 55), (49, 60, 59, 58, 57, 56, 55)
_GAP_TOP, _GAP_BOTTOM = (49, 62, 63, 64, 55), (49, 68, 67, 66, 55)


def paint(points: Array, person: Person, looks: Complexion, random: np.random.Generator) -> Array:
    """The unlit sRGB colour, from 0 to 1, at points given in the person's own frame."""
    points, head = points / person.size, person.points / person.size
    marks = {name: place / person.size for name, place in person.landmarks.items()}
    own = person.triangles[person.triangles[:, 0] < len(person.skin)]
    mottle = 0.012 * waves(points, 40, random) + 0.008 * waves(points, 6, random)
    skin = looks.skin * (1 + mottle[:, None] * [0.8, 1.2, 1.2])
    colours = skin.copy()
    x, y, z = points.T
    on_face = np.flatnonzero((abs(x) < 75) & (y < 50) & (y > -150) & (z > -60))
    face, its_colours = points[on_face], colours[on_face]
    _flush(its_colours, face, marks, looks)
    _mouth(its_colours, face, marks, looks)
    _eyes(its_colours, face, marks, looks, _eye_openings(head, own, person.eyeballs))
    _brows(its_colours, face, marks, looks, random)
    colours[on_face] = its_colours
    _hair(colours, points, person, looks, random)
    from_neck = np.hypot(x, z + 80)
    collar = np.interp(from_neck, [55, 95], [-165, -135]) - 32 * ramp(z + 75, 50)
    _coat(colours, looks.clothes * (1 + 2 * mottle[:, None]), ramp(collar - y, 3))
    if (cover := person.groups["cover"]) != "none":
        ahead = z - _read(rasterise(head, own, _FRONT), _FRONT, points)
        in_reach = (z > 15) & ((cover == "hand") | (abs(y) < 30))
        _coat(colours, skin if cover == "hand" else _DARK, in_reach & ~(ahead < 3))
    return colours.clip(0, 1)


def _coat(colours: Array, colour: Array, opacity: Array) -> None:
    colours += opacity[:, None] * (colour - colours)


def _read(image: Array, grid: Grid, points: Array) -> Array:
    return map_coordinates(image, grid.pixels(points).T[::-1], order=1, mode="nearest")


def _spot(points: Array, centre: Array, radii: tuple[float, float, float]) -> Array:
    return np.exp(-((points - centre) ** 2 @ np.power(radii, -2.0)))


def _curve(marks: dict[str, Array], numbers: tuple[int, ...], x: Array) -> Array:
    """The height at each x of the line through these landmarks, level beyond its ends."""
    through = np.array([marks[str(number)] for number in numbers])
    across, first = np.unique(through[:, 0], return_index=True)
    return PchipInterpolator(across, through[first, 1])(x.clip(across[0], across[-1]))


def _flush(colours: Array, points: Array, marks: dict[str, Array], looks: Complexion) -> None:
    rosy = 0.7 * _spot(points, marks["prn"], (14, 14, 14))
    for side, outward in (("r", -1), ("l", 1)):
        eye = (marks[f"ex_{side}"] + marks[f"en_{side}"]) / 2
        rosy += _spot(points, eye + np.array([10 * outward, -33, 0]), (21, 19, 40))
        colours *= 1 - 0.13 * _spot(points, eye, (19, 12, 30))[:, None] * [0.9, 1.1, 1]
        nostril = (marks["sn"] + marks[f"al_{side}"]) / 2 + np.array([0, 2, 1])
        colours *= 1 - 0.5 * _spot(points, nostril, (4.5, 2.5, 6))[:, None] * [0.85, 1, 1]
    colours *= 1 - looks.flush * rosy[:, None] * [0.0, 0.1, 0.08]


def _mouth(colours: Array, points: Array, marks: dict[str, Array], looks: Complexion) -> None:
    x, y, _ = points.T
    within = np.minimum(x - marks["ch_r"][0], marks["ch_l"][0] - x)
    top, bottom, gap_top, gap_bottom = (
        _curve(marks, line, x) for line in (_LIP_TOP, _LIP_BOTTOM, _GAP_TOP, _GAP_BOTTOM)
    )
    lips = ramp(np.minimum(top - y, y - bottom) + 1.2, 2.2) * ramp(within + 1, 3)
    _coat(colours, looks.lips, lips)
    in_gap = np.minimum(gap_top - y, y - gap_bottom)
    _coat(colours, _MOUTH * looks.skin[0], 0.85 * ramp(in_gap + 1.5, 2.2) * ramp(within + 2, 3))
    teeth = ramp(in_gap - 0.6, 1.2) * ramp(y - gap_top + 8, 1.5) * ramp(within - 3, 9)
    _coat(colours, _TEETH, teeth)


def _eye_openings(head: Array, triangles: Array, eyeballs: Array) -> Array:
    """How far each pixel is inside the lids; negative outside."""
    is_eye = eyeballs[triangles[:, 0]]
    balls, lids = (rasterise(head, triangles[part], _EYES, far=-25) for part in (is_eye, ~is_eye))
    is_open = np.isfinite(balls) & ~(lids > balls)
    if not is_open.any():
        return np.full(is_open.shape, -np.inf)
    inside = distance_transform_edt(is_open) - distance_transform_edt(~is_open)
    return gaussian_filter(inside * _EYES.pitch, 1)


def _eyes(
    colours: Array, points: Array, marks: dict[str, Array], looks: Complexion, openings: Array
) -> None:
    inside = _read(openings.clip(-20), _EYES, points)
    x, y, z = points.T
    for side, upper_lid in (("r", (37, 38, 39, 40)), ("l", (43, 44, 45, 46))):
        outer, inner = marks[f"ex_{side}"], marks[f"en_{side}"]
        centre = (outer + inner) / 2 + np.array([0, 1.2, 0])
        along = (x - centre[0]) / (outer[0] - centre[0])
        is_near = (abs(along) < 1.3) & (abs(y - centre[1]) < 13) & (z > -25)
        from_pupil = np.hypot(x - centre[0], y - centre[1])
        ball = np.tile(_SCLERA * (0.8 + 0.2 * looks.skin[0]), (len(points), 1))
        _coat(ball, looks.lips, 0.8 * ramp(abs(along) - 0.55, 0.5))
        iris = looks.iris * (1.1 - 0.5 * ramp(from_pupil - 4, 2))[:, None]
        _coat(ball, iris, ramp(_IRIS_MM + 0.6 - from_pupil, 1.2))
        _coat(ball, _DARK, ramp(_PUPIL_MM + 0.6 - from_pupil, 1.2))
        _coat(colours, ball, is_near * ramp(inside + 0.4, 1.2))
        lashes = np.exp(-(((y - _curve(marks, upper_lid, x) - 0.4) / 1.1) ** 2))
        lashes *= 0.8 * ramp(1.02 - abs(along), 0.25) * ramp(1.2 - inside, 1)
        rim = 0.3 * np.exp(-(((inside + 0.4) / 0.9) ** 2))
        _coat(colours, _DARK + 0.3 * looks.hair, is_near * np.maximum(lashes, rim))


def _brows(
    colours: Array,
    points: Array,
    marks: dict[str, Array],
    looks: Complexion,
    random: np.random.Generator,
) -> None:
    x, y, _ = points.T
    strands = 1 + 0.1 * waves(points, 3, random)
    for brow in _BROWS:
        outer, inner = marks[str(brow[0])][0], marks[str(brow[-1])][0]
        along = (x - outer) / (inner - outer)
        width = looks.brow_width * (0.45 + 0.55 * ramp(along, 0.6))
        cover = np.exp(-(abs((y - _curve(marks, brow, x) + 1.5) / width) ** 3))
        cover *= ramp(along + 0.02, 0.25) * ramp(1.1 - along, 0.25)
        _coat(colours, 0.8 * looks.hair, (looks.brow_density * cover * strands).clip(0, 1))


def _hair(
    colours: Array, points: Array, person: Person, looks: Complexion, random: np.random.Generator
) -> None:
    strands = waves(points * [1, 0.35, 0.35], 3, random, 24)
    cover = ramp(person.hair.on_scalp(points) * (1 + 0.2 * strands), 0.55)
    cover *= 1 if person.hair.thickness else 0.25  # a shaved head
    whiskers = 0.88 * ramp(np.sqrt(person.hair.whiskers(points)) * (1 + 0.12 * strands), 1.6)
    _coat(colours, looks.hair * (1 + 0.11 * strands[:, None]), np.maximum(cover, whiskers))
