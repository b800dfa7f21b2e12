"""Fifty things that have no face."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyvista as pv

from facegui.core.scan import Scan
from facegui.simulation import clutter
from facegui.simulation.conditions import PLAIN
from facegui.simulation.shapes import ellipsoid, joined, sheet, waves
from facegui.simulation.studies import Simulator

_PARAMETRIC = (
    "Boy", "Bour", "BohemianDome", "CatalanMinimal", "ConicSpiral", "CrossCap", "Dini", "Enneper",
    "Figure8Klein", "Henneberg", "Klein", "Kuen", "Mobius", "PluckerConoid", "Pseudosphere",
    "RandomHills", "Roman", "SuperToroid", "Torus",
)  # fmt: skip


def faceless_objects(head_models: Path) -> Iterator[tuple[str, Scan]]:
    random = np.random.default_rng(50)
    solids = {name: getattr(pv, f"Parametric{name}")() for name in _PARAMETRIC}
    solids |= {"ball": pv.Sphere(radius=90, theta_resolution=90, phi_resolution=90)}
    solids |= {"box": pv.Box((0, 150, 0, 200, 0, 100), level=30), "cone": pv.Cone(resolution=80)}
    solids |= {"cylinder": pv.Cylinder(), "dodecahedron": pv.Dodecahedron()}
    for name, solid in solids.items():
        mesh = solid.triangulate()
        yield name, Scan(np.asarray(mesh.points, float), mesh.regular_faces)
    for wavelength in (15, 25, 35, 50, 70, 100, 140):
        points, triangles = ellipsoid(random.uniform(60, 110, 3), 100)
        lumps = 1 + wavelength / 1100 * waves(points, wavelength, random, 40)
        yield f"rock {wavelength}", Scan(points * lumps[:, None], triangles)
        ground = np.stack([*np.mgrid[:260:1.5, :260:1.5], np.zeros((174, 174))], axis=-1)
        points, triangles = sheet(ground)
        points[:, 2] = wavelength / 12 * waves(points, wavelength, random, 40)
        yield f"terrain {wavelength}", Scan(points, triangles)
    yield "noise cloud", Scan(random.normal(0, 50, (20_000, 3)))
    yield (
        "noise triangles",
        Scan(random.normal(0, 50, (3000, 3)), random.integers(0, 3000, (6000, 3))),
    )
    yield "hand", Scan(*joined(clutter.hand(random)))
    yield "headless body", Scan(*joined(clutter.body(random)))
    for index in range(8):
        person = Simulator(head_models, 50, conditions=PLAIN).person(index)
        behind = person.points[person.triangles, 2].max(axis=1) < -40 * person.size
        yield f"back of head {index}", Scan(person.points, person.triangles[behind])
