"""Clement's method: candidates from a local descriptor, and a shape model fitted by RANSAC."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Proposal, as_point
from facegui.core.layers import LandmarkSet
from facegui.core.units import Unit
from facegui.formats.templates import load_template
from facegui.geometry.procrustes import Similarity, fit_similarity
from facegui.geometry.proximity import closest_points
from facegui.learning.shape_model import ShapeFit, fit_shapes
from facegui.methods.auto.stages import AUTO
from facegui.methods.clement.detectors import (
    CURVATURE_RADIUS_MM,
    PERCENTILES,
    SPINS,
    Pool,
    pick_candidates,
)
from facegui.methods.clement.model import METHOD, ClementModel, load_model
from facegui.methods.clement.preparation import CELL_MM, CROP_MM, Camera, Spin, prepare
from facegui.methods.clement.ransac import Ransac
from facegui.methods.clement.triplets import LEAST_ANGLE_DEGREES, LEAST_AREA_MM2, valid_triplets
from facegui.methods.clement.views import Views
from facegui.methods.examples import FEWEST_POINTS, fixes_a_pose
from facegui.methods.pipeline import Answer, Job, Method, NoFaceError, Request, Run

_SNAP_MM, _OFF_THE_SCAN_MM = 6.0, 14.0
_WRONG_PLACE_MM = 15.0


@dataclass(frozen=True, eq=False)
class Response:
    scores: Array  # (vertices, landmarks)
    at_landmarks: Array | None  # (percentiles, landmarks) in training; None for likelihood ratios


def locate(job: Job) -> tuple[Camera, Unit]:
    """Finding the face, to crop it and look at it from the front."""
    finder = Run(AUTO, AUTO.load_model(None), job.scan, job.surface)
    request = Request(load_template(), {}, job.mm_per_unit, {"refine": {"runs": 1}})
    found = finder.detect(request, job.progress)
    if found.frame is None and job.held:
        found = finder.detect(replace(request, held=job.held), job.progress)
    if found.frame is None:
        raise NoFaceError(found.failure or "nothing in it looks like a face")
    nose = found.positions.get("prn", found.frame.inverse()(finder.model.places["prn"]))
    job.show(LandmarkSet("Centre of the crop", {"prn": nose}))
    frame = Similarity(np.eye(3), 1.0, job.surface.origin).then(found.frame)
    return Camera.facing(frame, nose - job.surface.origin, found.unit.mm_per_unit), found.unit


def downsample(job: Job, cell_mm: float = CELL_MM, crop_mm: float = CROP_MM) -> Views:
    """Downsampling and cropping.

    cell_mm: the distance between vertices, seen from the front; from 1 to 10.
    crop_mm: the radius of the sphere about the nose tip; from 20 to 200.
    """
    camera, _ = job.output_of(locate)
    patch = prepare(job.surface, camera, min(max(cell_mm, 1), 10), min(max(crop_mm, 20), 200))
    views = Views(job.model.template.names, job.surface, camera, patch)
    job.show(*views.preparation())
    return views


def respond(
    job: Job,
    detector: Literal["LDA", "cross-correlation", "mean curvature", "Gaussian curvature"] = "LDA",
    root_bins: bool = True,
    with_neighbours: bool = False,
    width: Literal[5, 9, 13] = 9,
    bin_mm: Literal["2.2", "3.3"] = "2.2",
    support_degrees: Literal[60, 90, 180] = 90,
) -> Response:
    """Scoring every vertex for every landmark.

    detector: LDA and cross-correlation compare spin images; the others threshold a curvature.
    root_bins: LDA reads the square root of each bin; the thesis reads the bin itself.
    with_neighbours: correlate with mean images that include each landmark's ring of neighbours.
    width: how many bins a spin image has along a side.
    bin_mm: the side of a bin.
    support_degrees: surface whose normal is further than this from the axis is left out.
    """
    model: ClementModel = job.model
    views, spin = job.output_of(downsample), Spin(int(width), float(bin_mm), int(support_degrees))
    if spin not in SPINS:
        raise FaceguiError(f"The model has learned no spin images with {spin._asdict()}.")
    patch, learned = views.patch, model.spin[spin]
    images: Callable[[], Array] = cache(
        lambda: patch.spin_images(spin, patch.points, patch.normals)
    )
    if detector == "LDA":
        response = Response(learned.log_ratios(images(), root_bins), None)
        job.show(*views.responses(response.scores, "log10 likelihood ratio", (-4, 4)))
    elif detector == "cross-correlation":
        scores = learned.correlate(images(), with_neighbours)
        response = Response(scores, learned.correlations[int(with_neighbours)])
        job.show(*views.responses(scores, "correlation", (0, 1)))
    else:
        kind = ("mean curvature", "Gaussian curvature").index(detector)
        scores = patch.curvatures(CURVATURE_RADIUS_MM)[:, kind, None] * model.curvature.signs[kind]
        response = Response(scores, model.curvature.strengths[kind])
        job.show(*views.responses(scores, ("1/mm", "1/mm²")[kind], None))
    job.show(views.probe(images, response.scores, learned.typical[int(with_neighbours)]))
    return response


def candidates(
    job: Job,
    least_ratio: float = 1.0,
    percentile: float = 25.0,
    spacing_mm: float = 7.0,
    most: int = 30,
) -> Pool:
    """Picking candidates.

    least_ratio: LDA's threshold, the log10 of how much likelier a landmark is than any other point.
    percentile: the other detectors' threshold, among their scores at the training landmarks.
    spacing_mm: a candidate is the best vertex within this distance.
    most: how many are kept for a landmark.
    """
    views, response = job.output_of(downsample), job.output_of(respond)
    thresholds = np.full(len(views.names), least_ratio)
    if response.at_landmarks is not None:
        thresholds[:] = [np.interp(percentile, PERCENTILES, own) for own in response.at_landmarks.T]
    pool = pick_candidates(
        views.patch.points, response.scores, thresholds, max(spacing_mm, 0), max(most, 0)
    )
    job.show(*views.candidates(pool))
    return pool


def fit(
    job: Job,
    ransac: Literal["optimal", "basic"] = "optimal",
    landmarks: Literal["full", "reduced"] = "full",
    shape_fit: ShapeFit = "iterative search",
    wide_gate_mm: float = 14.0,
    narrow_gate_mm: float = 7.0,
    least_area_mm2: float = LEAST_AREA_MM2,
    least_angle_degrees: float = LEAST_ANGLE_DEGREES,
    most_tilt_degrees: float = 20.0,
    strangeness_cost: float = 0.1,
    most_iterations: int = 20_000,
    seed: int = 0,
) -> Array:
    """Fitting the shape model to the candidates.

    ransac: optimal resamples, refines and fine-fits each promising sample; basic refits it once.
    landmarks: reduced fits only the eight that are easiest to detect.
    shape_fit: how the shape model's parameters are found.
    wide_gate_mm: how far a candidate may be from a rough fit and still agree.
    narrow_gate_mm: the same for the final fit.
    least_area_mm2: of a triplet that is sampled, on the mean face.
    least_angle_degrees: the same for its smallest angle.
    most_tilt_degrees: how far a fit may turn from the view; 180 allows any, as the thesis does.
    strangeness_cost: how many agreeing landmarks each mm of the parameters' sum counts against;
        at 0, as in the thesis, that sum only breaks ties.
    most_iterations: the most triplets that are drawn.
    seed: of the random draws.
    """
    model: ClementModel = job.model
    views, pool = job.output_of(downsample), job.output_of(candidates)
    is_full = landmarks == "full"
    used = np.arange(len(views.names)) if is_full else model.strong
    shapes, rows = model.full if is_full else model.reduced, np.isin(pool.landmarks, used)
    own = Pool(pool.points[rows], np.searchsorted(used, pool.landmarks[rows]), pool.scores[rows])
    leaders, inliers = [], np.zeros(len(pool), bool)
    if len(offered := np.unique(own.landmarks)) >= FEWEST_POINTS:
        triplets = valid_triplets(shapes.mean, least_area_mm2, least_angle_degrees, offered)
        gates = (wide_gate_mm, narrow_gate_mm, min(most_tilt_degrees, 180))
        random = np.random.default_rng(abs(seed))
        search = Ransac(shapes, own, triplets, shape_fit, *gates, random, strangeness_cost)
        leaders = search.search(
            optimal=ransac == "optimal", most_iterations=most_iterations, progress=job.progress
        )
    shape = np.full_like(model.full.mean, np.nan)
    if leaders:
        inliers[rows], shape[used] = leaders[-1].consensus, leaders[-1].points
        job.show(views.points("Consensus fit", used, shape[used], pool.landmarks[inliers]))
        job.show(views.hypotheses(leaders, used, own))
    job.show(*views.candidates(pool, inliers))
    if not leaders and not fixes_a_pose(_held(job, views)):
        raise NoFaceError(
            f"too few of the {len(own)} candidates, for {len(offered)} of {len(used)} landmarks,"
            " agree with any fit of the shape model"
        )
    return shape


def propose(job: Job, onto_surface: bool = True) -> Answer:
    """Fitting the full model to that result, and to a person's points.

    onto_surface: move each point to the nearest of the scan; the thesis leaves it as modelled.
    """
    model: ClementModel = job.model
    views, shape = job.output_of(downsample), job.output_of(fit)
    held = _held(job, views)
    is_held, misses = np.isfinite(held[:, 0]), np.linalg.norm(held - shape, axis=1)
    if fixes_a_pose(held) and 2 * np.sum(misses > _WRONG_PLACE_MM) > np.isfinite(misses).sum():
        shape = held
    shape = np.where(is_held[:, None], held, shape)
    if np.isnan(shape).any():
        shape = fit_shapes(model.full, shape[None], job.parameters_of(fit)["shape_fit"]).points[0]
        shape[is_held] = held[is_held]
    everyone = np.arange(len(shape))
    job.show(views.points("Model fit", everyone, shape, everyone[is_held]))
    job.show(views.modes(model.full, shape))

    scale, modelled = views.camera.view.scale, views.camera.view.inverse()(shape)
    mesh = job.surface.points, job.surface.triangles
    closest = closest_points(*mesh, modelled, _OFF_THE_SCAN_MM / scale)[0]
    gaps = np.linalg.norm(closest - modelled, axis=1) * scale
    snapped = (gaps <= _SNAP_MM) & ~is_held & onto_surface
    positions = np.where(snapped[:, None], closest, modelled) + job.surface.origin
    proposals = {
        name: Proposal(
            as_point(positions[i]),
            float(model.errors[i] / scale),
            model.identity or METHOD,
            not gaps[i] <= _SNAP_MM,
        )
        for i, name in enumerate(views.names)
        if name in job.template.names and (np.isfinite(gaps[i]) or not onto_surface)
    }
    frame = fit_similarity(modelled + job.surface.origin, model.full.mean)
    return Answer(proposals, job.output_of(locate)[1], frame)


def _held(job: Job, views: Views) -> Array:
    points = [job.held.get(name, (np.nan,) * 3) for name in views.names]
    return views.to_scan.inverse()(np.array(points))


CLEMENT = Method(
    METHOD,
    (locate, downsample, respond, candidates, fit, propose),
    load_model,
    "facegui.methods.clement.training:train",
)
