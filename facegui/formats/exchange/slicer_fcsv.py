"""3D Slicer's older fiducial lists, `.fcsv`."""

import re
from collections.abc import Sequence
from typing import get_args

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Space, Specimen
from facegui.formats.exchange.remarks import describe_status
from facegui.formats.exchange.slicer_json import PositionStatus, position_status, status_of

_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_LABEL, _DESCRIPTION, _STATE = 11, 12, 14  # the state is not announced among the columns
_STATES: tuple[PositionStatus, ...] = get_args(PositionStatus)
_SPACES: dict[str, Space] = {"0": "RAS", "RAS": "RAS", "1": "LPS", "LPS": "LPS"}
_SETTING = re.compile(r'^"?#([^=\r\n]*)=[ \t]*([^,;"\s]*)', re.M)


def read(text: str) -> list[Specimen]:
    settings = {key.strip().lower(): value for key, value in _SETTING.findall(text)}
    is_slicer3 = "markups fiducial file version" not in settings and settings.get("columns") != "id"
    written = "RAS" if is_slicer3 else settings.get("coordinatesystem", "LPS")
    if (space := _SPACES.get(written.upper())) is None:
        raise MalformedError(f"its coordinate system is {written!r}, neither LPS nor RAS")
    slots = []
    for line, cells in fields.rows(text, ","):
        if not any(map(str.strip, cells)) or cells[0].startswith("#"):
            continue
        if len(cells) < (4 if is_slicer3 else _LABEL + 1):
            raise MalformedError(f"line {line} is cut short, or is not separated by commas")
        position = fields.point(cells[1:4], f"line {line}")
        if is_slicer3:
            slots.append(Slot(cells[0].strip(), position))
            continue
        cells += [""] * _STATE
        if (code := cells[_STATE].strip() or "2") not in ("0", "1", "2", "3"):
            raise MalformedError(f"line {line} has {code[:40]!r} where its status should be")
        state = _STATES[int(code)]
        name, status = fields.from_cell(cells[_LABEL]), status_of(cells[_DESCRIPTION], state)
        slots.append(Slot.read(name, position if state == "defined" else None, status))
    return [Specimen("", tuple(slots), space=space)]


def write(specimens: Sequence[Specimen]) -> str:
    specimen = specimens[0].named()
    unturned_and_shown = [0, 0, 0, 1, 1, 1, 0]
    rows = (
        [
            number,
            *fields.spell(slot.position, "0"),
            *unturned_and_shown,
            fields.as_cell(slot.name),
            describe_status(slot.status),
            "",
            _STATES.index(position_status(slot)),
            0,
        ]
        for number, slot in enumerate(specimen.slots, 1)
    )
    return (
        "# Markups fiducial file version = 5.0\n"
        f"# CoordinateSystem = {specimen.space or 'LPS'}\n"
        f"# columns = {_COLUMNS}\n"
        + "".join(fields.encode_rows([row]).removesuffix("\r\n") + "\n" for row in rows)
    )
