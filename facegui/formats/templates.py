"""Templates as JSON: the built-in ones, and a user's own."""

from dataclasses import asdict
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from facegui.core.errors import FaceguiError, blaming
from facegui.core.locations import resource
from facegui.core.template import Template
from facegui.formats.atomic import write_atomically
from facegui.formats.limits import MOST_LANDMARK_BYTES, read_bytes
from facegui.formats.validation import check_format, encode_json, parse_json, validated

DEFAULT_TEMPLATE = "face14"
TEMPLATE = TypeAdapter(Template)
_FORMAT, _VERSION = "facegui-template", 1


@cache
def built_in_templates() -> dict[str, Template]:
    return {path.stem: _read(path) for path in sorted(resource("templates").glob("*.json"))}


def load_template(name_or_path: str | Path = DEFAULT_TEMPLATE) -> Template:
    if built_in := built_in_templates().get(str(name_or_path)):
        return built_in
    if not Path(name_or_path).exists():
        known = ", ".join(built_in_templates())
        raise FaceguiError(f"{name_or_path} is neither a template file nor one of: {known}")
    return _read(Path(name_or_path))


def write_template(path: Path, template: Template) -> None:
    write_atomically(
        path, encode_json({"format": _FORMAT, "version": _VERSION, **asdict(template)})
    )


def _read(path: Path) -> Template:
    with blaming(path):
        document = parse_json(read_bytes(path, MOST_LANDMARK_BYTES))
        check_format(document, _FORMAT, _VERSION)
        return validated(TEMPLATE, document)
