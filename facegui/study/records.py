"""Every label file of a study, read once for audits and reports."""

from dataclasses import dataclass

from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.core.progress import Progress, silent
from facegui.formats.landmark_json import read_labels
from facegui.study.discovery import find_label_files, find_scans
from facegui.study.study import Study


@dataclass(frozen=True, eq=False)
class Records:
    study: Study
    specimens: list[str]
    sets: dict[str, dict[str, Labels]]  # by label set, then by specimen
    problems: list[FaceguiError]

    @classmethod
    def of(cls, study: Study, progress: Progress = silent) -> "Records":
        records = cls(study, find_scans(study.scans), {}, [])
        present = set(records.specimens)
        files = find_label_files(study.labels) if study.labels.is_dir() else []
        for done, file in enumerate(files):
            progress("Reading labels", done / len(files))
            if file.specimen in present:
                try:
                    records.sets.setdefault(file.label_set, {})[file.specimen] = read_labels(
                        file.path
                    )
                except FaceguiError as error:
                    records.problems.append(error)
        return records

    def names(self, label_set: str) -> list[str]:
        """The landmarks that any scan of the set has."""
        templates = (labels.template for labels in self.sets.get(label_set, {}).values())
        return list(dict.fromkeys(name for template in templates for name in template.names))

    def groups(self, specimen: str) -> dict[str, str]:
        return dict(self.study.settings.scans.get(specimen, {}))
