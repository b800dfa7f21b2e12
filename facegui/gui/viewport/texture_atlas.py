"""All of a scan's texture images as one, since a mesh is drawn with one."""

import math

import numpy as np
from PIL import Image

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Texture
from facegui.formats.textures import open_image

CLAY = (214, 205, 194)
_LARGEST_SIDE = 4096


def build_atlas(texture: Texture, corner_uv: Array, triangle_image: Array) -> tuple[Array, Array]:
    """The image, bottom row first, and (triangles, 3, 2) coordinates in it."""
    uv = texture.uv[corner_uv]
    has_bare = bool((triangle_image < 0).any())
    if len(texture.images) == 1 and not has_bare:
        return _pixels(texture.images[0], _LARGEST_SIDE, square=False), uv
    columns = math.ceil(math.sqrt(len(texture.images) + has_bare))
    largest = max(max(open_image(image).size) for image in texture.images)
    side = max(min(_LARGEST_SIDE // columns, largest), 2)
    atlas = np.full((columns * side, columns * side, 3), CLAY, np.uint8)
    for index, image in enumerate(texture.images):
        row, column = (side * each for each in divmod(index, columns))
        atlas[row : row + side, column : column + side] = _pixels(image, side, square=True)
    uv -= np.floor(uv.mean(axis=1, keepdims=True))  # a tile cannot repeat
    tile = np.where(triangle_image < 0, columns**2 - 1, triangle_image)
    corner = np.column_stack([tile % columns, tile // columns])[:, None]
    return atlas, ((corner + np.clip(uv, 0.5 / side, 1 - 0.5 / side)) / columns).astype(np.float32)


def colours_at(atlas: Array, uv: Array) -> Array:
    column, row = np.floor(uv * atlas.shape[1::-1]).astype(np.int64).T
    return atlas[row % atlas.shape[0], column % atlas.shape[1]]


def _pixels(content: bytes, side: int, *, square: bool) -> Array:
    try:
        image = open_image(content)
        image.draft("RGB", (side, side))
        image = image.convert("RGB")
    except (OSError, ValueError, SyntaxError) as error:
        raise MalformedError(f"its pixels are damaged ({error})") from error
    size = (side, side) if square else (min(image.width, side), min(image.height, side))
    image = image.resize(size, Image.Resampling.BILINEAR)
    return np.asarray(image.transpose(Image.Transpose.FLIP_TOP_BOTTOM))
