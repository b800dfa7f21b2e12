"""What training keeps of each labelled scan: descriptors with their classes, and depth images."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity, turn
from facegui.methods.auto.model import Face
from facegui.methods.auto.refine import around_face
from facegui.methods.auto.saliency import FLATNESS, Sampled, sample_surface
from facegui.methods.auto.views import FRONT, LEFT, RIGHT, View
from facegui.methods.examples import Example

_HIT_MM, _MISS_MM, _NEAR_MISS_MM = 3.0, 6.5, 16.0
_BACKGROUND, _NEAR_MISSES = 70, 35
_LEAST_SCALE, _MOST_SCALE = 0.74, 1.3


@dataclass(frozen=True, eq=False)
class Sitting:
    """The face in one slightly wrong pose. A rough sitting has the front view only."""

    views: list[View]
    truth: Array  # unknown landmarks are where the mean face has them
    known: Array
    log_size: float
    scan: int


@dataclass(frozen=True, eq=False)
class Harvest:
    descriptors: Array
    classes: Array  # 0 is background
    sittings: list[Sitting]


def harvest(face: Face, repeats: int, example: Example, index: int) -> Harvest:
    random = np.random.default_rng(index)
    frame = example.frame_on(face.mean)
    samples = [_saliency_samples(face, example, frame, random) for _ in range(repeats)]
    descriptors, classes = (np.concatenate(each) for each in zip(*samples, strict=True))

    points, triangles = around_face(face, example.surface, frame)
    known = np.isfinite(example.truth[:, 0])
    truth = np.where(known[:, None], frame(example.truth), face.mean)
    log_size = float(np.log((example.mm_per_unit or frame.scale) / frame.scale))
    sittings = []
    for error, directions in [(1.0, [FRONT]), (0.25, [FRONT, RIGHT, LEFT])] * repeats:
        error *= random.uniform(0.4, 1.6)
        off = Similarity(
            turn(*random.normal(0, 4 * error, 3)),
            np.exp(random.normal(0, 0.05 * error)),
            random.normal(0, 2.5 * error, 3),
        )
        posed = frame.then(off)(points)
        views = [View.of(posed, triangles, face.mean, direction) for direction in directions]
        for view in views:
            view.depth = view.depth.astype(np.float16)
        sittings.append(Sitting(views, off(truth), known, log_size, index))
    return Harvest(descriptors.astype(np.float16), classes, sittings)


def _saliency_samples(
    face: Face, example: Example, frame: Similarity, random: np.random.Generator
) -> tuple[Array, Array]:
    factor = np.exp(random.uniform(np.log(_LEAST_SCALE), np.log(_MOST_SCALE)))
    sampled = sample_surface(example.surface, frame.scale * factor)
    places = frame(sampled.cells.points / sampled.scale)
    if (sampled.axes @ frame.rotation[2])[cdist(places, face.mean).min(axis=1) < 30].sum() < 0:
        sampled = sampled.flipped()
    anchors = frame(example.truth[face.anchors])
    is_seen = example.visible[face.anchors]
    away = cdist(places, np.where(np.isnan(anchors), face.mean[face.anchors], anchors))
    anchor, distance = away.argmin(axis=1), away.min(axis=1) * factor
    hits = np.flatnonzero((distance < _HIT_MM) & is_seen[anchor])
    is_miss = (distance > _MISS_MM) & (sampled.relief > FLATNESS)
    misses = np.r_[
        _some(is_miss & (distance < _NEAR_MISS_MM), sampled, _NEAR_MISSES, random),
        _some(is_miss, sampled, _BACKGROUND, random),
    ]
    descriptors = [sampled.descriptors(np.r_[hits, misses])]
    # The search also tries a scan inside out and at wrong scales, and must find nothing there.
    wrong = sampled.flipped()
    if random.random() < 0.4:
        wrong = sample_surface(example.surface, frame.scale * random.uniform(0.15, 0.45))
    descriptors.append(wrong.descriptors(_some(wrong.relief > FLATNESS, wrong, 20, random)))
    classes = np.zeros(sum(map(len, descriptors)), np.int16)
    classes[: len(hits)] = face.classes[anchor[hits]] + 1
    return np.concatenate(descriptors), classes


def _some(allowed: Array, sampled: Sampled, count: int, random: np.random.Generator) -> Array:
    """Curved places are the ones mistaken for landmarks, so they are drawn more often."""
    rows = np.flatnonzero(allowed)
    return rows[
        np.argsort(random.exponential(size=len(rows)) / (sampled.relief[rows] + 0.03))[:count]
    ]
