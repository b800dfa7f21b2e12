"""A gallery's registered faces, kept in the user's own folder because they are face data."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError, blaming
from facegui.formats.limits import MOST_LANDMARK_BYTES, MOST_SCAN_BYTES, read_bytes
from facegui.formats.model_archive import read_model, write_model
from facegui.recognition.registration import Registration
from facegui.study.study import Study, private_file

_KIND = "gallery"


@dataclass(frozen=True, eq=False)
class Signature:
    """What is kept of a registered face. Half floats are good to 0.01 mm."""

    relief: Array
    relief_mm: Array | None

    @classmethod
    def of(cls, registration: Registration) -> "Signature":
        sized = registration.relief_mm
        relief = registration.relief.astype(np.float16)
        return cls(relief, None if sized is None else sized.astype(np.float16))


def key_of(study: Study, specimen: str, recipe: str) -> str:
    """Made of contents, never of dates, which a copy or a coarse clock can leave unchanged."""
    scan, labels = study.scans / specimen, study.label_path(specimen)
    parts = [recipe, repr(study.settings.mm_per_unit), scan.suffix, _digest(scan, MOST_SCAN_BYTES)]
    parts += [_digest(labels, MOST_LANDMARK_BYTES)] if os.path.lexists(labels) else []
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()


def cache_path(folder: Path) -> Path:
    return private_file(folder.resolve(), _KIND)


def read_cache(folder: Path) -> dict[str, Signature]:
    """Empty when there is none or it is damaged, since all of it can be made again."""
    try:
        description, arrays = read_model(cache_path(folder), _KIND)
        rows = zip(description["keys"], arrays["reliefs"], arrays["is_sized"], strict=True)
        return {key: Signature(both[0], both[1] if sized else None) for key, both, sized in rows}
    except (OSError, MalformedError, KeyError, ValueError):
        return {}


def write_cache(folder: Path, signatures: Mapping[str, Signature]) -> None:
    path, every = cache_path(folder), signatures.values()
    reliefs = [(s.relief, s.relief if s.relief_mm is None else s.relief_mm) for s in every]
    is_sized = [each.relief_mm is not None for each in every]
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # the new content takes over these permissions
    arrays = {"reliefs": np.array(reliefs), "is_sized": np.array(is_sized)}
    write_model(path, _KIND, {"keys": list(signatures)}, arrays)


def forget_gallery(folder: Path) -> None:
    with blaming(cache_path(folder)):
        cache_path(folder).unlink(missing_ok=True)


def _digest(path: Path, most: int) -> str:
    with blaming(path):
        return hashlib.sha256(read_bytes(path, most)).hexdigest()
