"""What runs inside a peer's environment. It imports nothing of facegui.

Usage: python peer_side.py PEER PROBLEM.npz... Each file is replaced by its answer.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Arrays = dict[str, Any]
Solver = Callable[[Arrays], Arrays]


def meshmonk() -> Solver:
    import meshmonk as library

    def register(problem: Arrays) -> Arrays:
        rigid = {"use_scaling": True, "num_iterations": 30}  # as in MeshMonk's own demo
        return {
            "vertices": library.pyramid_register(**problem, rigid_params=rigid).aligned_vertices
        }

    return register


def mediapipe() -> Solver:
    from mediapipe.python.solutions.face_mesh import FaceMesh

    mesh = FaceMesh(static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3)

    def find(problem: Arrays) -> Arrays:
        points = np.full((len(problem["images"]), 478, 2), np.nan)
        for view, image in enumerate(problem["images"]):
            for face in mesh.process(image).multi_face_landmarks or ():
                points[view] = [(point.x, point.y) for point in face.landmark]
        return {"points": points}

    return find


def pymeshlab() -> Solver:
    import pymeshlab as library

    def fit(problem: Arrays) -> Arrays:
        meshes = library.MeshSet()
        meshes.add_mesh(library.Mesh(problem["vertices"], problem["triangles"]))
        meshes.compute_curvature_principal_directions_per_vertex(
            method="Scale Dependent Quadric Fitting",
            curvcolormethod="Mean Curvature",
            scale=library.PureValue(float(problem["radius"])),
            autoclean=False,
        )
        return {"mean": meshes.current_mesh().vertex_scalar_array()}

    return fit


def main(peer: str, *paths: str) -> None:
    solve = {each.__name__: each for each in (meshmonk, mediapipe, pymeshlab)}[peer]()
    for path in paths:
        problem = dict(np.load(path))
        started = time.process_time()
        answer = solve(problem)
        np.savez(path, seconds=time.process_time() - started, **answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
