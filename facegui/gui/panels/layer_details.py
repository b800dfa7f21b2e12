"""Plots of one layer, and what a layer draws over the mesh."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from facegui.core.layers import Curves, LandmarkSet, Picture, Ranked, Reading
from facegui.gui.viewport import marks
from facegui.gui.viewport.colouring import Colouring
from facegui.gui.viewport.marks import Drawing, Mark, Stroke

_BINS = 48
_CIRCLE = np.exp(np.linspace(0, 2j * np.pi, 33)).view(float).reshape(-1, 2)


def plot_histogram(figure: Figure, colouring: Colouring) -> None:
    values = np.asarray(
        colouring.layer.content[:: len(colouring.layer.content) // 200_000 + 1], float
    )
    low, high = sorted(colouring.limits)
    bins = len(colouring.layer.classes) or _BINS
    counts, edges = np.histogram(np.clip(values[np.isfinite(values)], low, high), bins, (low, high))
    colours = colouring.table[np.linspace(0, len(colouring.table) - 1, bins).astype(int)] / 255
    axes = figure.add_subplot(yscale="symlog", ylabel="Vertices")
    axes.bar(edges[:-1], counts, np.diff(edges), align="edge", color=colours)


def plot_picture(figure: Figure, layer: Picture, colour_map: str | None) -> None:
    axes = figure.add_subplot(xticks=[], yticks=[])
    image = axes.imshow(layer.content, origin="lower", cmap=colour_map or "viridis")
    if layer.content.ndim == 2:
        figure.colorbar(image)
    for name, place in layer.marks.items():
        axes.plot(*place, "r+")
        axes.annotate(name, place, color="white", fontsize="small", parse_math=False)


def plot_curves(figure: Figure, layer: Curves) -> None:
    axes = figure.add_subplot(xlabel=layer.x_label, ylabel=layer.y_label)
    for name, (x, y) in layer.content.items():
        axes.plot(x, y, label=name)
    axes.legend(fontsize="small")


def plot_reading(figure: Figure, reading: Reading, landmark: str | None) -> None:
    """The descriptor, beside the learned one of `landmark` or else of the best match."""
    own, learned, scores = figure.subplot_mosaic("ab;cc").values()
    name = (
        landmark
        if landmark in reading.learned
        else max(reading.scores, key=reading.scores.__getitem__, default="")
    )
    for axes, image, title in (
        (own, reading.descriptor, "Here"),
        (learned, reading.learned.get(name or ""), f"Learned: {name}"),
    ):
        axes.set_axis_off()
        if image is not None:
            axes.imshow(image, origin="lower", aspect="auto")
            axes.set_title(title, fontsize="medium", parse_math=False)
    scores.bar(range(len(reading.scores)), list(reading.scores.values()))
    scores.set_xticks(
        range(len(reading.scores)), list(reading.scores), rotation=90, parse_math=False
    )
    scores.set_ylabel("Score")


def draw_candidates(ranked: Ranked, opacity: float, *, is_labelled: bool) -> Iterator[Drawing]:
    for rank, (position, score) in enumerate(zip(ranked.positions, ranked.scores, strict=True)):
        is_inlier = ranked.inliers is not None and bool(ranked.inliers[rank])
        label = f"{rank + 1}: {score:.2f}" + " inlier" * is_inlier if is_labelled else ""
        shape: marks.Shape = "disc" if is_inlier else "ring"
        yield Mark(
            position,
            shape,
            marks.PINK if is_inlier else marks.WHITE,
            label,
            size=0.7,
            opacity=opacity,
        )


def draw_set(points: LandmarkSet, colour: str, opacity: float) -> Iterator[Drawing]:
    """Stressed points are solid."""
    for name, position in points.positions.items():
        shape: marks.Shape = "diamond" if name in points.stressed else "square"
        yield Mark(np.asarray(position), shape, colour, name, size=0.75, opacity=opacity)
        if name in points.moved_from:
            yield Mark(points.moved_from[name], "cross", marks.RED, size=0.7, opacity=opacity)
            yield Stroke(
                [points.moved_from[name], position], marks.RED, is_dashed=True, opacity=opacity
            )
    for centre, axes in points.ellipsoids.values():
        for plane in ([0, 1], [0, 2], [1, 2]):
            if np.linalg.norm(axes[plane], axis=1).all():
                yield Stroke(centre + _CIRCLE @ axes[plane], colour, opacity=0.6 * opacity)
