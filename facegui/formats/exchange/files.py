"""Choosing a landmark format: by content for reading, by extension or name for writing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from facegui.core.errors import FaceguiError, MalformedError, blaming
from facegui.formats import landmark_json
from facegui.formats.exchange import (
    bosphorus,
    landmark_editor,
    ljson,
    meshlab,
    morphologika,
    nts,
    own,
    slicer_fcsv,
    slicer_json,
    table,
    tps,
)
from facegui.formats.exchange.points import Specimen, aligned, distinct
from facegui.formats.limits import MOST_TABLE_BYTES, check_bytes, read_bytes
from facegui.formats.scans import SCAN_SUFFIXES


class FormatChoiceError(FaceguiError):
    """The format that was asked for does not exist, or cannot hold what is to be written."""


@dataclass(frozen=True)
class Format:
    """A format that can be written."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    write: Callable[[Sequence[Specimen]], str]
    holds_many: bool = False
    by_order: bool = False  # other programs know a point only by its place in the list
    keeps_status: bool = True
    names_space: bool = False

    def encode(self, specimens: Sequence[Specimen]) -> bytes:
        text = self.write(aligned(specimens) if self.by_order else specimens)
        content = text.encode(errors="backslashreplace")
        check_bytes(len(content), MOST_TABLE_BYTES)  # it could not be read back
        return content


OWN = Format("facegui", "facegui", (landmark_json.SUFFIX,), own.write)
FORMATS = (
    Format("csv", "CSV table", (".csv",), table.write, holds_many=True),
    Format(
        "txt",
        "Tab-separated table",
        (".txt", ".tsv"),
        partial(table.write, separator="\t"),
        holds_many=True,
    ),
    Format("slicer", "3D Slicer markups", (".mrk.json",), slicer_json.write, names_space=True),
    Format("fcsv", "3D Slicer fiducials", (".fcsv",), slicer_fcsv.write, names_space=True),
    Format("pp", "MeshLab picked points", (".pp",), meshlab.write),
    Format("tps", "TPS", (".tps",), tps.write, holds_many=True, by_order=True),
    Format("pts", "Landmark Editor", (".pts",), landmark_editor.write, keeps_status=False),
    Format("nts", "NTS", (".nts", ".dta"), nts.write, holds_many=True, by_order=True),
    Format(
        "morphologika",
        "Morphologika",
        (".txt",),
        morphologika.write,
        holds_many=True,
        by_order=True,
    ),
    Format("ljson", "LJSON", (".ljson",), ljson.write),
    OWN,
)
LANDMARK_SUFFIXES = (
    *dict.fromkeys(suffix for each in FORMATS for suffix in each.suffixes),
    ".lm3",
    ".bnd",
)

_LINE_START = r"(?:^|\r)[ \t]*"
_LINE_END = r"[ \t]*[\r\n]"
# The first pattern that is found decides. Whatever has none is read as a table.
_SIGNATURES = (
    (r'\A\s*\{.*"format"\s*:\s*"facegui-', own.read),
    (r'\A\s*\{.*"markups"\s*:', slicer_json.read),
    (r"\A\s*\{", ljson.read),
    (r"\A\s*<", meshlab.read),
    (r'\A\s*"?#\s*(?:Markups fiducial|Fiducial List|CoordinateSystem)', slicer_fcsv.read),
    (rf"\A\s*version:?[ \t]+[\d.]+{_LINE_END}\s*(?:\d+\s|n_points|\Z)", landmark_editor.read),
    (r"\A(?:\s*+#[^\r\n]*+)*+\s*\d+[ \t]+landmarks:", bosphorus.read),
    (r"\A\s*specimen[,\t]name[,\t]", table.read),  # whatever its names may hold
    (rf"{_LINE_START}\[(?:individuals|rawpoints)\]", morphologika.read),
    (rf"{_LINE_START}LM3?[ \t]*=", tps.read),
    (rf"{_LINE_START}1[ \t]+\d+(?:L[ \t]|[ \t][^\r\n]*dim[ \t]*=)", nts.read),
    # Without dim=3, only the shorter row after it tells this header from `index x y z`.
    (rf"{_LINE_START}1[ \t]+\d+[ \t]+3[ \t]+0\s+\S+[ \t]+\S+[ \t]+\S+{_LINE_END}", nts.read),
)


def read_specimens(path: Path) -> list[Specimen]:
    """Every specimen in a landmark file of any format, each with a name of its own."""
    with blaming(path):
        specimens = decode_specimens(text_of(path))
    stem = without_suffix(path.name)
    fallbacks = (
        [stem] if len(specimens) == 1 else [f"{stem}-{n + 1}" for n in range(len(specimens))]
    )
    names = distinct([each.name or other for each, other in zip(specimens, fallbacks, strict=True)])
    return [replace(each, name=name) for each, name in zip(specimens, names, strict=True)]


def decode_specimens(text: str) -> list[Specimen]:
    readers = (
        read for pattern, read in _SIGNATURES if re.search(pattern, text, re.I | re.M | re.S)
    )
    specimens = next(readers, table.read)(text)
    if not any(specimen.slots for specimen in specimens):
        raise MalformedError("it holds no landmarks")
    return specimens


def format_named(name: str) -> Format:
    """By its name, or by its extension with or without the dot."""
    wanted = name.lower().removeprefix(".")
    for each in FORMATS:
        if wanted == each.name or f".{wanted}" in each.suffixes:
            return each
    raise FormatChoiceError(f"{name} is not one of the formats: {_format_names()}")


def format_of(path: Path) -> Format:
    for each in FORMATS:
        if path.name.lower().endswith(each.suffixes):
            return each
    raise FormatChoiceError(
        f"{path}: its extension names no format that can be written;"
        f" choose one of: {_format_names()}"
    )


def without_suffix(name: str) -> str:
    suffix = next((each for each in LANDMARK_SUFFIXES if name.lower().endswith(each)), "")
    return name[: len(name) - len(suffix)] or name


def _format_names() -> str:
    return ", ".join(each.name for each in FORMATS)


def text_of(path: Path) -> str:
    # An OBJ's rows would pass for points called "v". Landmarks are often saved as .xyz.
    if path.name.lower().endswith(SCAN_SUFFIXES) and path.suffix.lower() != ".xyz":
        raise MalformedError("it is a scan, not a landmark file")
    try:
        text = read_bytes(path, MOST_TABLE_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise MalformedError("it is not UTF-8 text; save it as that, or as CSV UTF-8") from error
    if not text.strip():
        raise MalformedError("the file is empty")
    return text
