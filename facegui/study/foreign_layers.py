"""Other programs' results as layers: landmark files, and arrays with a value for each vertex."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError, blaming
from facegui.core.landmarks import Labels
from facegui.core.layers import Heatmap, LandmarkSet, Layer
from facegui.core.scan import Scan
from facegui.formats.limits import MOST_MODEL_BYTES, check_bytes
from facegui.geometry.surface import Surface
from facegui.study.importing import plan_import

_MOST_COLUMNS = 500


def read_layers(path: Path, scan: Scan, surface: Surface, labels: Labels) -> list[Layer]:
    if path.suffix.lower() != ".npy":
        matches = plan_import(path, scan, surface, labels).matches
        return [
            LandmarkSet(path.name, {m.name: np.array(m.position) for m in matches if m.position})
        ]
    with blaming(path):
        check_bytes(path.stat().st_size, MOST_MODEL_BYTES)
        try:
            values = np.array(np.lib.format.open_memmap(path, "r"), float)
        except (ValueError, TypeError, EOFError) as error:
            raise MalformedError("it is not a NumPy array of numbers") from error
        return heatmaps(path.stem, values, scan)


def heatmaps(name: str, values: Array, scan: Scan) -> list[Layer]:
    """One for each column of `values`."""
    if values.ndim not in (1, 2) or len(values) != len(scan.vertices):
        raise MalformedError(
            f"{name} has the shape {values.shape}, and the scan has {len(scan.vertices):,} vertices"
        )
    columns = values.reshape(len(values), -1).T[:_MOST_COLUMNS]
    names = [name] if len(columns) == 1 else [f"{name} {index}" for index in range(len(columns))]
    return [Heatmap(title, column.copy) for title, column in zip(names, columns, strict=True)]


def as_layers(name: str, thing: Any, scan: Scan) -> list[Layer]:
    """From a layer, a detection, {landmark: position}, or a value for each vertex."""
    if isinstance(thing, Layer):
        return [thing]
    if hasattr(thing, "layers"):
        return [LandmarkSet(name, thing.positions), *thing.layers]
    if isinstance(thing, Mapping):
        return [LandmarkSet(name, {str(key): np.array(at, float) for key, at in thing.items()})]
    return heatmaps(name, np.asarray(thing, float), scan)
