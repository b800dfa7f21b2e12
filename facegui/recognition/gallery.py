"""A folder of scans, registered once, that probes are matched against."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FileError
from facegui.core.layers import LazyLayer
from facegui.core.progress import Progress, silent
from facegui.methods.auto.model import load_model
from facegui.recognition.average_face import AverageFace, load_average
from facegui.recognition.faces import LocatedFace
from facegui.recognition.folders import (
    blaming_scan,
    each_specimen,
    face_of,
    name_within,
    open_folder,
)
from facegui.recognition.gallery_cache import Signature, key_of, read_cache, write_cache
from facegui.recognition.matching import Fragment, Matcher, Measure
from facegui.recognition.registration import Alignment, Start, register
from facegui.study.study import Study

_REGISTRATION_VERSION = 1  # raise it when a scan's relief would change


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a gallery and its probes are registered."""

    average: AverageFace = field(default_factory=load_average)
    method: Alignment = "icp"
    start: Start = "landmarks"

    @property
    def uses_checked(self) -> bool:
        return self.start != "automatic"

    @cached_property
    def identity(self) -> str:
        software = (version("facegui"), _REGISTRATION_VERSION, load_model().identity)
        return repr((*software, self.average.identity, self.method, self.start))

    def signature(self, face: LocatedFace) -> Signature:
        with blaming_scan(face.scan.path or Path("the scan")):
            return Signature.of(register(face, self.average, self.method, self.start))

    def signature_of(self, study: Study, specimen: str) -> Signature:
        return self.signature(face_of(study, specimen, use_checked=self.uses_checked))


@dataclass(frozen=True, eq=False)
class Match:
    rank: int
    scan: str  # its path within the gallery
    path: Path
    distance: float  # infinite when the two have too little surface in common
    shading: LazyLayer[Array]

    @property
    def picture(self) -> Array:
        """As `AverageFace.picture` gives it."""
        return self.shading.content


@dataclass(frozen=True, eq=False)
class Ranking:
    matches: list[Match]
    in_mm: bool  # otherwise every face was brought to the average's size
    note: str = ""  # why, when that was not asked for


@dataclass(eq=False)
class Gallery:
    recipe: Recipe
    signatures: Mapping[str, Signature]  # by path within the gallery
    paths: Mapping[str, Path]
    failures: list[FileError] = field(default_factory=list)
    _matchers: dict[tuple[bool, Fragment], Matcher] = field(default_factory=dict)

    def why_not_in_mm(self, probes: Mapping[str, Signature]) -> str:
        """Empty when sizes can be compared."""
        if self.recipe.method == "tps":
            return "Distances are not in mm: the warp brings every face to the average's size."
        every = (*probes.items(), *self.signatures.items())
        if unknown := [name for name, signature in every if signature.relief_mm is None]:
            more = f" and {len(unknown) - 1} more" if len(unknown) > 1 else ""
            return (
                f"Distances are not in mm: the scale of {unknown[0]}{more} is unknown,"
                " so all faces are compared at one size."
            )
        return ""

    def distances(
        self, probe: Signature, measure: Measure, fragment: Fragment, *, in_mm: bool
    ) -> Array:
        def relief(signature: Signature) -> Array:
            sized = signature.relief_mm if in_mm else None
            return signature.relief if sized is None else sized

        if (in_mm, fragment) not in self._matchers:
            reliefs = np.array([relief(each) for each in self.signatures.values()], np.float32)
            self._matchers[in_mm, fragment] = Matcher(reliefs, self.recipe.average, fragment)
        return self._matchers[in_mm, fragment].distances(relief(probe), measure)

    def match(
        self,
        face: LocatedFace,
        progress: Progress = silent,
        *,
        measure: Measure = "difference",
        fragment: Fragment = "face",
        ignore_size: bool = False,
        count: int | None = None,
    ) -> Ranking:
        """The nearest `count` scans, or all of them, best first."""
        progress("Matching", 0.0)
        probe = self.recipe.signature(face)
        name = face.scan.path.name if face.scan.path else "the scan"
        note = "" if ignore_size else self.why_not_in_mm({name: probe})
        in_mm = not (note or ignore_size)
        distances, names = self.distances(probe, measure, fragment, in_mm=in_mm), [*self.signatures]
        if np.isinf(distances).all():
            cause = f"its {fragment} has too little surface in common with any scan of the gallery"
            raise FileError(face.scan.path or Path(name), cause)
        order = np.argsort(distances, kind="stable")[:count]
        matches = [
            self._match(rank, names[row], float(distances[row]))
            for rank, row in enumerate(order, 1)
        ]
        return Ranking(matches, in_mm, note)

    def _match(self, rank: int, name: str, distance: float) -> Match:
        draw = partial(self.recipe.average.picture, self.signatures[name].relief)
        return Match(rank, name, self.paths[name], distance, LazyLayer(name, draw))


def open_gallery(
    folder: Path, progress: Progress = silent, recipe: Recipe | None = None, jobs: int | None = 1
) -> Gallery:
    """Only new and changed scans are registered. Those that cannot be are in `failures`."""
    recipe = recipe or Recipe()
    study, specimens = open_folder(folder)
    cached = read_cache(folder)

    def keyed(specimen: str) -> tuple[str | None, Signature]:
        key = key_of(study, specimen, recipe.identity)
        if key in cached:
            return key, cached[key]
        signature = recipe.signature_of(study, specimen)
        # A file that was saved meanwhile would otherwise be kept under its old content's key.
        return key if key == key_of(study, specimen, recipe.identity) else None, signature

    signatures, paths, current = {}, {}, {}
    failures: list[FileError] = []
    unvisited = cached
    try:
        for specimen, (key, signature) in each_specimen(
            keyed, specimens, failures.append, progress, jobs
        ):
            name = name_within(folder, study, specimen)
            signatures[name], paths[name] = signature, study.scans / specimen
            if key:
                current[key] = signature
        unvisited = {}
    finally:  # what was registered before a cancel is not lost
        size = len(recipe.average.vertices)
        kept = {key: each for key, each in unvisited.items() if len(each.relief) == size} | current
        if kept.keys() != cached.keys():
            try:
                write_cache(folder, kept)
            except FileError as error:
                failures.append(FileError(error.path, f"the cache was not saved: {error.cause}"))
    if not signatures:
        raise FileError(folder, f"none of its scans can be used, such as {failures[0]}")
    return Gallery(recipe, signatures, paths, failures)
