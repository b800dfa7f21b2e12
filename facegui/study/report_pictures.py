"""The plots and portraits of a report, as data URIs."""

import base64
import io
import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.formats.scans import read_scan
from facegui.geometry.portrait import PORTRAIT, shaded
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Request, Run
from facegui.study.audit import Audit
from facegui.study.measuring import MeasurementTable

_BAR = "#3b78b8"


def shapes(audit: Audit) -> str | None:
    if audit.statistics is None:
        return None
    figure = Figure((10, 3.2), layout="constrained")
    by_scan, by_landmark = figure.subplots(1, 2, width_ratios=[1, 2])
    by_scan.hist(100 * audit.statistics.distances, bins=30, color=_BAR)
    by_scan.set(xlabel="Procrustes distance (% of face size)", ylabel="Scans")
    by_landmark.boxplot([100 * each[np.isfinite(each)] for each in audit.statistics.residuals.T])
    by_landmark.set_xticks(
        range(1, len(audit.names) + 1), audit.names, rotation=90, parse_math=False
    )
    by_landmark.set_ylabel("From the mean (% of face size)")
    return _of_figure(figure)


def histograms(table: MeasurementTable) -> str | None:
    columns = zip(table.titles, zip(*table.values.values(), strict=True), strict=False)
    series = {title: [value for value in values if value is not None] for title, values in columns}
    if not (series := {title: values for title, values in series.items() if len(values) > 1}):
        return None
    rows = math.ceil(len(series) / 4)
    figure = Figure((10, 1.7 * rows))
    figure.subplots_adjust(0.04, 0.35 / (1.7 * rows), 0.99, 1 - 0.3 / (1.7 * rows), 0.25, 0.65)
    for index, (title, values) in enumerate(series.items(), 1):
        axes = figure.add_subplot(rows, 4, index)
        axes.stairs(*np.histogram(values, 16), fill=True, color=_BAR)
        axes.set_title(title, fontsize=9, parse_math=False)
        axes.tick_params(labelsize=8)
    return _of_figure(figure)


def face(path: Path, labels: Labels) -> str | None:
    """In clay, with checked points green and proposals amber. None without a face."""
    try:
        run = Run(AUTO, AUTO.load_model(None), read_scan(path))
    except FaceguiError:
        return None
    if (frame := run.detect(Request(labels.template, labels.held)).frame) is None:
        return None
    points = frame(run.surface.points + run.surface.origin)  # a cloud's surface has triangles
    image = Image.fromarray(shaded(points, run.surface.triangles)).convert("RGB")
    pen = ImageDraw.Draw(image)
    for landmark in labels.landmarks:
        if landmark.position:
            column, row = PORTRAIT.pixels(frame(np.array(landmark.position)))
            colour = "#10a050" if landmark.status.is_checked else "#e08a00"
            pen.circle((column, PORTRAIT.rows - 1 - row), 2, colour)
    content = io.BytesIO()
    image.save(content, "jpeg", quality=85)
    return _uri(content, "jpeg")


def _of_figure(figure: Figure) -> str:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=130, metadata={"Software": None})
    return _uri(content, "png")


def _uri(content: io.BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
