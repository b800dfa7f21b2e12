"""A scan exactly as its file gives it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Texture:
    """Images stay encoded, so that runs without a window never pay to decode them."""

    images: tuple[bytes, ...]
    uv: Array  # (k, 2), with v = 0 at the bottom of the image
    corner_uv: Array  # (triangles, 3) rows of `uv`
    triangle_image: Array  # (triangles,) index into `images`, or -1 for a bare triangle


@dataclass(frozen=True, eq=False)
class Scan:
    """Vertices keep the file's order, frame and units. A point cloud has no triangles."""

    vertices: Array  # (n, 3)
    triangles: Array = field(default_factory=lambda: np.empty((0, 3), np.int32))
    colours: Array | None = None  # (n, 3) uint8
    texture: Texture | None = None
    path: Path | None = None
    sha256: str = ""
    declared_mm_per_unit: float | None = None  # what the file's format says, which may be wrong
    warnings: tuple[str, ...] = ()

    @property
    def is_cloud(self) -> bool:
        return len(self.triangles) == 0
