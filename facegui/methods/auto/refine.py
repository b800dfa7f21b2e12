"""From a rough pose to landmarks on the surface, by regression on depth images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity, fit_similarity
from facegui.geometry.proximity import triangles_near
from facegui.geometry.surface import Surface, compact
from facegui.methods.auto.features import (
    CASCADE,
    FRONTAL_STEPS,
    cascade_features,
    mirrored_shapes,
    mirrored_views,
    polish_features,
)
from facegui.methods.auto.model import AutoModel, Face
from facegui.methods.auto.views import FRONT, LEFT, RIGHT, View

RUNS = 4
_AROUND_FACE_MM = 50.0
_SETTLED_MM = 1.0
_MOST_STRAIGHTENINGS = 4
_START_JITTER_MM, _POLISH_JITTER_MM = 1.5, 0.5


@dataclass(frozen=True, eq=False)
class Refined:
    """Everything but `frame` is in the frame of the mean face."""

    frame: Similarity  # from the surface
    points: Array  # the mesh around the face
    triangles: Array
    views: Sequence[View]
    regressed: Array  # (runs, landmarks, 3) after the cascade
    polished: Array  # (runs, landmarks, 3)
    size: float  # how large a face of this shape usually is; 1 for an average adult

    @property
    def shape(self) -> Array:
        return self.polished.mean(axis=0)


def around_face(face: Face, surface: Surface, frame: Similarity) -> tuple[Array, Array]:
    """The part of the surface that refinement can see."""
    centre = face.mean.mean(axis=0)
    reach = (np.linalg.norm(face.mean - centre, axis=1).max() + _AROUND_FACE_MM) / frame.scale
    near = triangles_near(surface.points, surface.triangles, frame.inverse()(centre), reach)
    return compact(surface.points, near)


def refine_landmarks(model: AutoModel, surface: Surface, frame: Similarity, runs: int) -> Refined:
    """`runs` jittered starts are averaged, and as many again on the face's mirror image."""
    points, triangles = around_face(model, surface, frame)
    jitter = np.random.default_rng(0).normal(size=(runs, *model.mean.shape))
    jitter -= jitter.mean(axis=0)
    starts = model.mean + _START_JITTER_MM * jitter[:, :1]
    for _ in range(_MOST_STRAIGHTENINGS):
        front = View.of(frame(points), triangles, model.mean, FRONT)
        shape = _cascade(model, [front], starts, FRONTAL_STEPS)[0].mean(axis=0)
        correction = fit_similarity(shape, model.mean)
        frame = frame.then(correction)
        if np.linalg.norm(correction(shape) - shape, axis=1).max() < _SETTLED_MM:
            break

    points = frame(points)
    views = [View.of(points, triangles, model.mean, each) for each in (FRONT, RIGHT, LEFT)]
    # Each side is a set of views, and the function that takes shapes to it and back.
    sides: list[tuple[Sequence[View], Callable[[Array], Array]]] = [(views, np.asarray)]
    if model.can_mirror:
        sides.append((mirrored_views(views), partial(mirrored_shapes, model)))
    results = [(flip, *_cascade(model, seen, starts, len(CASCADE))) for seen, flip in sides]
    polished = regressed = np.concatenate([flip(shapes) for flip, shapes, _ in results])
    size = float(np.mean([size for _, _, size in results]))
    if model.polishers:
        guess, jitter = regressed.mean(axis=0), _POLISH_JITTER_MM * jitter
        polished = np.concatenate(
            [flip(_polish(model, seen, flip(guess), jitter)) for seen, flip in sides]
        )
    return Refined(frame, points, triangles, views, regressed, polished, size)


def _cascade(
    model: AutoModel, views: Sequence[View], shapes: Array, steps: int
) -> tuple[Array, float]:
    """Each regressor gives a move for every landmark, and last the face's log size."""
    log_sizes = []
    for step, regressor in enumerate(model.cascade[:steps]):
        output = regressor(cascade_features(model, views, shapes, step))
        shapes = shapes + output[:, :-1].reshape(shapes.shape)
        log_sizes.append(output[:, -1])
    return shapes, float(np.exp(np.mean(log_sizes)))


def _polish(model: AutoModel, views: Sequence[View], guess: Array, jitter: Array) -> Array:
    shapes = guess + jitter
    for _ in range(2):
        features = polish_features(model, views, shapes, guess)
        moves = [network(features[:, i]) for i, network in enumerate(model.polishers)]
        shapes = shapes + np.stack(moves, axis=1)
    return shapes
