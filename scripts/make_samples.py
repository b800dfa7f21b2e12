"""Draw the bundled sample scans, their thumbnails, and the face that shows where points go.

Usage: python scripts/make_samples.py HEAD_MODELS
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyvista as pv
from PIL import Image

from facegui.core.locations import resource
from facegui.formats.scans import read_scan
from facegui.geometry.portrait import GUIDE, GUIDE_YAWS, PORTRAIT, shaded
from facegui.geometry.procrustes import fit_similarity, turn
from facegui.geometry.range_image import Grid
from facegui.methods.auto.model import load_model
from facegui.methods.registry import detect
from facegui.simulation.conditions import PLAIN
from facegui.simulation.head_models import landmark_vertices, load_head_models
from facegui.simulation.studies import Simulator

_SEED = 900
_CLEAN = replace(
    PLAIN, model="ict", scanner="fused", expression="neutral", flawless=True, upright=True,
    lighting="none",
)  # fmt: skip
# Name: (which person, how they are scanned)
_SAMPLES = {
    "1-adult": (2, replace(_CLEAN, pitch_mm=1.7)),
    "2-smile": (18, replace(_CLEAN, pitch_mm=1.8, expression="smile", strength=0.9)),
    "3-child": (25, replace(_CLEAN, model="makehuman", age=1, pitch_mm=1.7)),
    "4-beard": (13, replace(_CLEAN, beard=True, scanner="whole", pitch_mm=2.6, upright=False)),
    "5-side-view": (6, replace(_CLEAN, scanner="single", yaw=55, pitch_mm=1.5, flawless=False)),
    "6-glasses": (9, replace(_CLEAN, cover="glasses", pitch_mm=1.8)),
}


def main(head_models: Path) -> None:
    for name, (index, conditions) in _SAMPLES.items():
        path = resource("samples", f"{name}.ply")
        Simulator(head_models, _SEED, conditions=conditions).write(index, path)
        scan = read_scan(path)
        _save(name, detect(scan).frame(scan.vertices), scan.triangles, PORTRAIT)

    head, model = load_head_models(head_models)["ict"], load_model()
    marks = head.upright[[landmark_vertices("ict")[name] for name in model.template.names]]
    upright = fit_similarity(marks.astype(float), model.mean)(head.upright)
    smooth = pv.PolyData.from_regular_faces(upright, head.triangles).subdivide(2, "loop")
    for yaw in GUIDE_YAWS:
        points = np.asarray(smooth.points, float) @ turn(yaw).T
        _save(f"face{yaw:+d}", points, smooth.regular_faces.astype(np.int32), GUIDE)


def _save(name: str, points: np.ndarray, triangles: np.ndarray, grid: Grid) -> None:
    grey = shaded(points, triangles, grid)
    Image.fromarray(np.dstack([grey, 255 * (grey > 0).astype(np.uint8)])).save(
        resource("guide", f"{name}.png")
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
