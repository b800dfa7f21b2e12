"""From the model's own landmarks to those of any template, in the frame of the mean face."""

from collections.abc import Sequence

import numpy as np

from facegui.core.arrays import Array
from facegui.methods.auto.atlas import Atlas, carry
from facegui.methods.auto.landing import Fit
from facegui.methods.auto.model import AutoModel

# How far a correction is felt, and which share of the error is of that reach.
_REACHES_MM = {12.0: 0.4, 35.0: 0.45, 150.0: 0.15}
_CLICK_ERROR_MM = 0.2
_UNTESTED_ERROR_MM = 3.0


def place_landmarks(model: AutoModel, fit: Fit, names: Sequence[str]) -> tuple[Array, Array]:
    """Positions, not yet on the surface, and expected errors of landmarks in `model.places`."""
    own = {name: i for i, name in enumerate(model.template.names)}
    shape, errors = np.zeros((len(names), 3)), np.zeros(len(names))
    carried = [i for i, name in enumerate(names) if name not in own]
    if carried and (atlas := model.atlas):
        places = np.array([model.places[names[i]] for i in carried])
        shape[carried] = carry(places, atlas.mean, fitted_atlas(model, atlas, fit))
        typical = fit.errors[fit.landed.covered | ~fit.landed.covered.any()].mean()
        for i in carried:
            row = atlas.row(names[i])
            errors[i] = _UNTESTED_ERROR_MM if row is None else typical * atlas.errors[row]
    for i, name in enumerate(names):
        if name in own:
            shape[i], errors[i] = fit.refined.shape[own[name]], fit.errors[own[name]]
        if lesson := model.lessons.get(name):
            shape[i] += lesson.offset
            errors[i] = lesson.error if lesson.place and lesson.error else errors[i]
    return shape, errors


def fitted_atlas(model: AutoModel, atlas: Atlas, fit: Fit) -> Array:
    """The atlas on the scan, bent to pass through the model's own, more exact, landmarks."""
    found = dict(
        zip(model.template.names, zip(fit.landed.positions, fit.errors, strict=True), strict=True)
    )
    face = atlas.fit(fit.refined.points, fit.refined.triangles, found)
    held = {row: at for name, (at, _) in found.items() if (row := atlas.row(name)) is not None}
    return following(face, np.ones(len(face)), held, {8.0: 1.0})


def following(
    shape: Array, errors: Array, held: dict[int, Array], reaches: dict[float, float] = _REACHES_MM
) -> Array:
    """`shape` conditioned on some true positions. Near and doubtful points follow the most."""
    if not held:
        return shape
    rows = list(held)
    apart = np.linalg.norm(shape[:, None] - shape[rows], axis=2)
    nearness = sum(share * np.exp(-((apart / reach) ** 2) / 2) for reach, share in reaches.items())
    covariance = nearness * np.outer(errors, errors[rows])
    among = covariance[rows] + _CLICK_ERROR_MM**2 * np.eye(len(rows))
    return shape + covariance @ np.linalg.solve(among, np.array(list(held.values())) - shape[rows])
