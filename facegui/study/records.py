"""Every label file of a study, read once for audits and reports."""

from collections import defaultdict
from dataclasses import dataclass

from facegui.core.errors import FaceguiError
from facegui.core.landmarks import Labels
from facegui.core.progress import Progress, silent
from facegui.formats.landmark_json import read_labels
from facegui.study.discovery import find_label_files, find_scans
from facegui.study.renaming import file_sha256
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
        strays = defaultdict(list)  # the labels of scans that are gone, by those scans' bytes
        for done, file in enumerate(files):
            progress("Reading labels", done / len(files))
            try:
                labels = read_labels(file.path)
            except FaceguiError as error:
                records.problems.extend([error] * (file.specimen in present))
                continue
            if file.specimen in present:
                records.sets.setdefault(file.label_set, {})[file.specimen] = labels
            elif labels.checked_count and labels.scan_sha256:
                strays[labels.scan_sha256].append((file.label_set, labels))
        records._claim(strays, progress)
        return records

    def _claim(self, strays: dict[str, list[tuple[str, Labels]]], progress: Progress) -> None:
        """A renamed scan counts, although its labels move only when it is next opened."""
        done = {s for each in self.sets.values() for s in each if each[s].checked_count}
        for specimen in self.specimens:
            if strays and specimen not in done:
                progress("Looking for renamed scans", 1.0)
                digest = file_sha256(self.study.scans / specimen) or ""
                for label_set, labels in strays.pop(digest, ()):
                    self.sets.setdefault(label_set, {})[specimen] = labels

    def names(self, label_set: str) -> list[str]:
        """The landmarks that any scan of the set has."""
        templates = (labels.template for labels in self.sets.get(label_set, {}).values())
        return list(dict.fromkeys(name for template in templates for name in template.names))

    def groups(self, specimen: str) -> dict[str, str]:
        return dict(self.study.settings.scans.get(specimen, {}))
