"""How well raters, or one rater's passes, agree; and their consensus."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError
from facegui.core.landmarks import How, Labels, Landmark, Status, as_point
from facegui.core.progress import Progress, silent
from facegui.formats.scans import read_scan
from facegui.geometry.procrustes import Similarity, centroid_size, fit_similarity
from facegui.geometry.proximity import closest_points
from facegui.geometry.surface import Surface
from facegui.study.records import Records
from facegui.study.store import LabelStore
from facegui.study.study import CONSENSUS_SET

_NUDGE_MM = 0.5  # a proposal that was moved by less is still the detector's point


@dataclass(frozen=True)
class LandmarkAgreement:
    name: str
    scans: int
    points: int
    mean_mm: float  # between two raters
    worst_mm: float
    worst_specimen: str
    icc: float | None


@dataclass(frozen=True)
class Agreement:
    landmarks: list[LandmarkAgreement]
    counted: int  # points placed independently, where another rater did so too
    not_independent: int  # accepted from a proposal or candidate, or copied
    without_unit: int  # scans


def agreement(records: Records) -> Agreement:
    ratings: dict[str, dict[str, Array]] = defaultdict(dict)  # by landmark, then by specimen
    centres: dict[str, dict[str, Array]] = defaultdict(dict)  # by specimen, then by landmark
    dependent = without_unit = 0
    for specimen, versions in _versions(records).items():
        mm = next((each.unit.mm_per_unit for each in versions if each.unit.mm_per_unit), None)
        if mm is None:
            without_unit += 1
            continue
        for name, seen in _by_landmark(versions).items():
            centres[specimen][name] = mm * np.array([each.position for each in seen]).mean(axis=0)
            own = mm * _independent(seen, mm)
            dependent += (len(seen) - len(own)) * (len(seen) > 1)
            if len(own) > 1:
                ratings[name][specimen] = own
    poses = _poses(centres)
    landmarks = [_summary(name, by_specimen, poses) for name, by_specimen in ratings.items()]
    return Agreement(landmarks, sum(each.points for each in landmarks), dependent, without_unit)


def intraclass_correlation(groups: list[Array]) -> float | None:
    """One-way ICC(1,1) of (raters, 3) coordinates per scan, pooled over the three axes."""
    sizes = np.array([len(group) for group in groups])
    if len(groups) < 3:
        return None
    means, total = np.array([group.mean(axis=0) for group in groups]), sizes.sum()
    within = sum(((g - mean) ** 2).sum() for g, mean in zip(groups, means, strict=True)) / (
        total - len(groups)
    )
    between = sizes @ ((means - sizes @ means / total) ** 2).sum(axis=1) / (len(groups) - 1)
    raters = (total - sizes @ sizes / total) / (len(groups) - 1)
    return float((between - within) / (between + (raters - 1) * within))


def write_consensus(records: Records, progress: Progress = silent) -> int:
    """The number of scans written. A person's own edits to the consensus are kept."""
    versions, written = _versions(records), 0
    for done, (specimen, labels) in enumerate(versions.items()):
        progress("Writing the consensus", done / len(versions))
        try:
            scan = read_scan(records.study.scans / specimen)
            surface = Surface.of(scan)
            store = LabelStore(records.study.label_path(specimen, CONSENSUS_SET))
            old = store.load() or Labels.blank(labels[0].template, scan)
        except FaceguiError:  # the audit reports it
            continue
        current = [each for each in labels if each.belongs_to(scan)]
        edited = [e for e in old.landmarks if e.status.is_checked and e.how is not How.CONSENSUS]
        if len(current) < 2 or (edited and not old.belongs_to(scan)):
            continue
        units = (each.unit for each in (old, *current) if each.unit.mm_per_unit)
        new = replace(old.for_scan(scan), unit=next(units, old.unit))
        agreed = _consensus(current, surface, new.unit.mm_per_unit)
        points = (agreed.get(name, Landmark(name)) for name in new.template.names)
        store.save(new.with_landmarks(points).with_landmarks(edited))
        written += 1
    return written


