"""Triangle meshes to and from VTK."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from facegui.core.arrays import Array


def to_polydata(points: Array, triangles: Array) -> vtkPolyData:
    mesh, held, cells = vtkPolyData(), vtkPoints(), vtkCellArray()
    held.SetData(numpy_to_vtk(np.ascontiguousarray(points), deep=True))
    offsets = np.arange(0, triangles.size + 1, 3, dtype=np.int64)
    corners = triangles.astype(np.int64).ravel()
    cells.SetData(numpy_to_vtk(offsets, deep=True), numpy_to_vtk(corners, deep=True))
    mesh.SetPoints(held)
    mesh.SetPolys(cells)
    return mesh


def from_polydata(mesh: vtkPolyData) -> tuple[Array, Array]:
    corners = vtk_to_numpy(mesh.GetPolys().GetConnectivityArray())
    points = vtk_to_numpy(mesh.GetPoints().GetData())
    return points.astype(np.float64), corners.reshape(-1, 3).astype(np.int32)
