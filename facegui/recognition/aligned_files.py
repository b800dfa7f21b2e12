"""Writing a folder's scans as registered meshes, each with its transform."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import FaceguiError, FileError
from facegui.core.progress import Progress, silent
from facegui.formats.atomic import write_atomically
from facegui.formats.ply import encode_ply
from facegui.formats.validation import encode_json
from facegui.recognition.folders import (
    Report,
    blaming_scan,
    each_specimen,
    face_of,
    name_within,
    open_folder,
)
from facegui.recognition.gallery import Recipe
from facegui.recognition.registration import Registration, correspond, register

_OWN_MARK = "made by facegui"


class OutputError(FaceguiError):
    """The place that was asked for cannot take the results."""


@dataclass(frozen=True)
class Written:
    mesh: Path
    in_mm: bool


def register_folder(
    folder: Path,
    out: Path,
    recipe: Recipe,
    report: Report,
    progress: Progress = silent,
    *,
    dense: bool = False,
    jobs: int | None = 1,
) -> list[Written]:
    """`a.obj` becomes `a.obj.ply` and `a.obj.transform.json`, in the same tree below `out`."""
    study, specimens = open_folder(folder)
    check_outside(out, study.scans if study.labels == folder.absolute() else folder)

    def write(specimen: str) -> Written:
        face = face_of(study, specimen, use_checked=recipe.uses_checked)
        with blaming_scan(study.scans / specimen):
            if dense and recipe.method == "tps":
                registration = correspond(face, recipe.average)
            else:
                registration = register(face, recipe.average, recipe.method, recipe.start)
            return _write(registration, out, name_within(folder, study, specimen), dense=dense)

    return [written for _, written in each_specimen(write, specimens, report, progress, jobs)]


def check_outside(out: Path, scans: Path) -> None:
    if out.resolve().is_relative_to(scans.resolve()):
        raise OutputError(f"{out} is within {scans}, where the meshes would be taken for scans.")


def write_mesh(
    path: Path, vertices: Array, triangles: Array, *, in_mm: bool, colours: Array | None = None
) -> None:
    """Replaces only a mesh that was written here, never a scan."""
    if os.path.lexists(path):
        with blaming_scan(path), path.open("rb") as file:
            if f"comment {_OWN_MARK}".encode() not in file.read(100):
                raise FileError(path, "it exists, and facegui did not make it")
    comment = f"{_OWN_MARK}, {'in mm' if in_mm else 'at an arbitrary scale'}"
    write_atomically(path, encode_ply(vertices, triangles, comment, colours))


def _write(registration: Registration, out: Path, name: str, *, dense: bool) -> Written:
    face, warp = registration.face, None if dense else registration.warp
    transform = registration.frame if warp else registration.pose
    in_mm = registration.size is not None and not warp
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([transform.scale * transform.rotation, transform.translation])
    record: dict[str, Any] = {
        "format": "facegui-transform",
        "version": 1,
        "scan": {"file": name, "sha256": face.scan.sha256, "mm_per_unit": face.mm_per_unit},
        "average": registration.average.identity[:12],
        "unit": "mm" if in_mm else "unknown",
        "checked_landmarks": list(face.checked),
        "matrix": matrix.tolist(),
    }
    mesh = out / f"{name}.ply"
    if dense:
        vertices, is_filled = registration.dense()
        record["filled_vertices"] = np.flatnonzero(is_filled).tolist()
        write_mesh(mesh, vertices, registration.average.triangles, in_mm=in_mm)
    else:
        vertices = transform(face.scan.vertices)
        if warp:
            record["spline"] = {"source": warp.source.tolist(), "target": warp.target.tolist()}
            vertices = warp(vertices)
        write_mesh(mesh, vertices, face.scan.triangles, in_mm=in_mm, colours=face.scan.colours)
    write_atomically(out / f"{name}.transform.json", encode_json(record))
    return Written(mesh, in_mm)
