"""MeshMonk and MediaPipe as landmarkers of upright faces in mm, and asking any peer."""

import io
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyvista as pv
from joblib import Parallel, cpu_count, delayed
from PIL import Image
from scipy.ndimage import map_coordinates

from benchmarks.peer_environments import peer_python
from facegui.core.arrays import Array
from facegui.core.scan import Scan
from facegui.geometry.procrustes import turn
from facegui.geometry.proximity import closest_points
from facegui.geometry.range_image import Grid, fill_holes, rasterise
from facegui.geometry.surface import Surface, compact, vertex_normals
from facegui.recognition.average_face import load_average

VERSIONS = {"meshmonk": "0.3.0", "mediapipe": "0.10.21", "pymeshlab": "2025.7.post1"}
# Of its 478 points, the nearest to each of face14's, chosen on simulated training scans.
_FACE_MESH_POINTS = [33, 133, 362, 263, 168, 4, 2, 129, 358, 61, 291, 0, 17, 199]
_TURNS = [turn(yaw, pitch) for yaw in (-18, -6, 6, 18) for pitch in (-8, 8)]
_PIXELS, _PITCH_MM = 512, 0.6
_CENTRE = np.array([0.0, -20.0])
_PICTURE = Grid(*(_CENTRE - _PITCH_MM * (_PIXELS - 1) / 2), _PITCH_MM, _PIXELS, _PIXELS)
_SNAP_MM = 10.0

Landmarks = tuple[Array, float]  # face14's points, NaN if not found, and processor seconds


def ask(peer: str, problems: Sequence[dict[str, Any]]) -> list[dict[str, Array]]:
    python = peer_python(peer, [f"{peer}=={VERSIONS[peer]}"])
    command = [python, "-I", Path(__file__).with_name("peer_side.py"), peer]
    with TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{index}.npz") for index in range(len(problems))]
        for path, problem in zip(paths, problems, strict=True):
            np.savez(path, **problem)
        jobs = min(cpu_count(), len(paths))
        for done in Parallel(jobs, prefer="threads")(
            delayed(subprocess.run)([*command, *paths[job::jobs]], capture_output=True, text=True)
            for job in range(jobs)
        ):
            if done.returncode:
                raise SystemExit(f"{peer} failed:\n{done.stderr}")
        return [dict(np.load(path)) for path in paths]


def by_meshmonk(scans: Sequence[Scan]) -> list[Landmarks]:
    """Our average face is registered to each scan, and carries its landmarks along."""
    average = load_average()
    template = _for_meshmonk("floating", average.vertices, average.triangles)
    meshes = [_sound_mesh(scan) for scan in scans]
    answers = ask("meshmonk", [template | _for_meshmonk("target", *mesh) for mesh in meshes])
    found = []
    for mesh, answer in zip(meshes, answers, strict=True):
        moves = (answer["vertices"] - average.vertices).T
        pixels = average.grid.pixels(average.landmarks)
        carried = [_read(fill_holes(average.image(along)), pixels) for along in moves]
        points = average.landmarks + np.column_stack(carried)
        found.append((_snapped(mesh, points), float(answer["seconds"])))
    return found


def by_mediapipe(
    scans: Sequence[Scan], chosen: Sequence[int] = _FACE_MESH_POINTS
) -> list[Landmarks]:
    """The median, over eight rendered views, of where each point's ray meets the scan."""
    problems, drawing = [], []
    plotter = pv.Plotter(off_screen=True, window_size=[_PIXELS, _PIXELS])
    for scan in scans:
        started = time.process_time()
        problems.append({"images": _rendered(plotter, scan)})
        drawing.append(time.process_time() - started)
    plotter.close()
    found = []
    for scan, drawn, answer in zip(scans, drawing, ask("mediapipe", problems), strict=True):
        mesh, hits = _sound_mesh(scan), []
        for rotation, points in zip(_TURNS, answer["points"][:, chosen], strict=True):
            pixels = (points * [1, -1] + [0, 1]) * _PIXELS - 0.5
            depth = _read(rasterise(mesh[0] @ rotation.T, mesh[1], _PICTURE), pixels)
            across = pixels * _PITCH_MM + (_PICTURE.left, _PICTURE.bottom)
            hits.append(np.column_stack([across, depth]) @ rotation)
        median = np.ma.median(np.ma.masked_invalid(hits), axis=0).filled(np.nan)
        found.append((_snapped(mesh, median), drawn + float(answer["seconds"])))
    return found


def _sound_mesh(scan: Scan) -> tuple[Array, Array]:
    """Wound outwards, without degenerate triangles or loose vertices."""
    surface = Surface.of(scan)
    return compact(surface.points + surface.origin, surface.triangles)


def _for_meshmonk(role: str, points: Array, triangles: Array) -> dict[str, Array]:
    features = np.column_stack([points, vertex_normals(points, triangles)])
    return {f"{role}_features": features.astype(np.float32), f"{role}_faces": triangles}


def _read(image: Array, pixels: Array) -> Array:
    return map_coordinates(image, np.nan_to_num(pixels, nan=-1).T[::-1], order=1, cval=np.nan)


def _snapped(mesh: tuple[Array, Array], points: Array) -> Array:
    """Ours end on the surface, so theirs do too."""
    closest = closest_points(*mesh, np.nan_to_num(points), _SNAP_MM)[0]
    return np.where(np.isnan(closest + points), points, closest)


def _rendered(plotter: pv.Plotter, scan: Scan) -> Array:
    plotter.clear_actors()
    plotter.set_background("grey")
    mesh = pv.PolyData.from_regular_faces(scan.vertices, scan.triangles)
    if texture := scan.texture:
        for index, encoded in enumerate(texture.images):
            rows = texture.triangle_image == index
            corners = scan.vertices[scan.triangles[rows]].reshape(-1, 3)
            part = pv.PolyData.from_regular_faces(corners, np.arange(len(corners)).reshape(-1, 3))
            part.active_texture_coordinates = texture.uv[texture.corner_uv[rows].ravel()]
            image = Image.open(io.BytesIO(encoded)).convert("RGB")
            image.thumbnail((2048, 2048))
            plotter.add_mesh(part, texture=pv.Texture(np.array(image)), lighting=False)
    elif scan.colours is not None:
        plotter.add_mesh(mesh, scalars=scan.colours, rgb=True, lighting=False)
    else:
        plotter.add_mesh(mesh, color="#e0b8a0", smooth_shading=True)
    plotter.enable_parallel_projection()
    images = []
    for rotation in _TURNS:
        eye, focus, up = np.array([[*_CENTRE, 1000], [*_CENTRE, 0], [0, 1, 0]]) @ rotation
        plotter.camera_position = [eye, focus, up]
        plotter.camera.parallel_scale = _PIXELS * _PITCH_MM / 2
        plotter.reset_camera_clipping_range()
        plotter.render()
        images.append(plotter.screenshot(return_img=True))
    return np.array(images)
