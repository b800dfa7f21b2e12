"""The shading that a scanner's camera bakes into its colours."""

import numpy as np
from scipy.sparse import csr_array

from facegui.core.arrays import Array
from facegui.geometry.procrustes import turn, unit_vectors
from facegui.geometry.range_image import Grid, rasterise
from facegui.geometry.surface import vertex_normals
from facegui.simulation.conditions import Lighting
from facegui.simulation.people import Person
from facegui.simulation.shapes import Mesh, ramp

_GAMMA = 2.2
_SHADOW_MAP = Grid(-160, -200, 2.0, 180, 160)


def lit(
    colours: Array, mesh: Mesh, person: Person, lighting: Lighting, random: np.random.Generator
) -> Array:
    """sRGB bytes of a matte surface under one lamp, which casts shadows, and ambient light."""
    if lighting != "none":
        if lighting == "side":
            yaw, ambient = (
                random.uniform(45, 80) * random.choice([-1, 1]),
                random.uniform(0.06, 0.2),
            )
        else:
            yaw, ambient = random.normal(0, 10), random.uniform(0.3, 0.5)
        lamp = turn(yaw, random.normal(15, 7))
        direct = (_smooth_normals(mesh) @ lamp[2]).clip(0) * _unshadowed(mesh[0], person, lamp)
        light = (ambient + (1 - ambient) * direct) * random.uniform(0.8, 1.1)
        colours = colours * light[:, None] ** (1 / _GAMMA)
    return np.rint(255 * colours.clip(0, 1)).astype(np.uint8)


def _smooth_normals(mesh: Mesh) -> Array:
    """Light falls on the person, so the scanner's noise must not show in the shading."""
    points, triangles = mesh
    starts = np.arange(0, triangles.size + 1, 3)
    corners = csr_array(
        (np.ones(triangles.size), triangles.ravel(), starts), (len(triangles), len(points))
    )
    return unit_vectors(corners.T @ (corners @ vertex_normals(points, triangles)))


def _unshadowed(points: Array, person: Person, lamp: Array) -> Array:
    nearest = rasterise(person.points @ lamp.T, person.triangles, _SHADOW_MAP)
    turned = points @ lamp.T
    pixels = np.rint(_SHADOW_MAP.pixels(turned)).astype(int)
    column, row = pixels.clip(0, (_SHADOW_MAP.columns - 1, _SHADOW_MAP.rows - 1)).T
    return 1 - ramp(np.nan_to_num(nearest[row, column] - turned[:, 2]) - 4, 10)
