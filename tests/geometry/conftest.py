import numpy as np
import pytest

from facegui.geometry.range_image import Grid, mesh_of


@pytest.fixture(scope="session")
def relief():
    """The mesh of z = height(x, y) over a square about the origin, facing +z."""

    def mesh(height, half=20.0, pitch=0.5):
        steps = np.arange(-half, half + pitch / 2, pitch)
        grid = Grid(-half, -half, pitch, len(steps), len(steps))
        return mesh_of(height(*np.meshgrid(steps, steps)), grid, np.inf)

    return mesh


@pytest.fixture(scope="session")
def ball():
    """Of radius 30, wound outwards."""
    from trimesh.creation import icosphere

    mesh = icosphere(4, 30.0)
    return np.array(mesh.vertices), np.array(mesh.faces, np.int32)
