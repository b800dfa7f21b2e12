"""The VTK objects that draw one mesh, at either level of detail."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkRenderer, vtkTexture

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity
from facegui.gui.viewport.mesh import DisplayMesh, Level
from facegui.gui.viewport.texture_atlas import CLAY


class MeshActors:
    """The actors are reused from scan to scan, which keeps their compiled shaders."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self.full, self.rough, self._texture = vtkActor(), vtkActor(), vtkTexture()
        self._texture.InterpolateOn()
        self._has_rough = False
        for actor in (self.full, self.rough):
            mapper = vtkPolyDataMapper()
            mapper.SetColorModeToDirectScalars()
            mapper.SetInputData(vtkPolyData())
            actor.SetMapper(mapper)
            renderer.AddActor(actor)

    def dress(self, mesh: DisplayMesh | None, colours: Array | None, *, is_natural: bool) -> None:
        """`is_natural` shows the scan's own texture or colours; otherwise `colours`, or clay."""
        self._has_rough = bool(mesh and mesh.rough)
        is_natural = is_natural and mesh is not None and mesh.colours is not None
        colours = mesh.colours if mesh and is_natural else colours
        image = mesh.image if mesh and is_natural else None
        self._texture.SetInputData(image)
        self.full.SetTexture(self._texture if image else None)
        _dress(self.full, mesh.full if mesh else None, None if image else colours)
        _dress(self.rough, mesh.rough if mesh else None, colours)
        # A photograph has its own shadows, so it gets little shading on top.
        ambient = 0.62 if is_natural and image else 0.14 if colours is None else 0.36
        for actor in (self.full, self.rough):
            look = actor.GetProperty()
            look.SetColor([1.0] * 3 if image or colours is not None else [c / 255 for c in CLAY])
            look.SetAmbient(ambient)
            look.SetDiffuse(1.02 - ambient)

    def choose(self, *, rough: bool) -> None:
        rough = rough and self._has_rough
        self.full.SetVisibility(not rough)
        self.rough.SetVisibility(rough)

    def place(self, move: Similarity, opacity: float) -> None:
        matrix = vtkMatrix4x4()
        matrix.DeepCopy(
            [*np.column_stack([move.scale * move.rotation, move.translation]).ravel(), 0, 0, 0, 1]
        )
        for actor in (self.full, self.rough):
            actor.SetUserMatrix(matrix)
            actor.GetProperty().SetOpacity(opacity)


def _dress(actor: vtkActor, level: Level | None, colours: Array | None) -> None:
    shown = vtkPolyData()
    if level:
        shown.ShallowCopy(level.polydata)  # two viewports may colour one mesh differently
        if colours is not None:
            shown.GetPointData().SetScalars(numpy_to_vtk(colours[level.vertices], deep=True))
    actor.GetMapper().SetInputData(shown)
