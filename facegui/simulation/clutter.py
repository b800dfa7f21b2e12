"""What else gets into a scan. Coordinates are an average adult's, from between the eyes, in mm."""

import numpy as np

from facegui.geometry.procrustes import turn
from facegui.simulation.shapes import Mesh, ellipsoid, rim, waves


def shoulders(random: np.random.Generator) -> Mesh:
    return _clothed(random.uniform([150, 70, 80], [230, 110, 120]), [0, -255, -90], random)


def body(random: np.random.Generator) -> list[Mesh]:
    limbs = [([50, 340, 55], [235, -560, -90]), ([85, 470, 90], [95, -1170, -90])]
    parts = [([185, 370, 120], [0, -530, -85])]
    parts += [(radii, [side * x, y, z]) for radii, (x, y, z) in limbs for side in (-1, 1)]
    return [_clothed(np.array(radii), place, random) for radii, place in parts]


def hand(random: np.random.Generator) -> list[Mesh]:
    pose = turn(random.normal(0, 15), random.normal(0, 10), random.uniform(-70, 70))
    place = random.uniform([-55, -135, 38], [55, -85, 55])
    pieces = [(ellipsoid(np.array([42, 45, 13])), np.array([0, -55, 0]))]
    for x in (-28, -9, 9, 28):
        finger = ellipsoid(np.array([9, random.uniform(30, 48), 9]), 10)
        pieces.append((finger, np.array([x, 0, random.normal(0, 3)])))
    return [((points + at) @ pose.T + place, triangles) for (points, triangles), at in pieces]


def glasses(random: np.random.Generator) -> list[Mesh]:
    points, triangles = rim(random.uniform(23, 27), random.uniform(14, 21), random.uniform(1, 2.8))
    height, depth = random.normal(-2, 2), random.uniform(23, 29)
    bridge, its_triangles = ellipsoid(np.array([10, 2, 2]), 6)
    rims = [(points + np.array([x, height, depth]), triangles) for x in (-33, 33)]
    return [*rims, (bridge + np.array([0, height + 5, depth]), its_triangles)]


def _clothed(radii: np.ndarray, place: list[int], random: np.random.Generator) -> Mesh:
    points, triangles = ellipsoid(radii, 40)
    points *= 1 + (2.5 * waves(points, 70, random) / np.linalg.norm(points, axis=1))[:, None]
    return points + random.normal(place, 8), triangles
