"""Bringing another tool's points into a scan's labels: a plan to show, and then the landmarks."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from facegui.core.errors import FileError
from facegui.core.landmarks import Labels, Landmark, Point, Status
from facegui.core.scan import Scan
from facegui.formats.exchange.files import read_specimens
from facegui.formats.exchange.own import as_landmark
from facegui.formats.exchange.points import Slot, Specimen
from facegui.formats.exchange.slicer_json import mesh_space
from facegui.geometry.surface import Surface
from facegui.study.frame_matching import (
    ON_SURFACE_MM,
    Frame,
    one_mm,
    settle_frame,
    surface_distances,
)
from facegui.study.name_matching import match_names
from facegui.study.point_matching import REACH_MM, Basis, Link, Links, gaps, guides_of, link_points
from facegui.study.specimen_matching import Found, pair_specimens

_GUESSES: dict[Basis, str] = {
    "other side": "Left and right were swapped, since the file seems to name them as a viewer does",
    "number": "Matched by number, with no points on the scan to check against",
    "order": "Matched by their order in the file",
    "position": "Matched by position",
}


class Origin(StrEnum):
    """Whose work the points are, where the file does not say."""

    PERSON = "person"
    PROGRAM = "program"


class WhichSpecimenError(FileError):
    """A file of many specimens, none of which is clearly the open scan."""

    def __init__(self, path: Path, scan_name: str, choices: list[Specimen]) -> None:
        names = ", ".join(each.name for each in choices[:5]) + (", ..." if len(choices) > 5 else "")
        cause = f"it is not clear which of its {len(choices):,} specimens is {scan_name} ({names})"
        super().__init__(path, cause)
        self.choices = [Found(path, each) for each in choices]


@dataclass(frozen=True)
class Match:
    index: int  # of the point in the file
    source_name: str
    name: str
    basis: Basis
    position: Point | None  # in the scan's frame and units
    status: Status | None
    gap: float | None  # to where the landmark is now, in the scan's units
    off_surface: bool
    estimate: bool = False  # the file's own word for a proposal over a hole


@dataclass(frozen=True)
class ImportPlan:
    found: Found
    frame: Frame
    matches: tuple[Match, ...]
    unmatched: tuple[str, ...]  # the file's points that no landmark takes
    conflicts: tuple[str, ...]  # landmarks that a person has checked, and the file has otherwise
    needs_approval: bool

    @property
    def must_ask_origin(self) -> bool:
        return any(match.status is None and match.position for match in self.matches)

    @property
    def notes(self) -> list[str]:
        """What a person should know before approving, as sentences."""
        notes = []
        if self.frame.turned:
            notes.append("x and y were negated (RAS against LPS) to put the points on the scan.")
        if self.frame.scale != 1:
            notes.append(f"The points were multiplied by {self.frame.scale:g} to fit the scan.")
        lists = [
            *(
                (text, [m.name for m in self.matches if m.basis == b])
                for b, text in _GUESSES.items()
            ),
            ("Not on the surface", [match.name for match in self.matches if match.off_surface]),
            ("Already checked by a person", list(self.conflicts)),
            ("Left out, since no landmark matches", list(self.unmatched)),
        ]
        return notes + [f"{text}: {_listed(names)}." for text, names in lists if names]


def plan_import(
    path: Path, scan: Scan, surface: Surface, labels: Labels, specimen: str = ""
) -> ImportPlan:
    """`specimen` is the scan's path within its study, if it is in one."""
    choices = read_specimens(path)
    index: int | None = 0
    if len(choices) > 1:
        wanted = specimen or (str(scan.path.absolute()) if scan.path else labels.scan_file)
        index = next(iter(pair_specimens([each.name for each in choices], [wanted])), None)
    if index is None:
        raise WhichSpecimenError(path, specimen or labels.scan_file or "this scan", choices)
    return plan_points(Found(path, choices[index]), scan, surface, labels)


