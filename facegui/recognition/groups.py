"""The average faces of a folder: of all its scans, of each group, or of each cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FileError
from facegui.core.progress import Progress, portion, silent
from facegui.core.scan import Scan
from facegui.formats.atomic import write_atomically
from facegui.formats.exchange.fields import as_cell, encode_rows
from facegui.formats.exchange.points import distinct
from facegui.formats.scans import read_scan
from facegui.geometry.surface import Surface
from facegui.geometry.thin_plate import ThinPlate
from facegui.methods.auto.model import load_model
from facegui.recognition.aligned_files import write_mesh
from facegui.recognition.average_face import AverageFace
from facegui.recognition.averaging import Construction, Member, build_average, cluster_shapes
from facegui.recognition.faces import LocatedFace
from facegui.recognition.folders import (
    Report,
    blaming_scan,
    column_values,
    each_specimen,
    face_of,
    name_within,
    open_folder,
)
from facegui.study.discovery import natural_order
from facegui.study.study import set_name

_LOCATING_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    members: dict[str, Path]  # by path within the folder
    average: AverageFace

    @property
    def scan(self) -> Scan:
        """Upright, and in mm unless `average.size` is None."""
        return self.average.scan


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: list[Group]
    failures: list[FileError]


def average_folder(
    folder: Path,
    progress: Progress = silent,
    *,
    groups: Mapping[Path, str] | None = None,
    clusters: int | None = None,
    construction: Construction = "salah",
    jobs: int | None = 1,
) -> Grouping:
    """One average, or one for each of the scans' `groups`, or for each of so many `clusters`."""
    study, specimens = open_folder(folder)
    failures: list[FileError] = []

    def member(specimen: str) -> Member:
        path = study.scans / specimen
        if groups is not None and path not in groups:
            raise FileError(path, "it is left out, since its group is not given")
        face = face_of(study, specimen)
        with blaming_scan(path):
            ThinPlate(face.landmarks, load_model().mean)  # refuses landmarks that fix no warp
        return Member(face.landmarks, face.size, partial(_reload, path, face.landmarks))

    locating = portion(progress, 0, _LOCATING_SHARE)
    members = dict(each_specimen(member, specimens, failures.append, locating, jobs))
    if not members:
        raise FileError(folder, f"none of its scans can be used, such as {failures[0]}")
    if clusters:
        shapes = np.array([each.landmarks for each in members.values()])
        names = [f"cluster-{index + 1}" for index in cluster_shapes(shapes, clusters)]
    else:
        names = [groups[study.scans / each] if groups else "generic" for each in members]
    by_name: dict[str, list[str]] = {name: [] for name in sorted(names, key=natural_order)}
    for specimen, name in zip(members, names, strict=True):
        by_name[name].append(specimen)

    averaging, made, done = portion(progress, _LOCATING_SHARE, 1), [], 0
    for name, own in by_name.items():
        share = portion(averaging, done / len(members), (done := done + len(own)) / len(members))
        average = build_average([members[each] for each in own], construction, share)
        paths = {name_within(folder, study, each): study.scans / each for each in own}
        made.append(Group(name, paths, average))
    return Grouping(made, failures)


def groups_by(
    folder: Path, columns: Sequence[str], table: Path | None, notice: Report
) -> dict[Path, str]:
    """The group of each scan that has a value in every one of `columns`."""
    first, *others = (
        column_values([folder], column, table, notice if index == 0 else lambda again: None)
        for index, column in enumerate(columns)
    )
    return {
        path: ", ".join([value, *(other[path] for other in others)])
        for path, value in first.items()
        if all(path in other for other in others)
    }


def write_groups(groups: Sequence[Group], out: Path) -> list[Path]:
    """Each average as a .npz to register to and a .ply to look at, and who is in which."""
    stems = distinct([set_name(group.name) or "group" for group in groups])
    rows = [("scan", "group", "average")]
    for group, stem in zip(groups, stems, strict=True):
        mesh, in_mm = group.scan, group.average.size is not None
        group.average.save(out / f"{stem}.npz")
        write_mesh(out / f"{stem}.ply", mesh.vertices, mesh.triangles, in_mm=in_mm)
        rows += [(as_cell(name), as_cell(group.name), f"{stem}.npz") for name in group.members]
    write_atomically(out / "members.csv", encode_rows(rows).encode(errors="backslashreplace"))
    return [out / f"{stem}.npz" for stem in stems]


def _reload(path: Path, landmarks: Array) -> LocatedFace:
    scan = read_scan(path)
    return LocatedFace(scan, Surface.of(scan), landmarks, None)
