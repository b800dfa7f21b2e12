"""Joining two people's changes to one scan's labels."""

from dataclasses import asdict, replace

from facegui.core.landmarks import Labels, Landmark, Status


def merged(base: Labels, mine: Labels, theirs: Labels) -> Labels:
    """`theirs` with what `mine` changed of `base`.

    Where both changed a point mine stands, unless it only accepts a proposal that they corrected.
    """
    base, theirs = (each.with_template(mine.template) for each in (base, theirs))
    work = [each for each in mine.landmarks if _stands(each, base[each.name], theirs[each.name])]
    before = asdict(base.review)
    review = {part: value for part, value in asdict(mine.review).items() if value != before[part]}
    if "note" in review and theirs.review.note not in (base.review.note, mine.review.note):
        review["note"] = f"{theirs.review.note} {mine.review.note}".strip()
    is_my_unit = mine.unit != base.unit and (
        mine.unit.source == "user" or theirs.unit.source != "user"
    )
    owner = mine if mine.scan_sha256 != base.scan_sha256 else theirs
    return replace(
        theirs.with_landmarks(work),
        review=replace(theirs.review, **review),
        unit=mine.unit if is_my_unit else theirs.unit,
        scan_file=owner.scan_file,
        scan_sha256=owner.scan_sha256,
    )


def _stands(mine: Landmark, base: Landmark, theirs: Landmark) -> bool:
    if mine == base or not (mine.status.is_checked or base.status.is_checked):
        return False
    they_corrected = theirs != base and theirs.status.is_checked
    return not (they_corrected and (mine.status is Status.CONFIRMED or not mine.status.is_checked))
