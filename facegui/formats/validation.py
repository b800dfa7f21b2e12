"""Parsing JSON into typed records, with errors that say where the fault is."""

import json
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from facegui.core.errors import MalformedError

Record = TypeVar("Record")


def parse_json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"it is damaged: not valid JSON ({error})") from error


def encode_json(document: Any) -> bytes:
    # Escaping by backslash keeps a file name that is not Unicode within valid JSON.
    text = json.dumps(document, indent=1, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")


def validated(kind: TypeAdapter[Record], document: Any) -> Record:
    try:
        return kind.validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise MalformedError(f"it is damaged: {where + ': ' if where else ''}{cause}") from error


def check_format(document: Any, name: str, newest: int) -> None:
    """Refuse a document of another kind, or of a version from a later facegui."""
    if not isinstance(document, dict) or document.get("format") != name:
        raise MalformedError(f"it is not a {name} file")
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise MalformedError("it is damaged: it has no format version")
    if version > newest:
        raise MalformedError(f"it was written by a newer facegui (format version {version})")
