"""Learning from a few checked scans: a study's own landmarks, and its raters' habits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facegui.core.arrays import Array
from facegui.core.landmarks import as_point
from facegui.core.scan import Scan
from facegui.methods.auto.atlas import carry
from facegui.methods.auto.model import AutoModel, Lesson
from facegui.methods.auto.placing import fitted_atlas, place_landmarks
from facegui.methods.auto.stages import AUTO, refine
from facegui.methods.pipeline import Request, Run

_SLIP_MM = 3.0  # a point further than this from the others counts for less
_LEAST_GAIN = 0.05


@dataclass(frozen=True)
class Observation:
    """One scan's checked points, in the frame of the mean face."""

    offsets: Mapping[str, Array]  # from the untaught model's proposals
    places: Mapping[str, Array]  # of points that it does not know


@dataclass(frozen=True)
class Offer:
    """Mean errors in mm on an average adult, each scan judged by a model that had not seen it."""

    model: AutoModel
    scans: int
    error_now: float
    error_after: float

    @property
    def is_better(self) -> bool:
        return self.error_after < (1 - _LEAST_GAIN) * self.error_now


def observe(model: AutoModel, scan: Scan, checked: Mapping[str, Array]) -> Observation:
    untaught = replace(model, lessons={})
    run = Run(AUTO, untaught, scan)
    frame = run.detect(Request(model.template)).frame
    if frame is None:
        return Observation({}, {})
    fit = run.output_of(refine)
    known = [name for name in checked if name in untaught.places]
    proposed = place_landmarks(untaught, fit, known)[0]
    offsets = {name: frame(checked[name]) - at for name, at in zip(known, proposed, strict=True)}
    new = [name for name in checked if name not in known]
    if not new or model.atlas is None:
        return Observation(offsets, {})
    points = frame(np.array([checked[name] for name in new]))
    places = carry(points, fitted_atlas(model, model.atlas, fit), model.atlas.mean)
    return Observation(offsets, dict(zip(new, places, strict=True)))


def with_new_points(model: AutoModel, observations: Sequence[Observation]) -> AutoModel | None:
    """`model` with the points that it could not propose at all; it changes no other proposal."""
    lessons = {
        name: _lesson(seen, is_place=True)[0]
        for name, seen in _by_name([each.places for each in observations]).items()
        if name not in model.places
    }
    return replace(model, lessons={**model.lessons, **lessons}) if lessons else None


def teach(model: AutoModel, observations: Sequence[Observation]) -> Offer:
    lessons, now, after = dict(model.lessons), [], []
    for is_place in (False, True):
        grouped = _by_name([each.places if is_place else each.offsets for each in observations])
        for name, seen in grouped.items():
            lessons[name], misses = _lesson(seen, is_place=is_place)
            old = model.lessons.get(name, Lesson())
            if len(seen) > max(old.scans, 1) and (old.place or not is_place):
                # The old lesson is judged on its own scans too, unless they are left out.
                fresh = slice(old.scans, None)
                now += np.linalg.norm(seen[fresh] - (old.place or old.offset), axis=1).tolist()
                after += misses[fresh].tolist()
    errors = (float(np.mean(each)) if each else 0.0 for each in (now, after))
    return Offer(replace(model, lessons=lessons), len(observations), *errors)


def _by_name(points: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    names = dict.fromkeys(name for each in points for name in each)
    return {name: np.array([each[name] for each in points if name in each]) for name in names}


def _lesson(seen: Array, *, is_place: bool) -> tuple[Lesson, Array]:
    """Also how far each of `seen` is from what the others teach."""
    weights = 1 / (1 + ((seen - np.median(seen, axis=0)) ** 2).sum(axis=1) / _SLIP_MM**2)
    # A habit starts from none, worth half a scan.
    total, weight = weights @ seen, weights.sum() + (0.0 if is_place else 0.5)
    others = (total - weights[:, None] * seen) / np.maximum(weight - weights, 1e-9)[:, None]
    misses = np.linalg.norm(seen - others, axis=1)
    error = float(misses.mean()) if len(seen) > 2 else None
    learned = as_point(total / weight)
    lesson = Lesson(place=learned) if is_place else Lesson(offset=learned)
    return replace(lesson, error=error, scans=len(seen)), misses
