"""VTK's own formats: legacy `.vtk` and XML `.vtp`."""

import re
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import VTK_CHAR, vtkLogger, vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter
from vtkmodules.vtkIOLegacy import vtkDataSetReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.formats.limits import check_mesh_size
from facegui.formats.polygons import check_last_index
from facegui.formats.textures import as_colours, image_beside, load_texture
from facegui.formats.vtk_checks import check_cell_lists, check_cell_types, check_compressed_blocks

_COUNTS = re.compile(
    rb'\n(?:POINTS|POLYGONS|CELLS|TRIANGLE_STRIPS) (\d{1,18})|NumberOf(?:Points|Polys)="(\d{1,18})'
)
_ONE_READER = threading.Lock()  # the output window that collects complaints is global


def read_vtk(content: bytes, path: Path) -> Scan:
    if not content.lstrip().lower().startswith(b"# vtk datafile"):
        raise MalformedError("it does not start with '# vtk DataFile', so it is not a VTK file")
    is_text = re.search(rb"\nASCII\s", content[:1000], re.IGNORECASE) is not None
    check_cell_lists(content, is_text)
    reader = vtkDataSetReader()
    reader.ReadAllColorScalarsOn()
    reader.SetInputArray(numpy_to_vtk(np.frombuffer(content, np.int8), array_type=VTK_CHAR))
    scan = _read(reader, content, path)
    if is_text:
        check_last_index(content, len(scan.vertices))
    if scan.is_cloud and reader.GetOutput().GetNumberOfCells() == 0:
        return replace(scan, warnings=("It has points but no cells; the file may be cut short.",))
    return scan


def read_vtp(content: bytes, path: Path) -> Scan:
    if b"<VTKFile" not in content[:1000]:
        raise MalformedError("it has no VTKFile element, so it is not a VTP file")
    if b"</VTKFile>" not in content[-1000:]:
        raise MalformedError("its VTKFile element is not closed, so it is cut short")
    check_compressed_blocks(content)
    reader = vtkXMLPolyDataReader()
    reader.SetInputString(content)
    return _read(reader, content, path)


def _read(reader: Any, content: bytes, path: Path) -> Scan:
    for legacy, xml in _COUNTS.findall(content):
        check_mesh_size(int(legacy or xml), 0)
    reader.ReadFromInputStringOn()  # VTK cannot open every name that Python can
    data = _updated(reader)
    if data is None or data.GetNumberOfPoints() == 0 or not data.IsA("vtkPointSet"):
        raise MalformedError("it holds no surface or points")
    vertices, triangles = vtk_to_numpy(data.GetPoints().GetData()).copy(), _triangles(data)
    point_data = data.GetPointData()
    arrays = (point_data.GetArray(i) for i in range(point_data.GetNumberOfArrays()))
    columns = (vtk_to_numpy(array) for array in arrays if array is not None)
    rgb = [c for c in columns if c.dtype == np.uint8 and c.shape[1:] in ((3,), (4,))]
    colours = as_colours(rgb[0][:, :3]) if rgb and len(rgb[0]) == len(vertices) else None
    uv = point_data.GetTCoords()
    if uv is None or uv.GetNumberOfComponents() < 2 or uv.GetNumberOfTuples() != len(vertices):
        return Scan(vertices, triangles, colours)
    texture, warnings = load_texture(
        path.parent,
        image_beside(path),
        vtk_to_numpy(uv)[:, :2],
        triangles,
        np.zeros(len(triangles), int),
    )
    return Scan(vertices, triangles, colours, texture, warnings=tuple(warnings))


def _updated(algorithm: Any) -> Any:
    """VTK reports a bad file only in its log, and still returns whatever it has read."""
    with _ONE_READER:
        previous, log = vtkOutputWindow.GetInstance(), vtkStringOutputWindow()
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
        vtkOutputWindow.SetInstance(log)
        try:
            algorithm.Update()
        finally:
            vtkOutputWindow.SetInstance(previous)
    if output := log.GetOutput():  # bytes, where it quotes a part of the file that is not text
        text = output.decode(errors="replace") if isinstance(output, bytes) else output
        complaint = text.strip().splitlines()[1:2] or [""]
        raise MalformedError(f"it is cut short or damaged ({complaint[0].split('): ')[-1][:120]})")
    return algorithm.GetOutput()


def _triangles(data: Any) -> Array:
    is_polygonal = data.IsA("vtkPolyData")
    if not is_polygonal and not data.IsA("vtkUnstructuredGrid"):
        raise MalformedError("it holds a structured grid; save it as PolyData")
    for cells in (data.GetPolys(), data.GetStrips()) if is_polygonal else (data.GetCells(),):
        indices = vtk_to_numpy(cells.GetConnectivityArray()) if cells else np.empty(0)
        in_range = (
            len(indices) == 0 or 0 <= indices.min() <= indices.max() < data.GetNumberOfPoints()
        )
        if not in_range or (cells and not cells.IsValid()):
            raise MalformedError("a face uses a vertex that the file lacks")
    original = None
    if not is_polygonal:
        if data.GetNumberOfCells() == 0:
            return np.empty((0, 3), np.int32)
        offsets = vtk_to_numpy(data.GetCells().GetOffsetsArray())
        types = np.fromiter(map(data.GetCellType, range(data.GetNumberOfCells())), int)
        check_cell_types(types, np.diff(offsets))
        outer = vtkGeometryFilter(merging=False, pass_through_point_ids=True)
        outer.SetInputData(data)
        data = _updated(outer)
        original = data.GetPointData().GetArray(outer.GetOriginalPointIdsName())
    polygons = vtkTriangleFilter(pass_verts=False, pass_lines=False)(data).GetPolys()
    triangles = vtk_to_numpy(polygons.GetConnectivityArray()).reshape(-1, 3)
    return (triangles if original is None else vtk_to_numpy(original)[triangles]).astype(np.int32)
