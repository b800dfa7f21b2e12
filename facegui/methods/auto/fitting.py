"""The model's landmarks from a rough pose, with second tries where the first is in doubt."""

import numpy as np

from facegui.geometry.procrustes import Similarity
from facegui.geometry.surface import Surface
from facegui.methods.auto.landing import Fit, land, likeness, signs_of_doubt
from facegui.methods.auto.model import AutoModel
from facegui.methods.auto.refine import refine_landmarks

WRONG_PLACE_MM = 15.0
_DOUBTFUL_MM, _CLEAR_GAIN = 2.0, 0.9
# A pose that rests on the eyes and nose can leave a dropped jaw outside the depth images, or put
# an infant's mouth where an adult's nose is.
_OTHER_SIZES = (0.78, 1.25)


def fit_face(model: AutoModel, surface: Surface, frame: Similarity, runs: int) -> Fit:
    refined = refine_landmarks(model, surface, frame, runs)
    landed = land(refined, refined.shape)
    alike = likeness(model, refined, landed)
    errors = np.exp(model.doubt(signs_of_doubt(model, refined, landed, alike))[:, 0])
    return Fit(refined, landed, alike, np.minimum(errors, WRONG_PLACE_MM))


def surest_fit(model: AutoModel, surface: Surface, first: Fit, runs: int) -> Fit:
    """`first`, unless a start at another size, about the top of the face, is clearly surer."""
    on_surface = first.landed.covered & ~first.landed.estimate
    if first.errors[on_surface].max(initial=0) < _DOUBTFUL_MM:
        return first
    top = model.mean[model.mean[:, 1].argmax()]
    resized = (Similarity(np.eye(3), size, (1 - size) * top) for size in _OTHER_SIZES)
    fits = (fit_face(model, surface, first.refined.frame.then(each), runs) for each in resized)
    best = min(fits, key=lambda fit: fit.errors.mean())
    return best if best.errors.mean() < _CLEAR_GAIN * first.errors.mean() else first
