"""A folder of scans, where its labels go, and the settings that they all share."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from facegui.core.errors import FaceguiError, FileError, blaming
from facegui.core.locations import user_folder
from facegui.core.measurements import STANDARD_MEASUREMENTS, Measurement
from facegui.core.scan import Scan
from facegui.core.template import Template
from facegui.formats.atomic import write_atomically
from facegui.formats.model_archive import shipped_model
from facegui.formats.study_file import (
    STUDY_FILE,
    LabelSet,
    StudySettings,
    change_settings,
    read_settings,
)
from facegui.formats.templates import load_template
from facegui.study.discovery import LabelFile, find_label_files, find_scans
from facegui.study.document import Document
from facegui.study.history import History
from facegui.study.moving import carry_labels
from facegui.study.renaming import LabelIndex
from facegui.study.store import LabelStore

MAIN_SET, CONSENSUS_SET = "", "consensus"
_MODELS = "facegui-models"


@dataclass(eq=False)
class Study:
    scans: Path
    labels: Path
    settings: StudySettings
    is_pinned: bool  # it has a study file
    is_folder: bool = True  # False for a scan that was opened alone
    _index: LabelIndex | None = field(default=None, init=False, repr=False)

    @classmethod
    def open(cls, folder: Path, labels: Path | None = None) -> "Study":
        """`folder` holds the scans, or is the labels folder of scans that lie elsewhere."""
        folder = Path(os.path.abspath(folder))  # noqa: PTH100 - `resolve` would follow links
        labels = (labels or _remembered_labels(folder) or folder).absolute()
        settings = read_settings(labels) or read_settings(folder)
        if settings and labels == folder:
            folder = Path(os.path.normpath(folder / settings.scans_folder))
        return cls(folder, labels, settings or StudySettings(load_template()), settings is not None)

    @classmethod
    def around(cls, scan: Path) -> "Study":
        """The study that a scan belongs to, or one for its folder that writes no study file."""
        folders = Path(os.path.abspath(scan)).parents  # noqa: PTH100
        for folder in folders:
            if os.path.isfile(folder / STUDY_FILE) or _remembered_labels(folder):  # noqa: PTH113
                study = cls.open(folder)
                if study.scans == folder:
                    return replace(study, is_folder=False)
        return cls(folders[0], folders[0], StudySettings(load_template()), False, False)

    def specimen(self, scan: Path) -> str:
        return Path(os.path.relpath(scan, self.scans)).as_posix()

    def label_path(self, specimen: str, label_set: str = MAIN_SET) -> Path:
        return LabelFile(specimen, label_set, self.labels).path

    def label_set(self, name: str) -> LabelSet:
        return self.settings.sets.get(name, LabelSet())

    def template(self, label_set: str = MAIN_SET) -> Template:
        return self.label_set(label_set).template or self.settings.template

    def measurements(self, template: Template) -> list[Measurement]:
        every = (*STANDARD_MEASUREMENTS, *self.settings.measurements)
        return [each for each in every if set(each.landmarks) <= set(template.names)]

    @property
    def model_path(self) -> Path | None:
        """None for the shipped model."""
        if self.settings.model is None:
            return None
        beside = self.labels / self.settings.model
        return beside if beside.exists() else self.scans / self.settings.model

    def document(self, scan: Scan, specimen: str, label_set: str = MAIN_SET) -> Document:
        store = LabelStore(self.label_path(specimen, label_set), History(scan.sha256, label_set))
        template = self.template(label_set)
        pinned, blind = template if self.is_pinned else None, self.label_set(label_set).blind
        return Document(scan, store, pinned, template, blind=blind)

    def change(self, change: Callable[[StudySettings], StudySettings] = lambda same: same) -> None:
        """The first change also writes the study file, and copies the model in beside it."""
        if not (self.is_folder or self.is_pinned):
            self.settings = change(self.settings)
            return

        def pinned(settings: StudySettings) -> StudySettings:
            model = settings.model
            if model is None or not (self.labels / model).exists():
                model = self.keep_model(self.model_path or shipped_model("auto"))
            return change(
                replace(settings, model=model, scans_folder=_way(self.labels, self.scans))
            )

        with blaming(self.labels):
            self.labels.mkdir(parents=True, exist_ok=True)
        self.settings, self.is_pinned = change_settings(self.labels, self.settings, pinned), True

    def keep_model(self, path: Path) -> str:
        """Copy a model into the study, so that an upgrade of facegui cannot change it."""
        with blaming(path):
            content = path.read_bytes()
        name = f"{_MODELS}/auto-{hashlib.sha256(content).hexdigest()[:12]}.npz"
        if not (self.labels / name).exists():
            write_atomically(self.labels / name, content)
        return name

    def with_labels_in(self, folder: Path) -> "Study":
        """From now on, on this computer, the labels of these scans are in `folder`."""
        settings = read_settings(folder)
        if (
            settings
            and Path(os.path.normpath(folder.absolute() / settings.scans_folder)) != self.scans
        ):
            raise FileError(folder, "it already holds the labels of other scans")
        moved = replace(
            self, labels=folder.absolute(), settings=settings or self.settings, is_pinned=True
        )
        if settings is None and self.model_path:
            moved.settings = replace(self.settings, model=moved.keep_model(self.model_path))
        moved.change(lambda its: replace(its, sets={**self.settings.sets, **its.sets}))
        carry_labels(self.labels, moved.labels)
        write_atomically(private_file(self.scans, "labels"), os.fsencode(moved.labels))
        return moved

    def adopt_orphans(self, scan: Scan, specimen: str) -> None:
        """Labels that were made for these very bytes under another name belong to this scan."""
        with suppress(FaceguiError, OSError):
            if self._index is None or not self._index.knows(specimen):
                files = find_label_files(self.labels, below=self.is_folder or self.is_pinned)
                specimens = find_scans(self.scans) if self.is_folder else []
                self._index = LabelIndex(self.scans, specimens, files)
            self._index.bring_to(specimen, scan.sha256)


def set_name(text: str) -> str:
    """A name for a label set that is safe in a file's name, on drives that ignore case too."""
    return re.sub(r"[^\w]+", "-", text.casefold()).strip("-")[:40]


def private_file(folder: Path, purpose: str) -> Path:
    """Where this user's own notes about a folder are kept."""
    return (
        user_folder()
        / "studies"
        / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]}.{purpose}"
    )


def _remembered_labels(scans: Path) -> Path | None:
    try:
        return Path(os.fsdecode(private_file(scans, "labels").read_bytes()))
    except OSError:
        return None


def _way(start: Path, goal: Path) -> str:
    try:
        return Path(os.path.relpath(goal, start)).as_posix()
    except ValueError:  # another drive
        return goal.as_posix()
