"""facegui's own landmark file, as one format among the others."""

from collections.abc import Sequence

from facegui.core.landmarks import How, Labels, Landmark, Proposal, Status
from facegui.core.template import Definition, Template
from facegui.core.units import Unit
from facegui.formats.exchange.points import Slot, Specimen, distinct
from facegui.formats.landmark_json import decode_labels, encode_labels
from facegui.formats.templates import built_in_templates

IMPORTED = "imported"  # stands for the model of a proposal, and for a template, from elsewhere


def read(text: str) -> list[Specimen]:
    return [Specimen.of(decode_labels(text.encode()))]


def write(specimens: Sequence[Specimen]) -> str:
    return encode_labels(specimens[0].labels or _labels(specimens[0].named())).decode()


def as_landmark(name: str, slot: Slot) -> Landmark:
    """A point that nobody is known to have checked is a proposal."""
    if slot.status and slot.status.is_checked:
        return Landmark(name, slot.position, slot.status, how=How.IMPORTED)
    if slot.position is None:
        return Landmark(name)
    return Landmark(name, slot.position, Status.PROPOSED, Proposal(slot.position, model=IMPORTED))


def _labels(specimen: Specimen) -> Labels:
    names = tuple(distinct(specimen.names))
    # Numbers alone do not show that another tool's points are those of ibug68.
    is_ours = any(slot.status for slot in specimen.slots) or not names[0].isdigit()
    known = (each for each in built_in_templates().values() if is_ours and each.names == names)
    template = next(known, None) or Template(IMPORTED, tuple(map(Definition, names)))
    unit = Unit(specimen.mm_per_unit, "file") if specimen.mm_per_unit else Unit()
    return Labels(template, tuple(map(as_landmark, names, specimen.slots)), unit=unit)
