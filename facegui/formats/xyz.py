"""Point clouds as text: a row of x, y and z for each point, and optionally red, green and blue."""

import io
import re
from pathlib import Path

import numpy as np

from facegui.core.errors import MalformedError
from facegui.core.scan import Scan
from facegui.formats.limits import check_mesh_size
from facegui.formats.textures import as_colours

_NUMBER = r'"?[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+|nan)(?:e[-+]?\d+)?"?'
_FIRST_ROW = re.compile(rf"^[ \t]*{_NUMBER}(?:[ \t,;|]+{_NUMBER}){{2}}.*", re.I | re.M)


def read_xyz(content: bytes, path: Path) -> Scan:
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if (first := _FIRST_ROW.search(text, 0, 1 << 16)) is None:
        raise MalformedError("it has no rows of x, y and z, so it is not a point cloud")
    check_mesh_size(text.count("\n"), 0)
    # A comma is a decimal mark when something else already separates the columns.
    separated_otherwise = re.search(r'[;|]|[\dn"][ \t]+[-+\dn"]|","', first[0], re.I)
    marks = {",": "." if separated_otherwise else " ", ";": " ", "|": " ", '"': " "}
    try:
        table = np.loadtxt(
            io.StringIO(text[first.start() :].translate(str.maketrans(marks))), ndmin=2
        )
    except ValueError as error:
        cause = str(error).partition("; use")[0]
        raise MalformedError(f"it is cut short or not a table of numbers ({cause})") from error
    if table.shape[1] < 3:
        raise MalformedError("its rows have fewer than three numbers")
    rgb = table[:, 3:6]
    is_colour = rgb.shape[1] == 3 and rgb.min() >= 0 and 1 < rgb.max() <= 255
    return Scan(table[:, :3], colours=as_colours(rgb) if is_colour else None)
