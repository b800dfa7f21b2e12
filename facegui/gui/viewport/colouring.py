"""A heatmap's values as colours, with what its colour bar needs."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import Heatmap
from facegui.gui.viewport.texture_atlas import CLAY

COLOUR_MAPS = ("viridis", "inferno", "cividis", "coolwarm", "PuOr_r", "gray", "tab10")
_BY_KIND = {"sequential": "viridis", "diverging": "coolwarm", "classes": "tab10"}


@dataclass(frozen=True)
class Style:
    colour_map: str | None = None
    limits: tuple[float, float] | None = None
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Colouring:
    layer: Heatmap
    table: Array  # (n, 3) uint8
    limits: tuple[float, float]
    colours: Array  # per vertex of the scan

    @classmethod
    def of(cls, layer: Heatmap, style: Style, beneath: Array | None = None) -> "Colouring":
        """Computes the layer if need be, so it belongs on a worker."""
        values = np.asarray(layer.content, np.float32)
        table = colour_table(style.colour_map or _BY_KIND[layer.kind], len(layer.classes) or 256)
        low, high = (
            (-0.5, len(table) - 0.5) if layer.classes else style.limits or usual_limits(layer)
        )
        is_known = np.isfinite(values)
        share = (np.where(is_known, values, low) - low) / ((high - low) or 1)
        colours = table[np.clip(share * len(table), 0, len(table) - 1).astype(np.intp)]
        base = np.array(CLAY, np.uint8) if beneath is None else beneath
        if style.opacity < 1:
            colours = (style.opacity * colours + (1 - style.opacity) * base).astype(np.uint8)
        return cls(layer, table, (low, high), np.where(is_known[:, None], colours, base))

    def reading(self, vertex: int) -> str:
        value = float(self.layer.content[vertex])
        if not np.isfinite(value):
            return "no value"
        return (
            self.layer.classes[int(value)]
            if self.layer.classes
            else f"{value:.3g} {self.layer.unit}"
        )


def usual_limits(layer: Heatmap) -> tuple[float, float]:
    """Spikes and ragged edges would otherwise take up the whole scale."""
    if layer.limits:
        return layer.limits
    some = np.asarray(layer.content[:: len(layer.content) // 50_000 + 1], float)
    some = some[np.isfinite(some)]
    low, high = np.percentile(some, [3, 97]).tolist() if len(some) else (0.0, 1.0)
    if low == high and len(some):
        low, high = float(some.min()), float(some.max())
    widest = max(abs(low), abs(high))
    return (-widest, widest) if layer.kind == "diverging" else (low, high)


def colour_table(name: str, count: int = 256) -> Array:
    from matplotlib import colormaps

    colour_map = colormaps[name]
    places = np.arange(count) % colour_map.N if colour_map.N <= 20 else np.linspace(0, 1, count)
    return colour_map(places, bytes=True)[:, :3]
