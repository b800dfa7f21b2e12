"""What Clement's method has learned, and how that is stored."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.template import Template
from facegui.formats.model_archive import load_cached, shipped_model, write_model
from facegui.formats.templates import TEMPLATE
from facegui.formats.validation import validated
from facegui.learning.lda import Discriminants
from facegui.learning.shape_model import ShapeModel
from facegui.methods.clement.detectors import SPINS, CurvatureDetectors, SpinDetectors
from facegui.methods.clement.preparation import Spin
from facegui.methods.clement.suitability import Suitability

METHOD = "clement"
_LDAS = ("lda", "root_lda")
Part = TypeVar("Part", ShapeModel, CurvatureDetectors, Discriminants)


@dataclass(frozen=True, eq=False)
class ClementModel:
    template: Template
    full: ShapeModel
    reduced: ShapeModel
    strong: Array  # the landmarks of the reduced model
    spin: dict[Spin, SpinDetectors]
    curvature: CurvatureDetectors
    suitability: Suitability
    errors: Array  # each landmark's mean error in mm, on scans that were held out
    identity: str = ""

    def save(self, path: Path) -> None:
        parts: dict[str, Any] = {
            "own": {"strong": self.strong, "errors": self.errors},
            **{name: vars(getattr(self, name)) for name in ("full", "reduced", "curvature")},
            "face": {"points": self.suitability.points, "triangles": self.suitability.triangles},
            "maps": self.suitability.maps,
            "chosen": self.suitability.chosen,
            "false_positives": self.suitability.false_positives,
        }
        for spin, each in self.spin.items():
            parts[_key(spin)] = {"typical": each.typical, "correlations": each.correlations}
            parts |= {f"{_key(spin)} {name}": vars(getattr(each, name)) for name in _LDAS}
        arrays = {
            f"{part}/{name}": array.astype(np.float32) if array.dtype == float else array
            for part, named in parts.items()
            for name, array in named.items()
        }
        write_model(path, METHOD, {"template": asdict(self.template)}, arrays)


def load_model(path: Path | None = None) -> ClementModel:
    return load_cached(path or shipped_model(METHOD), METHOD, _assemble)


def _key(spin: Spin) -> str:
    return "spin " + " ".join(map(str, spin))


def _assemble(description: dict[str, Any], arrays: dict[str, Array]) -> ClementModel:
    parts: dict[str, dict[str, Array]] = {}
    for key, array in arrays.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = array.astype(float) if array.dtype.kind == "f" else array

    def built(kind: type[Part], part: str) -> Part:
        return kind(*(parts[part][each.name] for each in fields(kind)))

    def detectors(key: str) -> SpinDetectors:
        ldas = (built(Discriminants, f"{key} {name}") for name in _LDAS)
        return SpinDetectors(parts[key]["typical"], parts[key]["correlations"], *ldas)

    template = validated(TEMPLATE, description["template"])
    if parts["full"]["mean"].shape != (len(template.names), 3):
        raise MalformedError("it is damaged: its shape does not fit its template")
    face = parts["face"]["points"], parts["face"]["triangles"]
    return ClementModel(
        template,
        built(ShapeModel, "full"),
        built(ShapeModel, "reduced"),
        parts["own"]["strong"],
        {spin: detectors(_key(spin)) for spin in SPINS},
        built(CurvatureDetectors, "curvature"),
        Suitability(*face, parts["maps"], parts["chosen"], parts["false_positives"]),
        parts["own"]["errors"],
        description["identity"],
    )
