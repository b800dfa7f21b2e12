"""Scanning a simulated person, with the faults of real scanners."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation
from vtkmodules.vtkFiltersCore import vtkQuadricClustering

from facegui.core.arrays import Array
from facegui.geometry.polydata import from_polydata, to_polydata
from facegui.geometry.procrustes import turn
from facegui.geometry.proximity import closest_points
from facegui.geometry.surface import compact, vertex_normals
from facegui.simulation.capture import fused_views, single_view
from facegui.simulation.conditions import Conditions, either, one_of
from facegui.simulation.people import Person
from facegui.simulation.shapes import Mesh, ellipsoid, joined, waves

# `model` is the head as an artist would hand it over, with its mouth and eye sockets inside.
_SCANNERS = {"single": 0.33, "fused": 0.37, "whole": 0.22, "model": 0.08}
_DEEPEST_CREASE = 4.0  # a landmark further than this from the scan's surface is hidden


@dataclass(frozen=True, eq=False)
class Capture:
    points: Array
    triangles: Array
    landmarks: dict[str, Array]
    hidden: frozenset[str]  # landmarks where the scan has no surface
    scanner: str
    unposed: Mesh  # in the person's own frame


def scan_person(person: Person, random: np.random.Generator, conditions: Conditions) -> Capture:
    scanner = either(conditions.scanner, one_of(_SCANNERS, random))
    mesh = _captured(person, scanner, random, conditions)
    has_faults = scanner != "model" and not conditions.flawless
    if has_faults:
        sometimes = person.size * random.uniform(2.2, 5.2) * (random.random() < 0.22)
        if side := either(conditions.triangle_mm, sometimes):
            mesh = _coarsened(mesh, side)
        usual = random.uniform(0, 0.65) ** 3 if random.random() < 0.96 else random.uniform(0.3, 1)
        mesh = _roughened(mesh, person, either(conditions.noise_mm, usual), random)
    # Labels go where a person would click: on the scan, which bridges the model's creases.
    names, true = list(person.landmarks), np.array(list(person.landmarks.values()))
    clicked = closest_points(*mesh, true, _DEEPEST_CREASE * person.size)[0]
    true = np.where(np.isnan(clicked), true, clicked)
    if has_faults:
        mesh = _with_debris(_with_holes(mesh, person, random), random)
    if either(conditions.half, random.random() < 0.02):
        across = mesh[0][:, 0] * random.choice([-1, 1])
        mesh = _cropped(mesh, across < person.size * random.uniform(4, 25))
    hidden = np.isnan(closest_points(*mesh, true, 0.5)[0][:, 0])

    is_upright = either(conditions.upright, random.random() < 0.5)
    pose = turn(*random.normal(0, 12, 3)) if is_upright else Rotation.random(rng=random).as_matrix()
    shift = random.normal(0, 150, 3)
    points, triangles = compact(*mesh)
    return Capture(
        points @ pose.T + shift,
        triangles[:0] if conditions.cloud else triangles,
        dict(zip(names, true @ pose.T + shift, strict=True)),
        frozenset(np.array(names)[hidden].tolist()),
        scanner,
        (points, triangles),
    )


def _captured(
    person: Person, scanner: str, random: np.random.Generator, conditions: Conditions
) -> Mesh:
    mesh, size, pitch = (person.points, person.triangles), person.size, conditions.pitch_mm
    blur = random.uniform(0.55, 1.45) ** 2 * size**0.5
    if scanner == "model":
        return mesh
    if scanner == "whole":
        views = [turn(yaw, tilt) for yaw in range(0, 360, 72) for tilt in (-35, 30)]
        above = person.points[:, 1] > -size * random.uniform(140, 270)
        head = fused_views(
            _cropped(mesh, above), views, pitch or size * random.uniform(1.6, 2.6), blur
        )
        return joined([head, _cropped(mesh, ~above)]) if conditions.body else head
    reach = size * random.uniform(1, 2.1) * random.uniform([62, 85, 70], [80, 100, 130])
    centre = size * random.normal([0, -35, 0], [4, 5, 0])
    is_inside = (((person.points - centre) / reach) ** 2).sum(axis=1) < 1
    mesh = _cropped(mesh, is_inside)
    if scanner == "single":
        yaw = random.normal(0, 9) if random.random() < 0.82 else random.uniform(-70, 70)
        if conditions.yaw is not None:
            yaw = conditions.yaw * random.uniform(0.65, 1) * random.choice([-1, 1])
        view = turn(yaw, random.normal(-3, 9), random.normal(0, 5))
        pitch = pitch or size * random.uniform(0.9, 1.5) ** 2
        return single_view(mesh, view, pitch, blur, steepest=random.uniform(4, 14))
    spread, tilt = random.uniform(25, 55), random.normal(-15, 10)
    views = [turn(-spread, tilt), turn(spread, tilt), turn(0, random.normal(0, 15))]
    return fused_views(mesh, views, pitch or size * random.uniform(1.0, 2.0), blur)


def _cropped(mesh: Mesh, keep: Array) -> Mesh:
    points, triangles = mesh
    kept = keep[triangles]
    return points, triangles[kept[:, 0] & kept[:, 1] & kept[:, 2]]


def _coarsened(mesh: Mesh, side: float) -> Mesh:
    clustering = vtkQuadricClustering()
    clustering.SetInputData(to_polydata(*mesh))
    clustering.SetDivisionSpacing(side, side, side)
    clustering.AutoAdjustNumberOfDivisionsOff()
    clustering.Update()
    return from_polydata(clustering.GetOutput())


def _roughened(mesh: Mesh, person: Person, noise: float, random: np.random.Generator) -> Mesh:
    points, triangles = mesh
    usual = points / person.size
    hairy = person.hair.on_scalp(usual) * min(person.hair.thickness / 8, 1.5)
    hairy += np.minimum(person.hair.on_face(usual) / 5, 1)
    from_eyes = (
        ((abs(usual[:, 0]) - 32) / 15) ** 2 + (usual[:, 1] / 7) ** 2 + (usual[:, 2] / 25) ** 2
    )
    lashes = np.exp(-from_eyes) * random.uniform(0, 1) ** 2
    height = noise * random.normal(size=len(points))
    height += (random.uniform(0, 0.15) + hairy + lashes) * waves(
        points, random.uniform(6, 14), random
    )
    return points + height[:, None] * vertex_normals(points, triangles), triangles


def _with_holes(mesh: Mesh, person: Person, random: np.random.Generator) -> Mesh:
    points, marks, size = mesh[0], person.landmarks, person.size
    holes = []  # (centre, radii)
    if random.random() < 0.12:
        radii = random.uniform([5, 3, 12], [17, 7, 14])
        holes += [((marks[f"ex_{side}"] + marks[f"en_{side}"]) / 2, radii) for side in "rl"]
    if random.random() < 0.15:
        holes += [
            ((marks[f"al_{side}"] + marks["sn"]) / 2, random.uniform(3, 6, 3)) for side in "rl"
        ]
    if random.random() < 0.3:
        anywhere = random.choice(points, random.integers(1, 7))
        holes += [(centre, random.uniform(3, 14, 3)) for centre in anywhere]
    keep = np.ones(len(points), bool)
    for centre, radii in holes:
        keep &= (points - centre) ** 2 @ (size * radii) ** -2.0 > 1
    if person.hair.thickness and random.random() < 0.4:  # dark hair returns no light
        cover = person.hair.on_scalp(points / size)
        keep &= cover * (1 + 0.4 * waves(points, 30, random)) < random.uniform(0.3, 1.2)
    return _cropped(mesh, keep)


def _with_debris(mesh: Mesh, random: np.random.Generator) -> Mesh:
    points, triangles = mesh
    if random.random() < 0.2:
        points = points.copy()
        spikes = random.integers(len(points), size=random.integers(3, 40))
        points[spikes, 2] += random.normal(0, 7, len(spikes))
    pieces = [(points, triangles)]
    for _ in range(random.integers(1, 5) if random.random() < 0.15 else 0):
        scrap, its_triangles = ellipsoid(random.uniform(2, 18, 3), 8)
        place = random.uniform([85, -180, -120], [170, 90, 20]) * [random.choice([-1, 1]), 1, 1]
        pieces.append((scrap + place, its_triangles))
    return joined(pieces)
