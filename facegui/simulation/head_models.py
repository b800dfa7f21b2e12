"""The two head models that simulated people are drawn from.

Both are in mm, with +x the subject's left, +y up and +z out of the face.
"""

import json
from functools import cache
from pathlib import Path
from typing import Protocol
from zipfile import BadZipFile

import numpy as np
from scipy.sparse import csr_array, vstack

from facegui.core.arrays import Array
from facegui.core.errors import FileError
from facegui.core.locations import resource
from facegui.simulation.conditions import either

Drawn = tuple[Array, Array, dict[str, str]]
_AGES = ("baby", "child", "young", "old")
_ANCESTRIES = ("african", "asian", "caucasian")
_OPPOSITES = {
    "decr": "incr", "down": "up", "in": "out", "backward": "forward", "concave": "convex",
    "compress": "uncompress", "l": "r",
}  # fmt: skip


class HeadModel(Protocol):
    name: str
    triangles: Array
    upright: Array  # the vertices of the average head
    eyeballs: Array  # per vertex
    expression_names: list[str]  # in ARKit's spelling, such as eyeBlinkLeft

    def draw(self, random: np.random.Generator, expression: Array, age: float | None) -> Drawn:
        """A random person's vertices at rest, how the expression moves them, and their groups."""


class Ict:
    """ICT-FaceKit: adults, learned from scans of real people."""

    name = "ict"

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.upright, self.triangles = arrays["mean"], arrays["triangles"]
        self.identity = arrays["identity"].astype(np.float32)
        self.expression = arrays["expression"].astype(np.float32)
        self.eyeballs = np.char.startswith(arrays["part_names"], "eyeball")[arrays["part"]]
        self.expression_names = [
            name.replace("_L", "Left").replace("_R", "Right") for name in arrays["expression_names"]
        ]

    def draw(self, random: np.random.Generator, expression: Array, age: float | None) -> Drawn:
        person = random.normal(size=len(self.identity)) * random.uniform(0.8, 1.2)
        at_rest = self.upright + _blend(person, self.identity)
        return at_rest, _blend(expression, self.expression), {"age": "adult"}


class MakeHuman:
    """MakeHuman: made by artists and coarse, but it runs from babies to the old."""

    name = "makehuman"

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.mean = arrays["mean"]
        self.macro, self.identity, self.expression = (
            arrays[key].astype(np.float32) for key in ("macro", "identity", "expression")
        )
        self._macro_words = [name.split("-") for name in arrays["macro_names"]]
        self._sliders = [_slider(name) for name in arrays["identity_names"]]
        self.expression_names = list(arrays["expression_names"])
        self.subdivision, quads = _catmull_clark(arrays["quads"], len(self.mean))
        self.triangles = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]).astype(np.int32)
        self.upright = self.subdivision @ self.mean
        eyes = np.char.endswith(arrays["part_names"], "-eye")[arrays["part"]]
        self.eyeballs = self.subdivision @ eyes > 0.5

    def draw(self, random: np.random.Generator, expression: Array, age: float | None) -> Drawn:
        age = either(age, float(np.clip(random.uniform(-0.5, 3.3), 0, 3)))
        weights = dict(zip(_AGES, np.maximum(1 - abs(age - np.arange(4)), 0), strict=True))
        for words, evenness in (
            (_ANCESTRIES, (0.4, 0.4, 0.4)),
            (("female", "male"), (0.5, 0.5)),
            (("minmuscle", "averagemuscle", "maxmuscle"), (1, 2, 1)),
            (("minweight", "averageweight", "maxweight"), (1, 2, 1)),
        ):
            weights |= zip(words, random.dirichlet(evenness), strict=True)
        settings = {key: random.normal(0, 0.22) for key, _ in self._sliders}
        sliders = np.array([max(sign * settings[key], 0) for key, sign in self._sliders])
        size = np.interp(age, [0, 1, 2], [0.6, 0.88, 1])  # the other targets are sized for adults
        at_rest = self.body(weights) + size * _blend(sliders, self.identity)
        movement = size * _blend(expression, self.expression)
        groups = {
            "age": _AGES[round(age)].replace("young", "adult"),
            "ancestry": max(_ANCESTRIES, key=weights.__getitem__),
            "sex": max(("female", "male"), key=weights.__getitem__),
        }
        return self.subdivision @ at_rest, self.subdivision @ movement, groups

    def body(self, weights: dict[str, float]) -> Array:
        """The coarse head of an age, sex, ancestry and build, each given as weights of words."""
        weights = weights | {"universal": 1.0}
        macro = [np.prod([weights.get(word, 0.0) for word in words]) for words in self._macro_words]
        return self.mean + _blend(np.array(macro), self.macro)


@cache
def load_head_models(folder: Path) -> dict[str, HeadModel]:
    """`ict.npz` and `makehuman.npz` of a folder; either is enough."""
    models: dict[str, HeadModel] = {}
    for kind in (Ict, MakeHuman):
        if (path := folder / f"{kind.name}.npz").is_file():
            try:
                models[kind.name] = kind(dict(np.load(path)))
            except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
                raise FileError(path, f"it is not a head model ({error})") from error
    if not models:
        cause = "it holds neither ict.npz nor makehuman.npz; docs/training.md says how to get them"
        raise FileError(folder, cause)
    return models


@cache
def landmark_vertices(model: str) -> dict[str, int]:
    """Model-labelled vertices of the landmarks of the built-in templates."""
    return json.loads(resource("models", "head_landmarks.json").read_bytes())[model]


def _blend(weights: Array, targets: Array) -> Array:
    used = np.flatnonzero(weights)
    chosen = targets if len(used) == len(targets) else targets[used]
    return np.tensordot(weights[used].astype(np.float32), chosen, 1)


def _slider(target: str) -> tuple[str, int]:
    """The slider that a target belongs to, shared by both sides of the face, and at which end."""
    stem, _, end = target.removeprefix("l-").removeprefix("r-").rpartition("-")
    if end in _OPPOSITES:
        return f"{stem}-{_OPPOSITES[end]}", -1
    return f"{stem}-{end}", 1


def _catmull_clark(quads: Array, count: int) -> tuple[csr_array, Array]:
    """One subdivision as a matrix, so that it is worked out once for all heads."""

    def means(rows: Array) -> csr_array:
        starts = np.arange(0, rows.size + 1, rows.shape[1])
        return csr_array(
            (np.full(rows.size, 1 / rows.shape[1]), rows.ravel(), starts), (len(rows), count)
        )

    def averaging(links: csr_array) -> csr_array:
        return csr_array(links / np.maximum(links.sum(axis=1), 1e-9)[:, None])

    sides = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], -1).reshape(-1, 2), axis=1)
    edges, edge_of = np.unique(sides, axis=0, return_inverse=True)
    edge_of = edge_of.reshape(-1, 4)
    faces, middles = means(quads), means(edges)
    face_of = np.repeat(np.arange(len(quads)), 4)
    beside = csr_array((np.ones(quads.size), (edge_of.ravel(), face_of)))
    valence = np.maximum(np.bincount(edges.ravel(), minlength=count), 3)[:, None]
    around = averaging(faces.T) @ faces + 2 * averaging(middles.T) @ middles
    corners = (around + means(np.arange(count)[:, None]) * (valence - 3)) / valence
    matrix = csr_array(vstack([corners, (middles + averaging(beside) @ faces) / 2, faces]))
    after, before = count + edge_of, count + np.roll(edge_of, 1, axis=1)
    centres = count + len(edges) + face_of.reshape(-1, 4)
    return matrix, np.stack([quads, after, centres, before], -1).reshape(-1, 4)
