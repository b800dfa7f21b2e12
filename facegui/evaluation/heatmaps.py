"""How well a method's heatmaps single out the true landmarks."""

from collections.abc import Mapping

import numpy as np

from facegui.core.arrays import Array
from facegui.core.layers import Heatmap
from facegui.core.scan import Scan
from facegui.learning.roc import Separation, separation
from facegui.methods.pipeline import Detection


def separations_of(
    detection: Detection, scan: Scan, truth: Mapping[str, Array], mm_per_unit: float
) -> dict[str, Separation]:
    """For `learning.roc.roc`. Of several heatmaps about one landmark, the last counts."""
    shown = {each.landmark: each for each in detection.layers if isinstance(each, Heatmap)}
    return {
        name: separation(
            np.asarray(shown[name].content, np.float32),
            np.linalg.norm(scan.vertices - true, axis=1) * mm_per_unit,
        )
        for name, true in truth.items()
        if name in shown
    }
