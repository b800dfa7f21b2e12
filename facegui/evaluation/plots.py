"""An evaluation's plots, drawn into a given figure. Every point can be picked."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from facegui.core.arrays import Array
from facegui.evaluation.records import Evaluation, Record, by_landmark
from facegui.evaluation.summaries import (
    ALL,
    RETRIEVAL_MM,
    grouped,
    retrieval_curve,
    roc_curve,
)
from facegui.learning.roc import RADII_MM

_PICK_PIXELS = 5
_MOST_IN_A_LEGEND = 20


class RecordLine(Line2D):
    """A line or a row of dots whose i-th point stands for `records[i]`."""

    def __init__(self, x: Array, y: Array, records: Sequence[Record], **style: Any) -> None:
        super().__init__(x, y, picker=True, pickradius=_PICK_PIXELS, marker=".", **style)
        self.records = records


def picked_record(event: Any) -> Record | None:
    """The record nearest to the click of a matplotlib `pick_event`."""
    line = event.artist
    if not isinstance(line, RecordLine) or not len(event.ind):
        return None
    pixels = line.get_transform().transform(line.get_xydata())
    away = np.linalg.norm(pixels - (event.mouseevent.x, event.mouseevent.y), axis=1)
    return line.records[away.argmin()]


def draw_errors(figure: Figure, evaluation: Evaluation, group: str | None = None) -> None:
    """A box plot for each landmark, or for each value of the `group` column."""
    axes, series = _axes(figure, evaluation), _series(evaluation, group)
    curves = [retrieval_curve(records) for records in series.values()]
    if curves:
        axes.boxplot([curve.x for curve in curves], showfliers=False)
    for place, curve in enumerate(curves, 1):
        beside = place + np.random.default_rng(0).uniform(-0.2, 0.2, len(curve.x))
        axes.add_line(RecordLine(beside, curve.x, curve.records, linestyle="", alpha=0.6))
    names = [_plain(name) for name in series]
    axes.set_xticks(range(1, len(names) + 1), names, rotation=45, ha="right")
    # Hard failures are a hundred times the usual error.
    axes.set_yscale("symlog", linthresh=10, linscale=0.8)
    axes.set_yticks([0, 1, 2, 5, 10, 20, 50, 100, 200])
    axes.yaxis.set_major_formatter("{x:g}")
    highest = max((curve.x.max(initial=1) for curve in curves), default=1)
    axes.set(ylabel="Error (mm)", ylim=(0, 1.1 * highest))


def draw_retrieval(figure: Figure, evaluation: Evaluation, group: str | None = None) -> None:
    axes = _axes(figure, evaluation)
    series = {**_series(evaluation, group), ALL: evaluation.records}
    for rank, (name, records) in enumerate(series.items()):
        curve = retrieval_curve(records)
        colour = "black" if name == ALL else colormaps["tab20"](rank % 20)
        style = {"color": colour, "label": _plain(name), "drawstyle": "steps-post", "ms": 3}
        axes.add_line(RecordLine(curve.x, curve.y, curve.records, **style))
    widest = min(1.05 * retrieval_curve(evaluation.records).x.max(initial=1), RETRIEVAL_MM[-1])
    axes.set(xlabel="Radius (mm)", ylabel="Share retrieved", xlim=(0, widest), ylim=(0, 1.02))
    if len(series) <= _MOST_IN_A_LEGEND:
        axes.legend(loc="lower right", ncols=2, fontsize="small")


def draw_roc(figure: Figure, evaluation: Evaluation, group: str | None = None) -> None:
    """All landmarks under one threshold. Each group has a colour, and each radius a dash."""
    axes = _axes(figure, evaluation)
    parts = grouped(evaluation, group) if group else {"": evaluation}
    for rank, (name, part) in enumerate(parts.items()):
        for radius, dash in zip(RADII_MM, ("-", "--", ":"), strict=True):
            if (curve := roc_curve(part.records, radius)).records:
                label = f"{_plain(name)} {radius:g} mm".strip()
                style = {"color": f"C{rank}", "linestyle": dash, "label": label, "ms": 3}
                axes.add_line(RecordLine(curve.x, curve.y, curve.records, **style))
    axes.set_xscale("symlog", linthresh=1e-3)
    axes.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 1), ylim=(0, 1.02))
    if not axes.lines:
        axes.text(0.5, 0.5, "No heatmaps of landmarks", ha="center", transform=axes.transAxes)
    elif len(axes.lines) <= _MOST_IN_A_LEGEND:
        axes.legend(loc="lower right", fontsize="small")


PLOTS: Mapping[str, Callable[[Figure, Evaluation, str | None], None]] = {
    "Errors": draw_errors,
    "Retrieval": draw_retrieval,
    "ROC": draw_roc,
}


def _axes(figure: Figure, evaluation: Evaluation) -> Axes:
    figure.clear()
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot(title=_plain(evaluation.title))
    axes.grid(alpha=0.25)
    return axes


def _series(evaluation: Evaluation, group: str | None) -> dict[str, list[Record]]:
    if group:
        return {name: part.records for name, part in grouped(evaluation, group).items()}
    return by_landmark(evaluation.records)


def _plain(text: str) -> str:
    """matplotlib reads what lies between dollar signs as a formula."""
    return text.replace("$", r"\$")