def plan_points(
    found: Found, scan: Scan, surface: Surface, labels: Labels, like: ImportPlan | None = None
) -> ImportPlan:
    """`like` is a plan approved for another scan. Its matches carry over where they fit."""
    mm, guides = one_mm(surface, labels.unit), guides_of(labels)
    frame = _frame(found, scan, surface, labels, mm)
    specimen = found.specimen.scaled(frame.factors)
    links = _approved_links(like, specimen, labels, REACH_MM * mm) if like else {}
    is_approved = bool(links)
    links = links or link_points(specimen, labels, REACH_MM * mm)
    gap, off_surface = gaps(specimen, links, guides), _off_surface(specimen, links, surface, mm)
    slots, own = specimen.named().slots, found.specimen.labels
    matches = tuple(
        Match(
            index=index,
            source_name=slots[index].name,
            name=link.name,
            basis=link.basis,
            position=slots[index].position,
            status=slots[index].status,
            gap=gap.get(index),
            off_surface=index in off_surface,
            estimate=bool(own and own.landmarks[index].is_estimate),
        )
        for index, link in links.items()
    )
    is_guessed = not is_approved and any(match.basis != "name" for match in matches)
    return ImportPlan(
        found,
        frame,
        matches,
        tuple(slot.name for i, slot in enumerate(slots) if i not in links and slot.position),
        tuple(match.name for match in matches if _conflicts(match, labels[match.name])),
        is_guessed or any(match.off_surface for match in matches),
    )


def imported_landmarks(
    plan: ImportPlan,
    labels: Labels,
    origin: Origin | None = None,
    *,
    replace_checked: bool = False,
    rater: str | None = None,
    time: str | None = None,
) -> list[Landmark]:
    """The landmarks that change. A status in the file outranks `origin`; with neither, a point
    is a proposal. Only a person's points can replace checked ones, and only on request.
    """
    changed = []
    for match in plan.matches:
        old, status = labels[match.name], match.status
        if status is None and match.position and origin is Origin.PERSON:
            status = Status.PLACED
        new = as_landmark(match.name, Slot(match.name, match.position, status))
        if new.status.is_checked and (replace_checked or not old.status.is_checked):
            # A confirmed point would claim the doubt of a proposal that it does not come from.
            proposal = None if new.status is Status.CONFIRMED else old.proposal
            changed.append(
                replace(new, proposal=proposal, rater=rater, time=time, extras=old.extras)
            )
        elif new.proposal and not old.status.is_checked:
            estimate = match.estimate or match.off_surface
            changed.append(old.reset_to(replace(new.proposal, estimate=estimate)))
    return changed


def _frame(found: Found, scan: Scan, surface: Surface, labels: Labels, mm: float) -> Frame:
    specimen, ours = found.specimen, labels.unit.mm_per_unit
    stated = Frame(
        specimen.mm_per_unit / ours if specimen.mm_per_unit and ours else 1.0,
        specimen.space not in (None, mesh_space(scan.path) if scan.path else "LPS"),
    )
    placed = [slot for slot in specimen.slots if slot.position]
    if not placed or (specimen.labels and specimen.labels.scan_sha256 == scan.sha256 != ""):
        return Frame()
    visible = [slot for slot in placed if slot.status is not Status.OCCLUDED] or placed
    # A cephalometric file has points of the skull too, so those that the template names go first.
    named = [specimen.slots[index] for index in match_names(specimen.names, labels.template)]
    named = [slot for slot in named if slot.position and slot.status is not Status.OCCLUDED]
    points = np.array([slot.position for slot in (named if len(named) >= 4 else visible)])
    if (frame := settle_frame(surface, points, stated, mm)) is None:
        raise FileError(
            found.path,
            f"the points of {specimen.name} do not lie on this scan, as LPS or RAS or in any usual"
            " unit; they may belong to another scan, or to this one before it was moved",
        )
    return frame


def _off_surface(specimen: Specimen, links: Links, surface: Surface, mm: float) -> set[int]:
    """An occluded point is expected to be."""
    slots, reach = specimen.slots, ON_SURFACE_MM * mm
    placed = [i for i in links if slots[i].position and slots[i].status is not Status.OCCLUDED]
    distances = surface_distances(surface, np.array([slots[i].position for i in placed]), reach)
    return {index for index, away in zip(placed, distances, strict=True) if away >= reach}


def _approved_links(like: ImportPlan, specimen: Specimen, labels: Labels, reach: float) -> Links:
    """Empty unless the file lists the same points, and they lie where the approved ones did."""
    links = {match.index: Link(match.name, match.basis) for match in like.matches}
    names = {link.name for link in links.values()}
    if specimen.names != like.found.specimen.names or not names <= set(labels.template.names):
        return {}
    fresh = link_points(specimen, labels, reach)
    if any(i not in links and link.name not in names for i, link in fresh.items()):
        return {}  # it has a point that the approved scan lacked
    is_near = all(gap < 2 * reach for gap in gaps(specimen, links, guides_of(labels)).values())
    return links if is_near else {}


def _conflicts(match: Match, old: Landmark) -> bool:
    says_something = match.position is not None or bool(match.status and match.status.is_checked)
    return old.status.is_checked and says_something and match.position != old.position


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 20:,} more" if len(names) > 20 else ""
    return ", ".join(names[:20]) + more
