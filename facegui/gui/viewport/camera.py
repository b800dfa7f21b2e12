"""Where the viewer looks from. There is no perspective, so distances on screen can be trusted."""

from dataclasses import dataclass, replace

import numpy as np
from vtkmodules.vtkCommonMath import vtkQuaterniond

from facegui.core.arrays import Array
from facegui.geometry.procrustes import Similarity, turn

_FACE_CENTRE_MM = np.array([0.0, 0.0, -25.0])
_FACE_HALF_HEIGHT_MM = 112.0

Size = tuple[float, float]
Pixel = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Camera:
    axes: Array  # rows: right, up, and towards the viewer
    centre: Array
    reach: float  # from the middle of the view to its nearest edge

    @classmethod
    def facing(cls, frame: Similarity, yaw: float = 0.0, pitch: float = 0.0) -> "Camera":
        """`frame` takes the scan to the upright face."""
        centre = frame.inverse()(_FACE_CENTRE_MM)
        return cls(turn(yaw, pitch) @ frame.rotation, centre, _FACE_HALF_HEIGHT_MM / frame.scale)

    def pixel_size(self, size: Size) -> float:
        return 2 * self.reach / max(min(size), 1)

    def project(self, points: Array, size: Size) -> Array:
        """Widget coordinates, with y downwards."""
        flat = (points - self.centre) @ self.axes[:2].T / self.pixel_size(size)
        return flat * [1, -1] + np.divide(size, 2)

    def unproject(self, pixel: Pixel, size: Size) -> Array:
        """The point under a pixel, in the plane through the centre."""
        flat = (np.array(pixel) - np.divide(size, 2)) * [1, -1] * self.pixel_size(size)
        return self.centre + flat @ self.axes[:2]

    def orbited(self, yaw: float, pitch: float, pivot: Array) -> "Camera":
        axes = turn(yaw, pitch) @ self.axes
        return replace(self, axes=axes, centre=pivot + (self.axes @ (self.centre - pivot)) @ axes)

    def rolled(self, degrees: float) -> "Camera":
        return replace(self, axes=turn(roll=degrees) @ self.axes)

    def panned(self, right: float, down: float, size: Size) -> "Camera":
        shift = (down * self.axes[1] - right * self.axes[0]) * self.pixel_size(size)
        return replace(self, centre=self.centre + shift)

    def zoomed(self, factor: float, fixed: Array) -> "Camera":
        return Camera(self.axes, fixed + (self.centre - fixed) / factor, self.reach / factor)

    def towards(self, other: "Camera", share: float) -> "Camera":
        """Part of the way to `other`, turning about one axis."""
        start, end = vtkQuaterniond(), vtkQuaterniond()
        start.FromMatrix3x3(self.axes.tolist())
        end.FromMatrix3x3(other.axes.tolist())
        axes = np.empty((3, 3))
        start.Slerp(share, end).Normalized().ToMatrix3x3(axes)
        return Camera(
            axes,
            self.centre + share * (other.centre - self.centre),
            self.reach * (other.reach / self.reach) ** share,
        )
