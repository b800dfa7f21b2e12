"""Matching a file's points to a template: by name where names can be trusted, else by position."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from facegui.core.landmarks import Labels, Point
from facegui.core.template import Template
from facegui.formats.exchange.points import Specimen
from facegui.study.name_matching import match_names, meaning, meaning_in

REACH_MM = 8.0  # about half the gap between neighbouring landmarks on a lip or a nose
_MOST_DISTANCES = 20_000_000

Basis = Literal["name", "other side", "number", "order", "position"]


@dataclass(frozen=True)
class Link:
    """The template's landmark for a slot. Any basis but `name` is a guess."""

    name: str
    basis: Basis


Links = dict[int, Link]


def link_points(specimen: Specimen, labels: Labels, reach: float) -> Links:
    """`specimen` is in the scan's frame, and `reach` in the scan's units."""
    template, guides = labels.template, guides_of(labels)
    named = match_names(specimen.names, template)
    links = {index: Link(name, "name") for index, name in named.items()}
    links = _with_sides_checked(specimen, links, template, guides)
    # Many tools number their points, from 0 or 1 and in any order.
    numbered = {i: link for i, link in links.items() if specimen.slots[i].name.isdigit()}
    is_vouched_for = any(slot.status and slot.status.is_checked for slot in specimen.slots)
    if numbered and not is_vouched_for and not _agree_closely(specimen, numbered, guides, reach):
        links = {index: link for index, link in links.items() if index not in numbered}
        if not guides and "0" not in specimen.names:
            links |= {index: Link(link.name, "number") for index, link in numbered.items()}
    if not links and len(specimen.slots) == len(template.names):
        in_order = {index: Link(name, "order") for index, name in enumerate(template.names)}
        is_anonymous = not any(map(meaning, specimen.names))
        if is_anonymous and (not guides or _agree_closely(specimen, in_order, guides, reach)):
            return in_order
    return dict(sorted((links | _by_position(specimen, links, template, guides, reach)).items()))


def guides_of(labels: Labels) -> dict[str, Point]:
    """Where each landmark is thought to be, by a person or by the detector."""
    return {each.name: each.position for each in labels.landmarks if each.position is not None}


def gaps(specimen: Specimen, links: Links, guides: Mapping[str, Point]) -> dict[int, float]:
    """From each linked point to its landmark's guide, where both exist."""
    return {
        index: float(np.linalg.norm(np.subtract(position, guides[link.name])))
        for index, link in links.items()
        if (position := specimen.slots[index].position) and link.name in guides
    }


def _agree_closely(
    specimen: Specimen, links: Links, guides: Mapping[str, Point], reach: float
) -> bool:
    """Whether the links are about as good as the best pairing of the same points."""
    if not (own := gaps(specimen, links, guides)):
        return False
    distances = cdist(
        [specimen.slots[index].position for index in own], [guides[links[i].name] for i in own]
    )
    best = distances[linear_sum_assignment(distances**2)]
    excess = np.diagonal(distances) - best
    return bool(
        np.median(np.diagonal(distances)) < reach
        and excess.max() < 2 * reach
        and excess.mean() < reach / 8
    )


def _with_sides_checked(
    specimen: Specimen, links: Links, template: Template, guides: Mapping[str, Point]
) -> Links:
    """Some sources, Bosphorus among them, name the sides as a viewer sees them."""
    names = template.names
    partner = {name: names[other] for name, other in zip(names, template.mirror_order, strict=True)}
    paired = {index: link for index, link in links.items() if partner[link.name] != link.name}
    swapped = {index: Link(partner[link.name], "other side") for index, link in paired.items()}
    as_named, as_swapped = gaps(specimen, paired, guides), gaps(specimen, swapped, guides)
    both = as_named.keys() & as_swapped.keys()
    if both:
        is_swapped = 2 * sum(as_swapped[i] for i in both) < sum(as_named[i] for i in both)
    else:
        is_swapped = specimen.sides_unsure
    return links | swapped if is_swapped else links


def _by_position(
    specimen: Specimen, links: Links, template: Template, guides: Mapping[str, Point], reach: float
) -> Links:
    """The best one-to-one pairing of what is left. A point named glabella is never nasion."""
    taken = {link.name for link in links.values()}
    names = [name for name in guides if name not in taken]
    free = [i for i, slot in enumerate(specimen.slots) if i not in links and slot.position]
    if not names or not free or len(names) * len(free) > _MOST_DISTANCES:
        return {}
    distances = cdist([specimen.slots[i].position for i in free], [guides[name] for name in names])
    theirs = np.array([meaning(specimen.slots[index].name) for index in free])[:, None]
    ours = np.array([meaning_in(template, name) for name in names])
    distances[(theirs != "") & (ours != "") & (theirs != ours)] = np.inf
    rows, columns = linear_sum_assignment(np.minimum(distances, reach) ** 2)
    return {
        free[row]: Link(names[column], "position")
        for row, column in zip(rows, columns, strict=True)
        if distances[row, column] < reach
    }
