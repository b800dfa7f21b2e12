"""Writing landmarks for other tools: one scan, a whole study, or one format as another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from facegui.core.errors import FileError, blaming
from facegui.core.landmarks import Labels, Landmark, Status
from facegui.core.progress import Progress, portion, silent
from facegui.formats.atomic import write_atomically
from facegui.formats.exchange.files import (
    LANDMARK_SUFFIXES,
    OWN,
    Format,
    FormatChoiceError,
    format_named,
    format_of,
    read_specimens,
)
from facegui.formats.exchange.points import Specimen, distinct
from facegui.formats.exchange.slicer_json import mesh_space
from facegui.study.discovery import find_label_files
from facegui.study.export_targets import check_target, identity, paths_in
from facegui.study.specimen_matching import Found, read_label_files, read_other_files


@dataclass(frozen=True)
class Include:
    """What goes out beside the ground truth."""

    proposals: bool = False
    occluded: bool = False  # a person's estimates of hidden points


GROUND_TRUTH = Include()
EVERYTHING = Include(proposals=True, occluded=True)


@dataclass
class ExportReport:
    files: list[Path] = field(default_factory=list)
    specimens: int = 0
    points: int = 0
    proposals_left_out: int = 0
    occluded_left_out: int = 0
    notes: list[str] = field(default_factory=list)
    failures: list[FileError] = field(default_factory=list)  # inputs that were not written

    @property
    def summary(self) -> str:
        place = self.files[0] if len(self.files) == 1 else _counted(len(self.files), "file")
        written = f"{_counted(self.points, 'point')} of {_counted(self.specimens, 'scan')}"
        left_out = [
            _counted(count, what)
            for count, what in (
                (self.proposals_left_out, "unchecked proposal"),
                (self.occluded_left_out, "occluded estimate"),
            )
            if count
        ]
        rest = f" Left out {' and '.join(left_out)}." if left_out else ""
        return f"Wrote {written} to {place}.{rest}"


def export_labels(
    labels: Labels,
    target: Path,
    to: str | None = None,
    include: Include = GROUND_TRUTH,
    scan_path: Path | None = None,
) -> ExportReport:
    """Write one scan's labels. `to` names a format; without it the target's extension does."""
    source = scan_path or Path(labels.scan_file)
    specimen = Specimen.of(labels, labels.scan_file or target.stem)
    specimen = replace(specimen, space=mesh_space(scan_path) if scan_path else None)
    return _export([Found(source, specimen)], [], target, to, include, False, silent)


def export_study(
    folder: Path,
    target: Path,
    to: str | None = None,
    include: Include = GROUND_TRUTH,
    *,
    label_set: str = "",
    per_scan: bool = False,
    progress: Progress = silent,
) -> ExportReport:
    """Write one label set to a file, or with `per_scan` to a file for each scan in a folder."""
    _chosen_format(target, to, per_scan)
    found, failures = read_label_files(folder, label_set, portion(progress, 0, 0.5))
    if not found and not failures:
        others = ", ".join(
            sorted({each.label_set or "(main)" for each in find_label_files(folder)})
        )
        which = f"of the set {label_set}" if label_set else "of the main set"
        cause = f"it has no landmark files {which}" + (f"; its sets are {others}" if others else "")
        raise FileError(folder, cause)
    return _export(found, failures, target, to, include, per_scan, portion(progress, 0.5, 1))


def convert(
    source: Path,
    target: Path,
    to: str | None = None,
    include: Include = GROUND_TRUTH,
    *,
    label_set: str = "",
    per_scan: bool = False,
    progress: Progress = silent,
) -> ExportReport:
    """Rewrite a landmark file, a study, or a folder of other tools' files.

    `include` applies where facegui's own files leave its format. All else keeps every point.
    """
    per_scan = per_scan or target.is_dir()
    format = _chosen_format(target, to, per_scan)
    include = EVERYTHING if format is OWN else include
    if source.is_dir():
        per_scan = per_scan or _is_folder_name(target, format)
        if label_set or find_label_files(source):
            return export_study(
                source,
                target,
                to,
                include,
                label_set=label_set,
                per_scan=per_scan,
                progress=progress,
            )
        found, failures = read_other_files(source, portion(progress, 0, 0.5))
        if not found and not failures:
            raise FileError(source, "it has no landmark files")
    else:
        found, failures = [Found(source, each) for each in read_specimens(source)], []
        per_scan = per_scan or (len(found) > 1 and _is_folder_name(target, format))
    return _export(found, failures, target, to, include, per_scan, portion(progress, 0.5, 1))


def _chosen_format(target: Path, to: str | None, per_scan: bool) -> Format:
    if per_scan and not to:
        raise FormatChoiceError(f"{target}: a folder has no extension, so name the format to write")
    return format_named(to) if to else format_of(target)


def _is_folder_name(target: Path, format: Format) -> bool:
    if target.exists() or target.name.lower().endswith(LANDMARK_SUFFIXES):
        return False
    return not target.suffix or not format.holds_many


def _export(
    found: Sequence[Found],
    failures: list[FileError],
    target: Path,
    to: str | None,
    include: Include,
    per_scan: bool,
    progress: Progress,
) -> ExportReport:
    format, report = _chosen_format(target, to, per_scan), ExportReport(failures=failures)
    if not found:
        return report
    if len(found) > 1 and not per_scan and not format.holds_many:
        raise FormatChoiceError(
            f"{target}: a {format.name} file holds one scan and there are {len(found):,};"
            " write them to a folder instead"
        )
    sources = set(map(identity, {each.path for each in found} | {each.path for each in failures}))
    chosen = [Found(each.path, _selected(each, include, format, report)) for each in found]
    if per_scan:
        groups = [[each.specimen] for each in chosen]
        paths = paths_in(target, [each.specimen.name for each in chosen], format.suffixes[0])
    else:
        groups, paths = [_as_one_table(chosen, report)], [target]
    for path in paths:  # before any is written, so that a refusal changes nothing
        check_target(path, format, sources)
    for path, group in zip(paths, groups, strict=True):
        progress(f"Writing {path.name}", len(report.files) / len(paths))
        with blaming(path):
            content = format.encode(group)
        write_atomically(path, content, partial(check_target, path, format, sources))
        report.files.append(path)
    written = [specimen for group in groups for specimen in group]
    report.specimens, report.points = len(written), sum(each.point_count for each in written)
    report.notes += _losses(written, format)
    return report


def _selected(found: Found, include: Include, format: Format, report: ExportReport) -> Specimen:
    """A point that is left out keeps its slot."""
    specimen = found.specimen
    if specimen.labels is None:
        return specimen
    emptied: list[Landmark] = []
    for each in specimen.labels.landmarks:
        if each.status is Status.PROPOSED and not include.proposals:
            emptied.append(each.reset_to(None))
            report.proposals_left_out += 1
        elif each.status is Status.OCCLUDED and each.position and not include.occluded:
            emptied.append(replace(each, position=None))
            report.occluded_left_out += 1
    space = specimen.space
    if format.names_space and space is None and specimen.labels.scan_file:
        space = mesh_space(found.path.parent / specimen.labels.scan_file)
    kept = Specimen.of(specimen.labels.with_landmarks(emptied), specimen.name)
    return replace(kept, space=space if format.names_space else None)


def _as_one_table(found: Sequence[Found], report: ExportReport) -> list[Specimen]:
    """In one unit: the one that all share, or else mm."""
    units = {each.specimen.mm_per_unit for each in found if each.specimen.point_count}
    unit = next(iter(units), found[0].specimen.mm_per_unit) if len(units) < 2 else 1.0
    if units - {None, unit}:
        report.notes.append("The scans differ in unit, so the table is in mm.")
    if unit is None and len(found) > 1:
        report.notes.append("The unit is unknown, so the coordinates are as they came.")
    space = found[0].specimen.space
    table = []
    for each, name in zip(found, distinct([each.specimen.name for each in found]), strict=True):
        specimen = replace(each.specimen.in_space(space), name=name)
        if specimen.point_count and specimen.mm_per_unit != unit:
            if specimen.mm_per_unit is None:
                cause = f"the unit of {name} is unknown, so it cannot join a table in mm"
                report.failures.append(FileError(each.path, cause))
                continue
            specimen = specimen.scaled((specimen.mm_per_unit,) * 3)
        table.append(replace(specimen, mm_per_unit=unit))
    return table


def _losses(written: Sequence[Specimen], format: Format) -> list[str]:
    notes = []
    if not format.names_space and any(each.space == "RAS" for each in written):
        notes.append(f"The coordinates are RAS, as in the source; {format.title} cannot say so.")
    unchecked = (Status.PROPOSED, Status.OCCLUDED)
    if not format.keeps_status and any(
        slot.position and slot.status in unchecked for each in written for slot in each.slots
    ):
        notes.append(f"{format.title} cannot mark which points are proposals or estimates.")
    return notes


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
