"""MeshLab's picked points, `.pp`."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from facegui.core.errors import MalformedError
from facegui.formats.exchange import fields
from facegui.formats.exchange.points import Slot, Specimen
from facegui.formats.exchange.remarks import describe_status, described_status

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(text: str) -> list[Specimen]:
    if "<!ENTITY" in text:
        raise MalformedError("it defines XML entities, which a picked points file never needs")
    try:
        root = ElementTree.fromstring(text.strip())
    except (ElementTree.ParseError, ValueError) as error:
        raise MalformedError(f"it is cut short or not valid XML ({error})") from error
    slots = []
    for number, element in enumerate(root.iterfind(".//{*}point"), 1):
        position = None
        if element.get("active", "").strip() != "0":
            cells = [element.attrib[axis] for axis in "xyz" if axis in element.attrib]
            position = fields.point(cells, f"point {number}")
        status = described_status(element.get("description", ""))
        slots.append(Slot.read(element.get("name", ""), position, status))
    scan = root.find(".//{*}DataFileName")
    return [Specimen("" if scan is None else scan.get("name", ""), tuple(slots))]


def write(specimens: Sequence[Specimen]) -> str:
    specimen = specimens[0].named()
    for name in (specimen.name, *specimen.names):
        if _NOT_XML.search(name):
            raise MalformedError(f"XML cannot hold the name {name!r}")
    root = ElementTree.Element("PickedPoints")
    about = ElementTree.SubElement(root, "DocumentData")
    ElementTree.SubElement(about, "DataFileName", name=specimen.name)
    for slot in specimen.slots:
        attributes = dict(zip("xyz", fields.spell(slot.position, "0"), strict=True))
        attributes |= {"active": "0" if slot.position is None else "1", "name": slot.name}
        if slot.status:
            attributes["description"] = describe_status(slot.status)
        ElementTree.SubElement(root, "point", attributes)
    ElementTree.indent(root, " ")
    return f"<!DOCTYPE PickedPoints>\n{ElementTree.tostring(root, 'unicode')}\n"
