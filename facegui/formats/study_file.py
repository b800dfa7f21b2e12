"""`facegui-study.json`, which makes everyone in a folder label the same way."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from facegui.core.errors import blaming
from facegui.core.measurements import Measurement
from facegui.core.template import Template
from facegui.formats.atomic import write_atomically
from facegui.formats.limits import MOST_LANDMARK_BYTES, read_bytes
from facegui.formats.locking import exclusively
from facegui.formats.validation import check_format, encode_json, parse_json, validated

STUDY_FILE = "facegui-study.json"
_FORMAT, _VERSION = "facegui-study", 1


@dataclass(frozen=True)
class LabelSet:
    """One rater's pass over the study, kept in files of its own."""

    rater: str | None = None
    blind: bool = False
    specimens: tuple[str, ...] | None = None  # a subset, in the order to label it
    template: Template | None = None  # in place of the study's


@dataclass(frozen=True)
class StudySettings:
    template: Template
    model: str | None = None  # a file, relative to the study file
    mm_per_unit: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = (
        None  # None: each scan's own
    )
    scans_folder: str = "."
    raters: tuple[str, ...] = ()
    sets: Mapping[Annotated[str, Field(pattern=r"^[\w-]+$")], LabelSet] = field(
        default_factory=dict
    )
    scans: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # subject and groups
    measurements: tuple[Measurement, ...] = ()

    def with_rater(self, name: str | None) -> "StudySettings":
        return replace(self, raters=tuple(dict.fromkeys(filter(None, [*self.raters, name]))))


_SETTINGS = TypeAdapter(StudySettings)


def read_settings(folder: Path) -> StudySettings | None:
    path = folder / STUDY_FILE
    with blaming(path):
        if not path.exists():
            return None
        document = parse_json(read_bytes(path, MOST_LANDMARK_BYTES))
        check_format(document, _FORMAT, _VERSION)
        return validated(_SETTINGS, document)


def change_settings(
    folder: Path, default: StudySettings, change: Callable[[StudySettings], StudySettings]
) -> StudySettings:
    """Applied to the file as it is now, under a lock, since others may be changing it too."""
    path = folder / STUDY_FILE
    with exclusively(path):
        changed = change(read_settings(folder) or default)
        document = {"format": _FORMAT, "version": _VERSION, **asdict(changed)}
        settings = validated(_SETTINGS, document)
        write_atomically(path, encode_json(document))
    return settings
