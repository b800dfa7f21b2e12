"""The clean surface that each kind of scanner gets from a person."""

import numpy as np
from scipy.ndimage import gaussian_filter
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

from facegui.core.arrays import Array
from facegui.geometry.compiled import kernel
from facegui.geometry.polydata import from_polydata
from facegui.geometry.range_image import Grid, mesh_of, rasterise
from facegui.geometry.sampling import resample
from facegui.geometry.surface import compact
from facegui.simulation.shapes import Mesh


def single_view(mesh: Mesh, view: Array, pitch: float, blur: float, steepest: float) -> Mesh:
    """A range image taken after turning the mesh by `view`."""
    points = mesh[0] @ view.T
    grid = Grid.around(points[mesh[1][:, 0]], pitch)
    depth = rasterise(points, mesh[1], grid)
    seen = np.isfinite(depth)
    with np.errstate(invalid="ignore"):
        smooth = gaussian_filter(np.nan_to_num(depth), blur / pitch)
        smooth /= gaussian_filter(seen.astype(np.float32), blur / pitch)
        # Blurring must not join a chin to the neck far behind it.
        depth += np.clip(smooth - depth, -1.5 * blur, 1.5 * blur)
    points, triangles = compact(*mesh_of(depth, grid, steepest))
    return points @ view, triangles


def fused_views(mesh: Mesh, views: list[Array], pitch: float, blur: float) -> Mesh:
    """What the views see, merged through a distance field, which fills creases as scanners do."""
    cells = resample(*mesh, max(pitch, 1.3))
    seen = np.zeros(len(cells), bool)
    for view in views:
        turned = cells.points @ view.T
        grid = Grid.around(turned, 1.5, margin=2)
        depth = rasterise(mesh[0] @ view.T, mesh[1], grid)
        column, row = np.rint(grid.pixels(turned)).astype(int).T
        seen |= (cells.normals @ view[2] > 0.15) & ~(turned[:, 2] < depth[row, column] - 2.5)
    reach = max(1.9 * pitch, 2.6 * blur)
    points = cells.points[seen]
    origin = points.min(axis=0) - reach - pitch
    shape = ((points.max(axis=0) + reach - origin) / pitch).astype(int) + 3
    field = _distance_field(
        (points - origin) / np.float32(pitch), cells.normals[seen], cells.areas[seen] / pitch**2,
        reach / pitch, *shape,
    )  # fmt: skip
    volume = vtkImageData()
    volume.SetDimensions(*shape)
    volume.GetPointData().SetScalars(numpy_to_vtk(field.ravel()))
    contour = vtkFlyingEdges3D(compute_normals=False, compute_scalars=False)
    contour.SetInputData(volume)
    contour.SetValue(0, 0.0)
    contour.Update()
    points, triangles = from_polydata(contour.GetOutput())
    known = np.isfinite(points @ np.ones(3))[triangles]
    triangles = triangles[known[:, 0] & known[:, 1] & known[:, 2]]
    return compact(points * pitch + origin, np.ascontiguousarray(triangles[:, ::-1]))


@kernel
def _distance_field(
    points: Array, normals: Array, areas: Array, reach: float, nx: int, ny: int, nz: int
) -> Array:
    """Weighted mean height above nearby tangent planes, in voxels; NaN far from the surface."""
    heights = np.zeros((nz, ny, nx), np.float32)
    weights = np.zeros((nz, ny, nx), np.float32)
    for i in range(len(points)):
        px, py, pz = points[i, 0], points[i, 1], points[i, 2]
        for z in range(int(pz - reach) + 1, int(pz + reach) + 1):
            for y in range(int(py - reach) + 1, int(py + reach) + 1):
                left = 1.0 - ((y - py) ** 2 + (z - pz) ** 2) / reach**2
                if left <= 0.0:
                    continue
                height = (y - py) * normals[i, 1] + (z - pz) * normals[i, 2]
                for x in range(int(px - reach) + 1, int(px + reach) + 1):
                    weight = areas[i] * max(left - (x - px) ** 2 / reach**2, 0.0) ** 2
                    heights[z, y, x] += weight * (height + (x - px) * normals[i, 0])
                    weights[z, y, x] += weight
    flat, total = heights.ravel(), weights.ravel()
    for i in range(len(flat)):
        flat[i] = flat[i] / total[i] if total[i] > 0.03 * reach**2 else np.nan
    return heights
