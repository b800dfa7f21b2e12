"""Simple meshes and random fields from which hair, shoulders and clutter are made."""

from collections.abc import Iterable

import numpy as np

from facegui.core.arrays import Array

Mesh = tuple[Array, Array]  # points and triangles


def joined(meshes: Iterable[Mesh]) -> Mesh:
    points, triangles = zip(*meshes, strict=True)
    starts = np.cumsum([0, *map(len, points)])
    moved = [each + start for each, start in zip(triangles, starts, strict=False)]
    return np.concatenate(points).astype(np.float64), np.concatenate(moved).astype(np.int32)


def sheet(points: Array) -> Mesh:
    """Triangles over a (rows, columns, 3) grid of points."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1)
    return points.reshape(-1, 3), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)


def ellipsoid(radii: Array, steps: int = 16) -> Mesh:
    up, around = np.meshgrid(
        np.linspace(-np.pi / 2, np.pi / 2, steps),
        np.linspace(0, 2 * np.pi, 2 * steps),
        indexing="ij",
    )
    ball = np.stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)], -1)
    return sheet(ball * radii)


def rim(width: float, height: float, thickness: float) -> Mesh:
    """An oval ring in the xy plane."""
    across, along = np.meshgrid(
        np.linspace(0, 2 * np.pi, 8), np.linspace(0, 2 * np.pi, 32), indexing="ij"
    )
    bulge = thickness * np.cos(across)
    x, y = (width + bulge) * np.cos(along), (height + bulge) * np.sin(along)
    return sheet(np.stack([x, y, thickness * np.sin(across)], -1))


def waves(points: Array, wavelength: float, random: np.random.Generator, count: int = 12) -> Array:
    """A smooth random field of unit variance."""
    frequencies = (random.normal(size=(3, count)) * 3.6 / wavelength).astype(np.float32)
    phases = random.uniform(0, 2 * np.pi, count).astype(np.float32)
    ripples = np.sin(points.astype(np.float32) @ frequencies + phases)
    return ripples @ np.full(count, np.sqrt(2 / count), np.float32)


def ramp(values: Array, width: float) -> Array:
    """Rises smoothly from 0 to 1 as `values` go from 0 to `width`."""
    share = np.clip(values / width, 0, 1)
    return share * share * (3 - 2 * share)
