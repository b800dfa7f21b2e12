"""Reading a scan of any supported format."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from facegui.core.errors import MalformedError, blaming
from facegui.core.scan import Scan
from facegui.formats.limits import MOST_SCAN_BYTES, check_mesh_size, read_bytes

# Named rather than imported: each brings numba, VTK or trimesh with it.
_READERS = {
    ".obj": "obj:read_obj",
    ".ply": "ply:read_ply",
    ".stl": "stl:read_stl",
    ".vtk": "vtk:read_vtk",
    ".vtp": "vtk:read_vtp",
    ".glb": "glb:read_glb",
    ".xyz": "xyz:read_xyz",
    ".wrl": "vrml:read_vrml",
    ".abs": "frgc:read_abs",
    ".abs.gz": "frgc:read_abs",
    ".bnt": "bnt:read_bnt",
}
SCAN_SUFFIXES = tuple(_READERS)


def read_scan(path: str | os.PathLike[str]) -> Scan:
    """Read a mesh or point cloud whole, or raise `FileError` with the cause."""
    path = Path(path)
    with blaming(path):
        content = read_bytes(path, MOST_SCAN_BYTES)
        if not content or content.isspace():
            raise MalformedError("the file is empty")
        suffix = next((each for each in _READERS if path.name.lower().endswith(each)), None)
        if suffix is None:
            raise MalformedError(f"it is not a scan; facegui reads {', '.join(SCAN_SUFFIXES)}")
        with np.errstate(invalid="ignore", over="ignore"):
            scan = _checked(resolve_name(f"facegui.formats.{_READERS[suffix]}")(content, path))
    return replace(scan, path=path, sha256=hashlib.sha256(content).hexdigest())


def _checked(scan: Scan) -> Scan:
    vertices, triangles = scan.vertices, scan.triangles
    check_mesh_size(len(vertices), len(triangles))
    if len(vertices) < 3:
        raise MalformedError("it has fewer than three vertices")
    if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise MalformedError("a face uses a vertex that the file lacks")
    return replace(
        scan,
        vertices=np.ascontiguousarray(vertices, np.float64),
        triangles=np.ascontiguousarray(triangles, np.int32),
    )
