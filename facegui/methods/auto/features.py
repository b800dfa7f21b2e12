"""What each regressor reads, in training and in use. Shapes are (..., landmarks, 3)."""

from collections.abc import Sequence

import numpy as np

from facegui.core.arrays import Array
from facegui.methods.auto.model import Face
from facegui.methods.auto.views import FRONT, LEFT, RIGHT, View

# Patches as (view, step in mm, steps along a side). Saved models depend on every number here.
CASCADE = (
    ((FRONT, 4.5, 9),),
    ((FRONT, 2.8, 9),),
    ((FRONT, 2.0, 7), (RIGHT, 2.4, 5), (LEFT, 2.4, 5)),
    ((FRONT, 1.3, 9), (RIGHT, 1.6, 5), (LEFT, 1.6, 5)),
)
FRONTAL_STEPS = 2  # enough to straighten a rough pose
_POLISH = (
    *((FRONT, 1.0, 11), (FRONT, 2.4, 9), (FRONT, 6.0, 7)),
    *((side, pitch, steps) for side in (RIGHT, LEFT) for pitch, steps in ((1.5, 7), (3.5, 5))),
)
_SHAPE_WEIGHT = 0.3  # per mm, against normals that run from -1 to 1


def cascade_features(face: Face, views: Sequence[View], shapes: Array, step: int) -> Array:
    """(..., features): the patches of all anchors, and how the shape differs from the mean."""
    centres = shapes[..., face.anchors, :]
    parts = [views[view].patches(centres, pitch, side) for view, pitch, side in CASCADE[step]]
    parts.append(_SHAPE_WEIGHT * (shapes - face.mean))
    flat = [part.reshape(*shapes.shape[:-2], -1) for part in parts]
    return np.concatenate(flat, axis=-1, dtype=np.float32)


def polish_features(face: Face, views: Sequence[View], shapes: Array, guess: Array) -> Array:
    """(..., landmarks, features): a landmark's own patches, and where the cascade put it."""
    parts = [views[view].patches(shapes, pitch, side) for view, pitch, side in _POLISH]
    context = _SHAPE_WEIGHT * (guess - face.mean)[face.anchors].ravel()
    parts += [guess - shapes, np.broadcast_to(context, (*shapes.shape[:-1], len(context)))]
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def mirrored_views(views: Sequence[View]) -> list[View]:
    return sorted((view.mirrored() for view in views), key=lambda view: view.direction)


def mirrored_shapes(face: Face, shapes: Array) -> Array:
    return shapes[..., face.template.mirror_order, :] * [-1, 1, 1]
