"""The first place where a ray meets a mesh."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonDataModel import vtkGenericCell, vtkStaticCellLocator

from facegui.core.arrays import Array
from facegui.geometry.polydata import to_polydata
from facegui.geometry.surface import Surface, compact

_TRIANGLES_PER_LOCATOR = 200_000  # building one holds the GIL, so each is kept short


@dataclass(frozen=True, eq=False)
class Hit:
    point: Array  # in the scan's frame
    vertex: int  # the nearest corner of the triangle


class Picker:
    def __init__(self, surface: Surface, radius: float) -> None:
        self._surface, self._radius = surface, radius
        self._cell = vtkGenericCell()
        self._locators = []
        for start in range(0, len(surface.triangles), _TRIANGLES_PER_LOCATOR):
            part = surface.triangles[start : start + _TRIANGLES_PER_LOCATOR]
            points, triangles = compact(surface.points, part)
            locator = vtkStaticCellLocator()
            locator.SetDataSet(
                to_polydata(points / radius, triangles)
            )  # VTK's tolerances are absolute
            locator.BuildLocator()
            self._locators.append((start, locator))

    def first_hit(self, through: Array, towards_viewer: Array) -> Hit | None:
        place = (through - self._surface.origin) / self._radius
        middle = place - (place @ towards_viewer) * towards_viewer
        near, far = ((middle + side * towards_viewer).tolist() for side in (1.01, -1.01))
        hits = []
        for start, locator in self._locators:
            share, cell, point = reference(0.0), reference(0), [0.0] * 3
            if locator.IntersectWithLine(
                near, far, 1e-9, share, point, [0.0] * 3, reference(0), cell, self._cell
            ):
                hits.append((float(share), start + int(cell), point))
        if not hits:
            return None
        _, triangle, point = min(hits)
        found, corners = np.array(point) * self._radius, self._surface.triangles[triangle]
        nearest = np.linalg.norm(self._surface.points[corners] - found, axis=1).argmin()
        return Hit(found + self._surface.origin, int(corners[nearest]))

    def hides(self, point: Array, towards_viewer: Array, slack: float) -> bool:
        hit = self.first_hit(point, towards_viewer)
        return hit is not None and float((hit.point - point) @ towards_viewer) > slack
