"""The default detector: saliency, candidates, a pose that they agree on, then regression."""

import numpy as np

from facegui.core.arrays import Array
from facegui.core.landmarks import Proposal, as_point
from facegui.core.layers import LandmarkSet, Picture
from facegui.core.progress import Progress, portion
from facegui.core.units import Unit
from facegui.geometry.procrustes import Similarity, centroid_size
from facegui.geometry.proximity import closest_points
from facegui.methods.auto.fitting import WRONG_PLACE_MM, fit_face, surest_fit
from facegui.methods.auto.landing import Fit, land
from facegui.methods.auto.model import METHOD, AutoModel, load_model
from facegui.methods.auto.placing import following, place_landmarks
from facegui.methods.auto.pose import Pose, pose_through
from facegui.methods.auto.refine import RUNS
from facegui.methods.auto.saliency import (
    FLATNESS,
    Peaks,
    Sampled,
    classify,
    find_peaks,
    sample_surface,
)
from facegui.methods.auto.search import Search, SearchLayers, poses_of
from facegui.methods.auto.trials import Trial, planned_trials
from facegui.methods.auto.views import FRONT
from facegui.methods.pipeline import Answer, Job, Method, NoFaceError
from facegui.methods.scales import infer_unit

SURE_SCORE = 0.38
_LEAD, _WORTH_REFINING, _BEYOND_DOUBT = 0.4, 0.6, 1.5  # scores, as shares of the sure one
_SAME_SCALE = 0.15  # in log scale
_TRYING = "Trying other scales"


def sample(job: Job) -> Sampled:
    """Resampling the surface at its most likely scale."""
    sampled = sample_surface(job.surface, planned_trials(job.surface, job.mm_per_unit)[0].scale)
    job.show(SearchLayers(job.model, job.surface, sampled).relief())
    return sampled


def saliency(job: Job, flatness: float = FLATNESS) -> Array:
    """Measuring saliency.

    flatness: places with less relief than this are passed over.
    """
    sampled = job.output_of(sample)
    probabilities = classify(job.model.saliency, sampled, flatness, job.progress)
    layers = SearchLayers(job.model, job.surface, sampled)
    job.show(*layers.saliency(probabilities), layers.probe())
    return probabilities


def candidates(job: Job, count: int = 6, spacing_mm: float = 8.0) -> Peaks:
    """Picking candidates.

    count: how many are kept for a landmark and its mirror image together.
    spacing_mm: the least distance between two of them.
    """
    sampled = job.output_of(sample)
    peaks = find_peaks(sampled, job.output_of(saliency), count, spacing_mm)
    job.show(*SearchLayers(job.model, job.surface, sampled).candidates(peaks))
    return peaks


def pose(job: Job, tolerance_mm: float = 6.0) -> list[Pose]:
    """Finding the pose that the candidates agree on.

    tolerance_mm: how far a candidate may be from the mean face and still agree.
    """
    peaks = job.output_of(candidates)
    poses = poses_of(job.model, peaks, tolerance_mm)
    layers = SearchLayers(job.model, job.surface, job.output_of(sample))
    job.show(*layers.fit(poses), *layers.candidates(peaks, poses))
    return poses


def other_scales(job: Job, sure_score: float = SURE_SCORE) -> Search:
    """Trying other scales, and the other side of the surface.

    sure_score: the search ends at a pose that scores this much at about the face's own scale.
    """
    output = job.output_of
    first = Search(output(sample), output(saliency), output(candidates), output(pose))
    planned = planned_trials(job.surface, job.mm_per_unit)
    best, latest, tried = first, first, planned[:1]
    samples = {first.sampled.scale: first.sampled}
    while best.score < _BEYOND_DOUBT * sure_score:
        # Saliency is weak on a face of the wrong size, so look again at the size it seems to be.
        is_a_lead = latest is best and best.score >= _LEAD * sure_score
        wanted = [Trial(best.frame.scale, tried[-1].inside_out)] if is_a_lead else []
        wanted = [each for each in wanted if not each.is_among(tried, _SAME_SCALE)]
        if is_a_lead and not wanted and _bears_out(job, best, sure_score):
            break
        if best.score < sure_score:
            wanted += [each for each in planned if not each.is_among(tried, _SAME_SCALE / 2)]
        if not wanted:
            break
        scale, inside_out = trial = wanted[0]
        total = len(tried) + len(wanted)
        report = portion(job.progress, len(tried) / total, (len(tried) + 1) / total)
        report(_TRYING, 0)
        if scale not in samples:
            samples[scale] = sample_surface(job.surface, scale)
        latest = _search(job, samples[scale].flipped() if inside_out else samples[scale], report)
        best = max(best, latest, key=lambda search: search.score)
        tried.append(trial)
    if best is not first:
        job.show(*SearchLayers(job.model, job.surface, best.sampled).everything(best))
    return best


