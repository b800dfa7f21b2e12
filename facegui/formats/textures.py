"""Finding the images that a scan names, and its colours."""

import io
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.scan import Texture
from facegui.formats.limits import MOST_TEXTURE_BYTES, MOST_TEXTURE_PIXELS, read_bytes

Image.MAX_IMAGE_PIXELS = MOST_TEXTURE_PIXELS
# Naming the decoders keeps a scan from choosing one that starts another program.
_IMAGE_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "GIF", "TGA")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
CLAY = (200, 200, 200)  # for the uncoloured parts of a scan that has colours elsewhere


def open_image(content: bytes) -> Image.Image:
    """Reads the header alone; pixels are decoded on first use."""
    try:
        image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
    except Image.DecompressionBombError as error:
        raise MalformedError("it has too many pixels") from error
    except (OSError, ValueError) as error:
        raise MalformedError("it is not an image") from error
    if image.width * image.height > MOST_TEXTURE_PIXELS:
        raise MalformedError("it has too many pixels")
    return image


def find_companion(folder: Path, name: str) -> Path | None:
    """The file that a scan refers to, allowing for paths and letter case of another machine.

    An absolute path is never followed, since it may be a network address.
    """
    written = PureWindowsPath(name.strip().strip('"'))
    places = [folder / written.name]
    if not written.anchor:
        places.insert(0, folder.joinpath(*written.parts))
    for place in places:
        try:
            if place.is_file():
                return place
            for sibling in place.parent.iterdir():
                if sibling.name.casefold() == place.name.casefold():
                    return sibling
        except (OSError, ValueError):
            continue
    return None


def image_beside(path: Path) -> list[str]:
    """For a scan that has texture coordinates but names no image: one with its own name."""
    names = (path.stem + each for suffix in IMAGE_SUFFIXES for each in (suffix, suffix.upper()))
    return [name for name in names if path.with_name(name).is_file()][:1]


def load_texture(
    folder: Path, names: Sequence[str], uv: Array, corner_uv: Array, triangle_image: Array
) -> tuple[Texture | None, list[str]]:
    """The texture and any warnings. Triangles whose image is missing are left bare."""
    images: list[bytes] = []
    warnings = []
    renumbered = np.full(len(names) + 1, -1, np.int32)
    for index, name in enumerate(names):
        if (found := find_companion(folder, name)) is None:
            warnings.append(f"The texture {name} is missing.")
            continue
        try:
            content = read_bytes(found, MOST_TEXTURE_BYTES - sum(map(len, images)))
            open_image(content)
        except (MalformedError, OSError) as error:
            warnings.append(f"The texture {name} cannot be used: {error}.")
            continue
        renumbered[index] = len(images)
        images.append(content)
    if not images or len(uv) == 0:
        return None, warnings
    mapped = (corner_uv >= 0).all(axis=1) & (triangle_image >= 0) & (triangle_image < len(names))
    triangle_image = renumbered[np.where(mapped, triangle_image, -1)]
    uv = np.nan_to_num(uv, posinf=0, neginf=0).astype(np.float32)
    return Texture(tuple(images), uv, np.maximum(corner_uv, 0), triangle_image), warnings


def as_colours(values: Array) -> Array:
    """(n, 3) uint8 from channels that run to 1, 255 or 65,535."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    top = values.max(initial=0)
    full = 1 if values.dtype.kind == "f" and top <= 1.001 else 255 if top <= 255 else 65_535
    return np.clip(np.rint(values * (255 / full)), 0, 255).astype(np.uint8)
