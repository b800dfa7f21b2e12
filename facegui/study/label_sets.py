"""Starting a rater's own pass over a study."""

import random
from collections.abc import Sequence
from dataclasses import replace

from facegui.core.template import Template
from facegui.formats.scans import SCAN_SUFFIXES
from facegui.formats.study_file import LabelSet, StudySettings
from facegui.study.study import CONSENSUS_SET, Study, set_name


def start_set(
    study: Study,
    specimens: Sequence[str],
    rater: str,
    *,
    blind: bool = False,
    sample: int | None = None,
    template: Template | None = None,
) -> str:
    """The name of a new set. A `sample` is drawn at random, and labelled in that order."""
    subset = (
        None if sample is None else tuple(random.sample(specimens, min(sample, len(specimens))))
    )
    words = [rater, template.name if template else "", "blind" if blind else ""]
    stem, names = set_name(" ".join(words)) or "set", []

    def with_set(settings: StudySettings) -> StudySettings:
        numbered = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(settings.sets) + 1000))
        names.append(
            next(name for name in numbered if name not in settings.sets and is_unused(name))
        )
        sets = {**settings.sets, names[-1]: LabelSet(rater, blind, subset, template)}
        return replace(settings, sets=sets).with_rater(rater)

    def is_unused(name: str) -> bool:
        if name == CONSENSUS_SET or f".{name}" in SCAN_SUFFIXES:  # its files would be misread
            return False
        return not any(study.label_path(specimen, name).exists() for specimen in specimens)

    study.change(with_set)
    return names[-1]


def name_set(study: Study, name: str) -> None:
    """List a set that belongs to no one rater."""
    study.change(lambda settings: replace(settings, sets={name: LabelSet(), **settings.sets}))


def set_template(study: Study, label_set: str, template: Template) -> None:
    """Of the set if it has its own, and otherwise of the study."""

    def changed(settings: StudySettings) -> StudySettings:
        if (own := settings.sets.get(label_set)) and own.template:
            return replace(
                settings, sets={**settings.sets, label_set: replace(own, template=template)}
            )
        return replace(settings, template=template)

    study.change(changed)
