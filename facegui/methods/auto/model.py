"""What the `auto` method has learned, and how that is stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.landmarks import Point
from facegui.core.template import Template
from facegui.formats.model_archive import load_cached, shipped_model, write_model
from facegui.formats.templates import TEMPLATE
from facegui.formats.validation import validated
from facegui.learning.perceptron import Perceptron
from facegui.methods.auto.atlas import Atlas
from facegui.methods.auto.pose import wide_triangles

METHOD = "auto"
_ASYMMETRY_MM = 8.0
_ARRAYS = ("mean", "normals", "anchors", "typical")
_NETWORK_LISTS = ("cascade", "polishers")
_NETWORKS = ("saliency", "doubt")


def is_symmetric(template: Template, mean: Array) -> bool:
    """False when a point off the midline has no partner, so that a face cannot be mirrored."""
    mirror = mean[template.mirror_order] * [-1, 1, 1]
    return bool(np.linalg.norm(mirror - mean, axis=1).max() < _ASYMMETRY_MM)


@dataclass(frozen=True, eq=False)
class Face:
    """A template's mean shape, upright and in the mm of an average adult."""

    template: Template
    mean: Array
    normals: Array
    anchors: Array  # the landmarks that are searched for; with many, only some are

    @cached_property
    def classes(self) -> Array:
        """The saliency class of each anchor. Mirror images share one, as spin images do."""
        lowest = np.minimum(self.anchors, np.array(self.template.mirror_order)[self.anchors])
        return np.unique(lowest, return_inverse=True)[1]

    @cached_property
    def can_mirror(self) -> bool:
        return is_symmetric(self.template, self.mean)

    @cached_property
    def triangles(self) -> Array:
        return wide_triangles(self.mean[self.anchors])

    @cached_property
    def anchor_names(self) -> list[str]:
        return [self.template.names[anchor] for anchor in self.anchors]


@dataclass(frozen=True)
class Lesson:
    """What a study's checked points taught about one landmark, in the frame of the mean face."""

    place: Point | None = None  # of a landmark that the model did not know
    offset: Point = (0.0, 0.0, 0.0)  # of the raters from the model, for one that it did
    error: float | None = None  # cross-validated
    until: str | None = None  # when the latest of its scans was checked


_LESSONS = TypeAdapter(dict[str, Lesson])


@dataclass(frozen=True, eq=False)
class AutoModel(Face):
    saliency: Perceptron
    typical: Array  # the mean spin image of each saliency class
    cascade: tuple[Perceptron, ...]
    polishers: tuple[Perceptron, ...]  # one per landmark, or none after training on few scans
    doubt: Perceptron
    atlas: Atlas | None = None
    lessons: Mapping[str, Lesson] = field(default_factory=dict)
    identity: str = ""

    @cached_property
    def places(self) -> dict[str, Array]:
        """Every landmark that the model can propose, on the mean face."""
        places = (
            dict(zip(self.atlas.names.tolist(), self.atlas.mean, strict=False))
            if self.atlas
            else {}
        )
        places |= zip(self.template.names, self.mean, strict=True)
        return places | {
            name: np.array(each.place) for name, each in self.lessons.items() if each.place
        }

    def save(self, path: Path) -> None:
        networks = {name: getattr(self, name) for name in _NETWORKS}
        for name in _NETWORK_LISTS:
            networks |= {f"{name}{i}": each for i, each in enumerate(getattr(self, name))}
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for name, network in networks.items():
            arrays |= network.arrays(name)
        if self.atlas:
            arrays |= {f"atlas.{name}": array for name, array in vars(self.atlas).items()}
            arrays["atlas.modes"] = self.atlas.modes.astype(np.float16)
        lessons = {name: asdict(lesson) for name, lesson in self.lessons.items()}
        write_model(path, METHOD, {"template": asdict(self.template), "lessons": lessons}, arrays)


def load_model(path: Path | None = None) -> AutoModel:
    return load_cached(path or shipped_model(METHOD), METHOD, _assemble)


def _assemble(description: dict[str, Any], arrays: dict[str, Array]) -> AutoModel:
    parts: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
    parts |= {name: Perceptron.from_arrays(arrays, name) for name in _NETWORKS}
    for name in _NETWORK_LISTS:
        count = sum(key.startswith(name) and key.endswith(".bias0") for key in arrays)
        parts[name] = tuple(Perceptron.from_arrays(arrays, f"{name}{i}") for i in range(count))
    if "atlas.modes" in arrays:
        arrays["atlas.modes"] = arrays["atlas.modes"].astype(np.float32)
        parts["atlas"] = Atlas(*(arrays[f"atlas.{each.name}"] for each in fields(Atlas)))
    template = validated(TEMPLATE, description["template"])
    if arrays["mean"].shape != (len(template.names), 3):
        raise MalformedError("it is damaged: its shape does not fit its template")
    lessons = validated(_LESSONS, description["lessons"])
    return AutoModel(template, **parts, lessons=lessons, identity=description["identity"])
