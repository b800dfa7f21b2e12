"""Learning from the scans that people have checked, a scan at a time."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from facegui.core.errors import FaceguiError
from facegui.core.progress import Progress, silent
from facegui.formats.landmark_json import read_labels
from facegui.formats.scans import read_scan
from facegui.methods.auto.model import AutoModel, load_model
from facegui.methods.auto.teaching import Observation, Offer, observe, teach, with_new_points
from facegui.study.queue import file_stamp
from facegui.study.study import Study


class Apprentice:
    def __init__(self, study: Study, label_set: str) -> None:
        self._study, self._label_set = study, label_set
        self._seen: dict[str, Observation] = {}
        self._stamps: dict[str, str] = {}

    def latest(self, specimens: Iterable[str], count: int) -> list[str]:
        """The most recently saved, newest first."""
        return sorted(specimens, key=self._saved_at, reverse=True)[:count]

    def watch(self, specimens: Iterable[str], progress: Progress = silent) -> None:
        """Take in these scans' checked points. Proposals and occluded points teach nothing."""
        for specimen in specimens:
            progress("Learning from checked scans", 0.0)
            path = self._study.label_path(specimen, self._label_set)
            if (stamp := file_stamp(path)) == self._stamps.get(specimen):
                continue
            self._stamps[specimen] = stamp
            self._seen.pop(specimen, None)
            with suppress(FaceguiError):  # the scan list reports it
                labels = read_labels(path)
                if (checked := labels.ground_truth()) and not labels.review.skipped:
                    scan = read_scan(self._study.scans / specimen)
                    time = max(landmark.time or "" for landmark in labels.landmarks)
                    # Imported points have no time, and would never count as new to the model.
                    time = time or datetime.fromtimestamp(self._saved_at(specimen), UTC).isoformat()
                    if labels.belongs_to(scan):
                        self._seen[specimen] = observe(self._model, scan, checked, time)

    def learn_new_points(self) -> bool:
        """Start to propose points that had no proposal at all. True if there were any."""
        if model := with_new_points(self._model, self._observations):
            self.adopt(model)
        return model is not None

    def offer(self) -> Offer | None:
        return teach(self._model, self._observations)

    def adopt(self, model: AutoModel) -> None:
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder) / "model.npz")
            name = self._study.keep_model(Path(folder) / "model.npz")
        self._study.change(lambda settings: replace(settings, model=name))

    def _saved_at(self, specimen: str) -> float:
        with suppress(OSError):
            return self._study.label_path(specimen, self._label_set).stat().st_mtime
        return 0.0

    @property
    def _model(self) -> AutoModel:
        return load_model(self._study.model_path)

    @property
    def _observations(self) -> list[Observation]:
        return list(self._seen.values())
