"""Matching a folder of probes whose subjects are known, to measure how well that works."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from facegui.core.errors import FaceguiError, FileError
from facegui.core.progress import Progress, portion, silent
from facegui.recognition.folders import Report, each_specimen, open_folder
from facegui.recognition.gallery import Gallery
from facegui.recognition.matching import Fragment, Measure
from facegui.recognition.rates import Rates, rates_of
from facegui.study.scan_table import SUBJECT


def evaluate_probes(
    folder: Path,
    gallery: Gallery,
    subjects: Mapping[Path, str],
    report: Report,
    progress: Progress = silent,
    *,
    measure: Measure = "difference",
    fragment: Fragment = "face",
    ignore_size: bool = False,
    jobs: int | None = 1,
) -> tuple[Rates, str]:
    """The rates, and a note if sizes could not be compared.

    A probe that cannot be registered is a miss. No scan is compared with itself, so the gallery
    may be its own folder of probes. Scans without a subject are reported and left out.
    """
    study, specimens = open_folder(folder)
    paths = [study.scans / each for each in specimens]
    for path in dict.fromkeys([*gallery.paths.values(), *paths]):
        if path not in subjects:
            report(FileError(path, f"it is left out, since its {SUBJECT} is not given"))
    specimens = [each for each in specimens if study.scans / each in subjects]
    enrolled = [*gallery.paths.values()]
    named = [column for column, path in enumerate(enrolled) if path in subjects]
    if not specimens or not named:
        raise FaceguiError("Both the probes and the gallery's scans need their subjects given.")

    in_gallery = {os.path.realpath(path): name for name, path in gallery.paths.items()}
    itself = {each: in_gallery.get(os.path.realpath(study.scans / each)) for each in specimens}
    new = [each for each in specimens if itself[each] is None]
    work = partial(gallery.recipe.signature_of, study)
    probes = dict(each_specimen(work, new, report, portion(progress, 0, 0.9), jobs))
    probes |= {each: gallery.signatures[name] for each, name in itself.items() if name}
    note = "" if ignore_size else gallery.why_not_in_mm(probes)

    columns = {name: column for column, name in enumerate(gallery.paths)}
    distances = np.full((len(specimens), len(enrolled)), np.inf, np.float32)
    for row, specimen in enumerate(specimens):
        progress("Matching", 0.9 + 0.1 * row / len(specimens))
        if probe := probes.get(specimen):
            in_mm = not (note or ignore_size)
            distances[row] = gallery.distances(probe, measure, fragment, in_mm=in_mm)
        if name := itself[specimen]:
            distances[row, columns[name]] = np.nan
    of_probes = [subjects[study.scans / each] for each in specimens]
    return rates_of(distances[:, named], of_probes, [subjects[enrolled[i]] for i in named]), note
