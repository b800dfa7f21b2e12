"""Learning from a few checked scans: a study's own landmarks, and its raters' habits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facegui.core.arrays import Array
from facegui.core.landmarks import as_point
from facegui.core.scan import Scan
from facegui.core.template import Definition, Template
from facegui.methods.auto.atlas import carry
from facegui.methods.auto.model import AutoModel, Lesson
from facegui.methods.auto.placing import fitted_atlas
from facegui.methods.auto.stages import AUTO, refine
from facegui.methods.pipeline import Request, Run

_SLIP_MM = 3.0  # a point further than this from the others counts for less
_LEAST_GAIN_MM, _LEAST_HABIT_MM = 0.05, 0.8
# Every landmark is tested again after every scan, so chance must be ruled out firmly.
_STANDARD_ERRORS = 4.5
_USUAL_SCATTER_MM, _USUAL_SCANS = 0.8, 3  # what is assumed of a rater until their own shows
_FEWEST_SCANS = 3


@dataclass(frozen=True)
class Observation:
    """One scan's checked points, in the frame of the mean face."""

    offsets: Mapping[str, Array]  # from the untaught model's proposals
    places: Mapping[str, Array]  # of points that it does not know
    time: str


@dataclass(frozen=True)
class Offer:
    """Mean errors in mm on an average adult, each scan judged by a model that had not seen it."""

    model: AutoModel
    landmarks: tuple[str, ...]  # whose proposals would change
    scans: int
    error_now: float
    error_after: float


def observe(model: AutoModel, scan: Scan, checked: Mapping[str, Array], time: str) -> Observation:
    untaught = replace(model, lessons={})
    run = Run(AUTO, untaught, scan)
    known = [name for name in checked if name in untaught.places]
    wanted = Template("known", tuple(map(Definition, known))) if known else model.template
    detection = run.detect(Request(wanted))
    if (frame := detection.frame) is None:
        return Observation({}, {}, time)
    offsets = {
        name: frame(checked[name]) - frame(np.array(proposal.position))
        for name, proposal in detection.proposals.items()
        if name in known and not proposal.estimate
    }
    new = [name for name in checked if name not in known]
    if not new or model.atlas is None:
        return Observation(offsets, {}, time)
    face = fitted_atlas(model, model.atlas, run.output_of(refine))
    places = carry(frame(np.array([checked[name] for name in new])), face, model.atlas.mean)
    return Observation(offsets, dict(zip(new, places, strict=True)), time)


def with_new_points(model: AutoModel, observations: Sequence[Observation]) -> AutoModel | None:
    """`model` with the points that it could not propose at all; it changes no other proposal."""
    lessons = {
        name: _lesson(*seen, is_place=True)[0]
        for name, seen in _by_name(observations, is_place=True).items()
        if name not in model.places
    }
    return replace(model, lessons={**model.lessons, **lessons}) if lessons else None


def teach(model: AutoModel, observations: Sequence[Observation]) -> Offer | None:
    """None unless the new lessons do better on scans that they were not learned from."""
    lessons, now, after = dict(model.lessons), [], []
    for is_place in (False, True):
        judged = {}
        for name, (seen, times) in _by_name(observations, is_place=is_place).items():
            old = model.lessons.get(name, Lesson())
            unseen = np.array([old.until is None or time > old.until for time in times])
            is_due = old.place if is_place else name in model.lessons or _is_a_habit(seen)
            if len(seen) >= _FEWEST_SCANS and unseen.any() and is_due:
                new, misses = _lesson(seen, times, is_place=is_place)
                old_misses = np.linalg.norm(seen[unseen] - (old.place or old.offset), axis=1)
                judged[name] = new, old_misses, misses[unseen]
        # A new habit is judged alone. What is taught already gains from more scans, all together.
        taught = [name for name in judged if name in model.lessons]
        for names in filter(None, [taught, *([name] for name in judged if name not in taught)]):
            old_misses, misses = (
                np.concatenate([judged[name][i] for name in names]) for i in (1, 2)
            )
            if misses.mean() < old_misses.mean() - _LEAST_GAIN_MM:
                lessons |= {name: judged[name][0] for name in names}
                now += old_misses.tolist()
                after += misses.tolist()
    if not now:
        return None
    changed = tuple(name for name in lessons if lessons[name] != model.lessons.get(name))
    better = replace(model, lessons=lessons)
    return Offer(better, changed, len(observations), float(np.mean(now)), float(np.mean(after)))


def _is_a_habit(offsets: Array) -> bool:
    """Whether they lean one way by more than matters, and by more than chance would."""
    weights = _weights(offsets)
    mean = np.average(offsets, axis=0, weights=weights)
    if (length := np.linalg.norm(mean)) < _LEAST_HABIT_MM:
        return False
    squares = weights @ ((offsets - mean) @ mean / length) ** 2
    variance = (squares + _USUAL_SCANS * _USUAL_SCATTER_MM**2) / (weights.sum() + _USUAL_SCANS - 1)
    return bool(length > _STANDARD_ERRORS * np.sqrt(variance / weights.sum()))


def _weights(seen: Array) -> Array:
    return 1 / (1 + ((seen - np.median(seen, axis=0)) ** 2).sum(axis=1) / _SLIP_MM**2)


def _by_name(
    observations: Sequence[Observation], *, is_place: bool
) -> dict[str, tuple[Array, list[str]]]:
    found = defaultdict(list)
    for observation in observations:
        for name, point in (observation.places if is_place else observation.offsets).items():
            found[name].append((point, observation.time))
    return {
        name: (np.array([point for point, _ in seen]), [time for _, time in seen])
        for name, seen in found.items()
    }


def _lesson(seen: Array, times: list[str], *, is_place: bool) -> tuple[Lesson, Array]:
    """Also how far each of `seen` is from what the others teach."""
    weights = _weights(seen)
    total, weight = weights @ seen, weights.sum()
    others = (total - weights[:, None] * seen) / np.maximum(weight - weights, 1e-9)[:, None]
    misses = np.linalg.norm(seen - others, axis=1)
    error = float(misses.mean()) if len(seen) >= _FEWEST_SCANS else None
    learned = as_point(total / weight)
    lesson = Lesson(place=learned) if is_place else Lesson(offset=learned)
    return replace(lesson, error=error, until=max(times)), misses