def _versions(records: Records) -> dict[str, list[Labels]]:
    """The scans that are checked in more than one set."""
    found = defaultdict(list)
    for label_set, by_specimen in records.sets.items():
        for specimen, labels in by_specimen.items():
            if label_set != CONSENSUS_SET and labels.checked_count:
                found[specimen].append(labels)
    for versions in found.values():  # points on another version of the scan are not comparable
        digests = Counter(each.scan_sha256 for each in versions if each.scan_sha256)
        usual = max(digests, key=digests.__getitem__, default="")
        versions[:] = [each for each in versions if each.scan_sha256 in ("", usual)]
    return {specimen: versions for specimen, versions in found.items() if len(versions) > 1}


def _by_landmark(versions: list[Labels]) -> dict[str, list[Landmark]]:
    found = defaultdict(list)
    for landmark in (each for labels in versions for each in labels.landmarks):
        if landmark.status.is_ground_truth:
            found[landmark.name].append(landmark)
    return found


def _independent(seen: list[Landmark], mm_per_unit: float | None) -> Array:
    """Two hands never land on the very same point, so equal points are one point copied."""

    def is_own(point: Landmark) -> bool:
        if point.proposal and point.position and not point.blind:
            moved = math.dist(point.position, point.proposal.position)
            if not moved or (mm_per_unit and moved * mm_per_unit < _NUDGE_MM):
                return False
        return point.status is Status.PLACED and point.how is not How.CANDIDATE

    own = filter(is_own, seen)
    return np.array(list(dict.fromkeys(each.position for each in own))).reshape(-1, 3)


def _poses(centres: dict[str, dict[str, Array]]) -> dict[str, Similarity]:
    """Rigid moves into one frame. In raw coordinates, poses would pass for differences of face."""
    reference, poses = max(centres.values(), key=len, default={}), {}
    for specimen, own in centres.items():
        if len(shared := [name for name in own if name in reference]) >= 3:
            source, target = (
                np.array([each[name] for name in shared]) for each in (own, reference)
            )
            if centroid_size(source):
                rotation = fit_similarity(source, target).rotation
                shift = target.mean(0) - rotation @ source.mean(0)
                poses[specimen] = Similarity(rotation, 1.0, shift)
    return poses


def _summary(
    name: str, by_specimen: dict[str, Array], poses: dict[str, Similarity]
) -> LandmarkAgreement:
    gaps = [
        (float(np.linalg.norm(a - b)), specimen)
        for specimen, points in by_specimen.items()
        for a, b in combinations(points, 2)
    ]
    icc = intraclass_correlation(
        [poses[s](points) for s, points in by_specimen.items() if s in poses]
    )
    mean, count = float(np.mean([gap for gap, _ in gaps])), sum(map(len, by_specimen.values()))
    return LandmarkAgreement(name, len(by_specimen), count, mean, *max(gaps), icc)


def _consensus(
    versions: list[Labels], surface: Surface, mm_per_unit: float | None
) -> dict[str, Landmark]:
    """The median of the independent points, or else of all checked ones, put on the surface."""
    agreed = {
        each.name: Landmark(each.name, None, each.status, how=How.CONSENSUS)
        for labels in versions
        for each in labels.landmarks
        if each.status in (Status.OCCLUDED, Status.ABSENT)  # unless someone did see it
    }
    for name, seen in _by_landmark(versions).items():
        own = _independent(seen, mm_per_unit)
        points = (own if len(own) else np.array([each.position for each in seen])) - surface.origin
        middle = np.median(points, axis=0, keepdims=True)
        reach = 1.01 * float(np.linalg.norm(points - middle, axis=1).min())
        closest = closest_points(surface.points, surface.triangles, middle, reach)[0]
        position = as_point(np.where(np.isnan(closest), middle, closest)[0] + surface.origin)
        status = Status.PLACED if len(own) else Status.CONFIRMED
        agreed[name] = Landmark(name, position, status, how=How.CONSENSUS)
    return agreed
