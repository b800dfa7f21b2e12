"""The stops of the tour, each computed from the scan at hand by the real detector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import Candidates, Heatmap, LandmarkSet
from facegui.core.measurements import STANDARD_MEASUREMENTS
from facegui.core.progress import Progress
from facegui.core.scan import Scan
from facegui.geometry.curvature import curvature
from facegui.gui.loading import prepare, reporting_compilation
from facegui.gui.surface_views import curvature_map
from facegui.gui.viewport import marks
from facegui.gui.viewport.colouring import Colouring, Style
from facegui.gui.viewport.marks import Drawing, Mark, Stroke
from facegui.gui.viewport.mesh import DisplayMesh
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Detection, NoFaceError, Request, Run

_MEASURED = ("Outer canthal width", "Nose height", "Nose width", "Mouth width")
_LINKS = (
    "ex_r en_r n en_l ex_l al_l ch_l pg ch_r al_r ex_r",
    "n prn sn ls li pg",
    "al_r prn al_l",
    "ch_r ls ch_l li ch_r",
)
Points = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Stop:
    title: str
    caption: str
    yaw: float
    colouring: Colouring | None = None
    # From how far the stop has got (0 to 1), and the landmarks as the visitor has moved them.
    draw: Callable[[float, Points], Sequence[Drawing]] = lambda share, points: ()
    is_natural: bool = False


@dataclass(frozen=True, eq=False)
class Script:
    scan: Scan
    mesh: DisplayMesh
    detection: Detection
    stops: list[Stop]


def write_script(scan: Scan, progress: Progress) -> Script:
    with reporting_compilation(progress):
        mesh, model = prepare(scan).mesh, AUTO.load_model(None)
        detection = Run(AUTO, model, scan, mesh.surface).detect(Request(model.template), progress)
        if detection.frame is None:
            raise NoFaceError(f"No face was found: {detection.failure}.")
        bends = curvature(
            mesh.surface, radius_mm=8, mm_per_unit=detection.frame.scale, progress=progress
        )
    layers, mm = {layer.name: layer for layer in detection.layers}, detection.unit.mm_per_unit
    saliency, coarse = layers["Saliency"], layers["Coarse fit"]
    assert isinstance(saliency, Heatmap) and isinstance(coarse, LandmarkSet)
    places = np.unique(
        np.concatenate(
            [each.content.positions for each in layers.values() if isinstance(each, Candidates)]
        ),
        axis=0,
    )
    seconds = sum(stage.seconds for stage in detection.stages)

    def candidates(share: float, points: Points) -> list[Drawing]:
        return [
            Mark(place, "disc", marks.WHITE, size=0.7)
            for place in places[: int(2 * share * len(places)) + 1]
        ]

    def settling(share: float, points: Points) -> list[Drawing]:
        start = detection.frame.inverse()(model.mean * 1.25 + [0, 0, 40])  # type: ignore[union-attr]
        way = [
            dict(zip(model.template.names, start, strict=True)),
            coarse.positions,
            {**coarse.positions, **points},
        ]
        leg, part = divmod(min(2.6 * share, 1.999), 1)
        part = part * part * (3 - 2 * part)
        now = {n: at + part * (way[int(leg) + 1][n] - at) for n, at in way[int(leg)].items()}
        links = [Stroke([now[name] for name in chain.split()], marks.BLUE) for chain in _LINKS]
        return [*links, *(Mark(at, "diamond", marks.BLUE, size=0.8) for at in now.values())]

    def landmarks(share: float, points: Points) -> list[Drawing]:
        return [
            Mark(at, "disc", marks.GREEN, model.template[name].title) for name, at in points.items()
        ]

    def measured(share: float, points: Points) -> list[Drawing]:
        shown = (
            m
            for m in STANDARD_MEASUREMENTS
            if m.name in _MEASURED and set(m.landmarks) <= set(points)
        )
        lines = [line for each in shown for line in marks.measurement_strokes(each, points, mm)]
        return [
            *lines,
            *(Mark(at, "disc", marks.GREEN, handle=name) for name, at in points.items()),
        ]

    unknown = "" if mm else " This scan's size is unknown, so no lengths are given."
    stops = [
        Stop(
            "Surface",
            f"A 3D scan is a skin of {len(mesh.surface.triangles):,} tiny triangles. "
            "Nothing in it says where the nose is, or even which way is up.",
            30,
            is_natural=True,
        ),
        Stop(
            "Curvature",
            "One clue is how the skin bends. "
            "Bumps are red and hollows blue, however the head is turned.",
            -25,
            Colouring.of(curvature_map("Shape index", bends, in_mm=True), Style()),
        ),
        Stop(
            "Saliency",
            "The computer has learned from thousands of simulated faces. "
            "It lights up each place that looks like a landmark.",
            15,
            Colouring.of(saliency, Style()),
        ),
        Stop(
            "Candidates",
            f"The brightest spots become {len(places)} guesses. Any of them may be wrong.",
            -15,
            draw=candidates,
        ),
        Stop(
            "The model settles",
            "An average face is tried against the guesses. "
            "It settles where most agree, then takes on this face's own shape.",
            35,
            draw=settling,
        ),
        Stop(
            "Landmarks",
            f"{len(detection.proposals)} landmarks, found in {seconds:.2f} seconds.",
            0,
            draw=landmarks,
            is_natural=True,
        ),
        Stop(
            "Measurements",
            "Landmarks turn a face into numbers, "
            f"which can follow growth or the result of an operation.{unknown}",
            -12,
            draw=measured,
            is_natural=True,
        ),
        Stop(
            "Try moving one",
            "A person has the last word. Drag a green point, and watch the measurements follow.",
            0,
            draw=measured,
            is_natural=True,
        ),
    ]
    return Script(scan, mesh, detection, stops)
