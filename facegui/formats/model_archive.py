"""Trained models: a zip of numpy arrays and one JSON description. Never a pickle."""

import hashlib
import io
import zipfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError, blaming
from facegui.core.locations import resource
from facegui.formats.atomic import write_atomically
from facegui.formats.limits import MOST_MODEL_BYTES, check_bytes, read_bytes
from facegui.formats.validation import check_format, encode_json, parse_json

_FORMAT, _VERSION = "facegui-model", 1

Model = TypeVar("Model")
Assembler = Callable[[dict[str, Any], dict[str, Array]], Model]  # from description and arrays


def write_model(
    path: Path, method: str, description: dict[str, Any], arrays: dict[str, Array]
) -> None:
    text = encode_json({"format": _FORMAT, "version": _VERSION, "method": method, **description})
    members: dict[str, Any] = {"description": np.frombuffer(text, np.uint8), **arrays}
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **members)
    write_atomically(path, archive.getvalue())


def shipped_model(method: str) -> Path:
    return resource("models", f"{method}.npz")


def load_cached(path: Path, method: str, assemble: Assembler[Model]) -> Model:
    """What `assemble` makes of a model file. It is read again only after it has changed."""
    with blaming(path):
        status = path.stat()
        return _load(path.resolve(), method, assemble, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=6)
def _load(path: Path, method: str, assemble: Assembler[Any], *_version: int) -> Any:
    try:
        return assemble(*read_model(path, method))
    except KeyError as error:
        raise MalformedError(f"it is damaged: it lacks {error}") from error


def read_model(path: Path, method: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The description, with an `identity` taken from the file's bytes, and the arrays."""
    content = read_bytes(path, MOST_MODEL_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as listing:
            check_bytes(sum(member.file_size for member in listing.infolist()), MOST_MODEL_BYTES)
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
        description = parse_json(arrays.pop("description").tobytes())
    except MalformedError:
        raise
    except Exception as error:  # zipfile, zlib and numpy raise a dozen kinds between them
        raise MalformedError("it is not a facegui model, or it is damaged") from error
    check_format(description, _FORMAT, _VERSION)
    if description.get("method") != method:
        raise MalformedError(f"it is a model for {description.get('method')}, not for {method}")
    description["identity"] = f"{method}:{hashlib.sha256(content).hexdigest()[:12]}"
    return description, arrays