def refine(job: Job, least_confidence: float = 0.23, runs: int = RUNS) -> Fit:
    """Refining the landmarks.

    least_confidence: there is no face if the pose's score and the saliency at the refined
        landmarks average less than this.
    runs: how many jittered starts are averaged.
    """
    model: AutoModel = job.model
    search, held = job.output_of(other_scales), _held(job)
    found = search.frame if search.score >= least_confidence / 2 else None
    clicked = _frame_through(job, held)
    if found and clicked:
        misses = [np.linalg.norm(found(point) - model.places[name]) for name, point in held.items()]
        found = found if np.median(misses) < WRONG_PLACE_MM else None
    if (frame := found or clicked) is None:
        raise NoFaceError(_why_no_pose(search))

    runs = max(runs, 1)
    fit = fit_face(model, job.surface, frame, runs)
    confidence = _confidence(model, search, fit)
    is_a_face = confidence >= least_confidence or clicked is not None
    fit = surest_fit(model, job.surface, fit, runs) if is_a_face else fit
    refined = fit.refined
    regressed = refined.frame.inverse()(refined.regressed.mean(axis=0)) + job.surface.origin
    job.show(LandmarkSet("Regressed", dict(zip(model.template.names, regressed, strict=True))))
    job.show(Picture("Frontal depth", lambda: refined.views[FRONT].depth))
    if not is_a_face:
        raise NoFaceError(
            "the best fit has no eyes, nose or mouth where a face has them "
            f"(confidence {confidence:.2f}, where {least_confidence:.2f} is needed)"
        )
    layers = SearchLayers(model, job.surface, search.sampled, refined.frame)
    job.show(*layers.saliency(search.probabilities), *layers.candidates(search.peaks, search.poses))
    return fit


def propose(job: Job) -> Answer:
    """Placing the template's landmarks, which follow a person's points."""
    model: AutoModel = job.model
    fit = job.output_of(refine)
    frame = fit.refined.frame
    names = [name for name in job.template.names if name in model.places]
    shape, errors = place_landmarks(model, fit, names)
    held = {names.index(name): frame(at) for name, at in _held(job).items() if name in names}
    landed = land(fit.refined, following(shape, errors, held))
    to_face = Similarity(np.eye(3), 1.0, -job.surface.origin).then(frame)
    positions = to_face.inverse()(landed.positions)
    proposals = {
        name: Proposal(
            as_point(positions[i]),
            float(errors[i] / frame.scale),
            model.identity,
            bool(landed.estimate[i]),
        )
        for i, name in enumerate(names)
        if landed.covered[i]
    }
    known = job.mm_per_unit
    unit = Unit(known, "user") if known else infer_unit(job.scan, frame.scale, fit.refined.size)
    return Answer(proposals, unit, to_face)


def _search(job: Job, sampled: Sampled, progress: Progress) -> Search:
    flatness = job.parameters_of(saliency)["flatness"]
    probabilities = classify(
        job.model.saliency, sampled, flatness, lambda _, done: progress(_TRYING, done)
    )
    peaks = find_peaks(sampled, probabilities, *job.parameters_of(candidates).values())
    poses = poses_of(job.model, peaks, job.parameters_of(pose)["tolerance_mm"])
    return Search(sampled, probabilities, peaks, poses)


def _bears_out(job: Job, search: Search, sure_score: float) -> bool:
    """Half a face never scores well, and refining it is quicker than every other trial."""
    if not _WORTH_REFINING * sure_score <= search.score < sure_score:
        return False
    fit = fit_face(job.model, job.surface, search.frame, 1)
    return _confidence(job.model, search, fit) > sure_score


def _confidence(model: AutoModel, search: Search, fit: Fit) -> float:
    covered = fit.landed.covered[model.anchors]
    return float(search.score + fit.alike[covered].sum() / max(covered.sum(), len(covered) / 2)) / 2


def _held(job: Job) -> dict[str, Array]:
    """Those of a person's points that the model knows, in the frame of the surface."""
    known = job.model.places
    return {
        name: np.array(at) - job.surface.origin for name, at in job.held.items() if name in known
    }


def _frame_through(job: Job, held: dict[str, Array]) -> Similarity | None:
    points = np.array(list(held.values()))
    if len(held) < 3 or (size := centroid_size(points)) == 0:
        return None
    normals = closest_points(job.surface.points, job.surface.triangles, points, size / 4)[1]
    places = np.array([job.model.places[name] for name in held])
    nearest = np.linalg.norm(places[:, None] - job.model.mean, axis=2).argmin(axis=1)
    return pose_through(
        places, job.model.normals[nearest], points, np.nan_to_num(normals)
    ).inverse()


def _why_no_pose(search: Search) -> str:
    if not search.peaks.scores.any():
        return "at no scale does any part of the surface look like an eye, a nose or a mouth"
    return "the few places that look like landmarks are not arranged as a face"


AUTO = Method(
    METHOD,
    (sample, saliency, candidates, pose, other_scales, refine, propose),
    load_model,
    "facegui.methods.auto.training:train",
)
