"""Salah's landmarker (2007, chapter 5): saliency, a check of the structure, a fine search."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.core.landmarks import Proposal, as_point
from facegui.core.layers import Heatmap, Picture
from facegui.core.units import Unit
from facegui.geometry.procrustes import Similarity, fit_similarity
from facegui.geometry.proximity import closest_points
from facegui.learning import gollum
from facegui.methods.examples import fixes_a_pose
from facegui.methods.pipeline import Answer, Job, Method, NoFaceError
from facegui.methods.salah import preparation
from facegui.methods.salah.facing import facing_view, is_frgc, view_as_it_lies
from facegui.methods.salah.kernels import LENGTH
from facegui.methods.salah.maps import (
    CONTRAST,
    Feature,
    Fine,
    Saliency,
    fine_maps,
    fine_shifts,
    measure_saliency,
)
from facegui.methods.salah.model import METHOD, SUPPORTS, SalahModel, Support, load_model
from facegui.methods.salah.preparation import Prepared
from facegui.methods.salah.showing import Showing
from facegui.methods.salah.view import View
from facegui.methods.scales import infer_unit

# GOLLUM itself accepts a face of any size and at any angle, but the camera never sees those.
_SIZES, _MOST_ROLL = (0.55, 1.5), np.radians(35)
_VOTES_FOR_A_FACE = 2
_WIDEST_HOLE_MM, _OVER_A_HOLE_MM = 14.0, 1.5


@dataclass(frozen=True, eq=False)
class Checked:
    shape: Array  # (column, row, depth) of each landmark
    moved: Array
    sets_tried: int = 0


def range_image(job: Job, turn: Literal["unless FRGC", "always", "never"] = "unless FRGC") -> View:
    """Taking a frontal range image.

    turn: whether the scan is first turned to face the camera, at an adult's size.
    """
    if turn == "never" or (turn == "unless FRGC" and is_frgc(job.scan)):
        view = view_as_it_lies(job.scan, job.surface, job.mm_per_unit)
    elif turned := facing_view(job.scan, job.surface, job.mm_per_unit, job.progress):
        view = turned
    elif fixes_a_pose(held := _held(job)):
        given = np.isfinite(held[:, 0])
        frame = fit_similarity(held[given] - job.surface.origin, job.model.mean[given])
        view = View(job.scan, job.surface, frame)
    else:
        raise NoFaceError("no part of the surface is arranged as a face to turn to the camera")
    job.show(
        Picture("Range (image)", lambda: view.depth),
        Heatmap("Range", lambda: view.on_vertices(view.depth)),
    )
    return view


def prepare(
    job: Job,
    diamond: int = preparation.DIAMOND,
    median: int = preparation.MEDIAN,
    mean: int = preparation.MEAN,
) -> Prepared:
    """Cleaning the range image.

    diamond: the width in pixels of the shape that closes and then opens the mask.
    median: the width of the filter that removes spikes.
    mean: the width of the filter that then smooths.
    """
    widths = (int(np.clip(width, 1, 31)) for width in (diamond, median, mean))
    prepared = Prepared.of(job.output_of(range_image), *widths)
    if not prepared.coarse_mask.any():
        raise NoFaceError("the camera sees too little of the surface")
    job.show(*Showing(job.model, prepared).preparation())
    return prepared


def saliency(job: Job, feature: Feature = "depth", contrast: float = CONTRAST) -> Saliency:
    """Measuring saliency all over the image.

    feature: what patches are made of; the jets are his baselines. All but depth need colour.
    contrast: how much a patch's likelihood as background counts against it; 0 in the thesis.
    """
    prepared = job.output_of(prepare)
    showing = Showing(job.model, prepared)
    if feature != "depth":
        if _has_colour(job, prepared):
            job.show(*showing.colour(feature))
        else:
            feature = "depth"
    found = measure_saliency(job.model, prepared, feature, contrast=contrast)
    job.show(*showing.saliency(found))
    return found


def structure(
    job: Job,
    correction: Literal["GOLLUM", "BILBO", "none"] = "GOLLUM",
    support: Support = "3 in 3D",
    search: Literal["best subset", "first accepted"] = "best subset",
    votes: int = 0,
    margin: float = gollum.MARGIN,
    refine_rotation: bool = True,
    pooled: bool = True,
    local_search: int = 3,
    symmetry: bool = False,
    least_saliency: float = 15.0,
) -> Checked:
    """Checking that the landmarks are arranged as a face.

    correction: how wrong landmarks are found and replaced. The next eight are GOLLUM's.
    support: how many landmarks fix the pose, in space or in the image.
    search: take the support set with the most votes, or the first in order of reliability.
    votes: how many other landmarks must agree with a support set; at least 2 where it is in
        doubt that there is a face.
    margin: a landmark is accepted within this many standard deviations.
    refine_rotation: turn the shape to its greatest likelihood before judging it.
    pooled: replace a landmark by the mean over all sound support sets; the thesis uses one.
    local_search: a replaced landmark goes to the most salient pixel in a square this wide.
    symmetry: replace a landmark by its partner's mirror image, where the midline is known.
    least_saliency: where a face is in doubt, half the landmarks must reach this in depth.
    """
    model: SalahModel = job.model
    found = job.output_of(saliency)
    prepared, showing = found.prepared, Showing(model, found.prepared)
    held = prepared.view.pixels(_held(job))
    is_held = np.isfinite(held[:, 0])
    before = np.where(is_held[:, None], held, found.peaks)
    if not (prepared.view.is_a_face or is_held.any()):
        in_depth = measure_saliency(model, prepared, "depth", contrast=CONTRAST)
        if np.median(in_depth.master.max(axis=1)) < least_saliency:
            raise NoFaceError("too little of the surface looks like eyes, a nose or a mouth")
    if correction == "none":
        return Checked(before, np.zeros(len(before), bool))
    if correction == "BILBO":
        places, verdict, tried = model.bilbo.correct(before[:, :2]), None, 0
        moved = (places != before[:, :2]).any(axis=1) & ~is_held
    else:
        dimensions = SUPPORTS[support][1]
        verdicts = model.gollums[support, refine_rotation].verdicts(
            before[:, :dimensions], max(margin, 1e-3)
        )
        job.show(showing.support_sets(before, verdicts))
        verdicts = [each for each in verdicts if _is_upright(each.expected, model.mean)]
        votes = max(votes, 0 if prepared.view.is_a_face else _VOTES_FOR_A_FACE)
        verdict, tried = _accepted(verdicts, is_held, votes, best=search == "best subset")
        moved, places = ~verdict.inliers & ~is_held, verdict.expected[:, :2].copy()
        if pooled and verdict.votes >= 0 and moved.any():
            places = gollum.pooled_places(verdicts, verdict.inliers)[:, :2]
        if symmetry:
            places = gollum.mirrored(before[:, :2], ~moved, model.mirror_order, places)
        for i in np.flatnonzero(moved & (local_search > 1)):
            places[i] = found.best_near(int(i), places[i], local_search)
    shape = np.where(moved[:, None], prepared.lifted(places), before)
    job.show(showing.points(correction, shape, before, verdict))
    return Checked(shape, moved, tried)


def localise(
    job: Job, fine: Fine = "gradients", reach: int = 8, kernels: int = LENGTH, soft: bool = True
) -> Array:
    """Searching around each landmark at full resolution.

    fine: the cascade of kernels on depth gradients, or mixtures of fine patches.
    reach: how many pixels to search in each direction.
    kernels: how much of the cascade is used; the thesis has 2.
    soft: take the mean of the response and not its peak, which the thesis does not.
    """
    prepared, coarse = job.output_of(prepare), job.output_of(structure).shape
    if fine == "none" or reach < 1:
        return coarse
    if "gabor" in fine and not _has_colour(job, prepared):
        fine = "depth"
    pixels = np.rint(coarse[:, :2])
    maps = fine_maps(job.model, prepared, pixels, fine, min(reach, 40), max(kernels, 1))
    shape = prepared.lifted(pixels + fine_shifts(maps, soft=soft))
    showing = Showing(job.model, prepared)
    job.show(*showing.fine(pixels, maps, shape), showing.points("Fine", shape, coarse))
    return shape


def propose(job: Job) -> Answer:
    """Putting the landmarks back on the scan."""
    model: SalahModel = job.model
    view, surface = job.output_of(range_image), job.surface
    held, scale = _held(job), view.frame.scale
    found = np.where(np.isfinite(held), held, view.in_scan(job.output_of(localise)))
    found -= surface.origin
    closest = closest_points(surface.points, surface.triangles, found, _WIDEST_HOLE_MM / scale)[0]
    gaps = np.linalg.norm(closest - found, axis=1) * scale
    # Over a hole a landmark stays on the filled depth; the hole's rim would be a wrong answer.
    is_estimate = gaps > _OVER_A_HOLE_MM
    positions = np.where(is_estimate[:, None], found, closest) + surface.origin
    # Where saliency was overruled, the place rests on the other landmarks more than on the scan.
    errors = model.errors * (1 + job.output_of(structure).moved) / scale
    proposals = {
        name: Proposal(
            as_point(positions[i]), float(errors[i]), model.identity, bool(is_estimate[i])
        )
        for i, name in enumerate(model.names)
        if name in job.template.names and np.isfinite(gaps[i])
    }
    to_face = Similarity(np.eye(3), 1.0, -surface.origin).then(fit_similarity(found, model.mean))
    known = job.mm_per_unit
    unit = Unit(known, "user") if known else infer_unit(job.scan, to_face.scale)
    return Answer(proposals, unit, to_face)


def _held(job: Job) -> Array:
    """A person's points in the scan's frame; NaN for the rest."""
    return np.array([job.held.get(name, [np.nan] * 3) for name in job.model.names], float)


def _has_colour(job: Job, prepared: Prepared) -> bool:
    """If not, a layer says so."""
    if job.model.bunches and prepared.view.intensity is not None:
        return True
    why = "The scan has no colour" if job.model.bunches else "The model was trained without colour"
    job.show(Picture(f"{why}, so depth is used", lambda: prepared.view.depth))
    return False


def _is_upright(shape: Array, mean: Array) -> bool:
    seen, usual = (each[:, :2] @ [1, 1j] for each in (shape, mean - mean.mean(axis=0)))
    pose = np.vdot(usual, seen) / np.vdot(usual, usual)
    return bool(_SIZES[0] < abs(pose) < _SIZES[1] and abs(np.angle(pose)) < _MOST_ROLL)


def _accepted(
    verdicts: list[gollum.Verdict], is_held: Array, votes: int, *, best: bool
) -> tuple[gollum.Verdict, int]:
    """Support sets rest on a person's points as far as they can, and then need no votes."""
    most = max((is_held[each.support].sum() for each in verdicts), default=0)
    resting = [each for each in verdicts if is_held[each.support].sum() == most]
    verdict, tried = gollum.search(resting, votes, best=best)
    if verdict is None and most == 0:
        raise NoFaceError("the most salient places are not arranged as a face")
    return verdict or max(resting, key=lambda each: each.score), tried


SALAH = Method(
    METHOD,
    (range_image, prepare, saliency, structure, localise, propose),
    load_model,
    "facegui.methods.salah.training:train",
)
