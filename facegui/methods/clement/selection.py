"""Chapter 4's choice of landmarks, on the average face of a model's training scans."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.layers import Curves, Heatmap, LandmarkSet, Layer
from facegui.core.scan import Scan
from facegui.core.template import Definition, Template
from facegui.methods.clement.model import ClementModel, load_model
from facegui.methods.clement.suitability import (
    CURVATURES,
    SPIN_DESCRIPTORS,
    THESIS_DESCRIPTOR,
    TRUE_POSITIVES,
)

DESCRIPTORS = (*CURVATURES, *SPIN_DESCRIPTORS)
_MIRROR_MM = 7.0


@dataclass(frozen=True, eq=False)
class Selection:
    face: Scan  # in mm, upright
    layers: list[Layer]  # about `face`
    template: Template
    positions: dict[str, Array]  # of the template's landmarks on `face`


def select_landmarks(
    model: ClementModel | None = None, descriptor: str = THESIS_DESCRIPTOR
) -> Selection:
    """The layers cover all of `DESCRIPTORS`, and the template is the choice of `descriptor`."""
    if descriptor not in DESCRIPTORS:
        raise FaceguiError(f"{descriptor} is not one of: {'; '.join(DESCRIPTORS)}")
    model = model or load_model()
    found = model.suitability
    traditional = dict(zip(model.template.names, model.full.mean, strict=True))
    choices = {name: _named(found.points[rows], traditional) for name, rows in found.chosen.items()}

    def curves(name: str) -> dict[str, tuple[Array, Array]]:
        chosen, others = found.false_positives[name]
        return {"Chosen": (chosen, TRUE_POSITIVES), "Traditional": (others, TRUE_POSITIVES)}

    layers: list[Layer] = [LandmarkSet("Traditional landmarks", traditional)]
    for name in DESCRIPTORS:
        own = (title for title in found.maps if title.startswith(name))
        layers += [Heatmap(title, found.maps[title].copy) for title in own]
        layers.append(LandmarkSet(f"{name}: chosen", choices[name][1]))
        axes = "False positive rate", "True positive rate"
        layers.append(Curves(f"{name}: ROC", partial(curves, name), *axes))
    face = Scan(found.points, found.triangles, declared_mm_per_unit=1.0)
    return Selection(face, layers, *choices[descriptor])


def _named(points: Array, traditional: dict[str, Array]) -> tuple[Template, dict[str, Array]]:
    """Numbered from the most suitable; mirror images share a number."""
    apart = np.linalg.norm(points[:, None] - points * [-1, 1, 1], axis=2)
    partners = apart.argmin(axis=1)
    names: dict[int, str] = {}
    pairs: list[tuple[str, str]] = []
    for index, partner in enumerate(partners.tolist()):
        stem = f"s{len(names) - len(pairs) + 1}"
        if index < partner and partners[partner] == index and apart[index, partner] < _MIRROR_MM:
            right, left = sorted((index, partner), key=lambda each: points[each, 0])
            names |= {right: f"{stem}_r", left: f"{stem}_l"}
            pairs.append((names[right], names[left]))
        names.setdefault(index, stem)
    positions = {name: points[index] for index, name in names.items()}
    landmarks = tuple(_defined(name, at, traditional) for name, at in positions.items())
    return Template("selected", landmarks, tuple(pairs)), positions


def _defined(name: str, at: Array, traditional: dict[str, Array]) -> Definition:
    nearest = min(traditional, key=lambda other: float(np.linalg.norm(traditional[other] - at)))
    x, y, z = at - traditional[nearest]
    return Definition(
        name,
        f"Near {nearest}",
        f"On the average face it lies at ({at[0]:.1f}, {at[1]:.1f}, {at[2]:.1f}) mm,"
        f" which is ({x:+.0f}, {y:+.0f}, {z:+.0f}) from {nearest}"
        " towards the subject's left, up and forward.",
    )
