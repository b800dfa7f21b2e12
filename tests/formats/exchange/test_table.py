import csv
import io

import pytest

from facegui.core.landmarks import Status
from facegui.formats.exchange import table
from facegui.formats.exchange.points import Slot, Specimen

TIP, ROOT = (1.5, -2, 3), (4, 5.25, 6)
CLEAN = "name,x,y,z\nNose tip,1.5,-2,3\nsn,,,\nn,4,5.25,6\n"
BARE = "Nose tip,1.5,-2,3\nsn,NA,NA,NA\nn,4,5.25,6\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace("1.5", '"1,5"').replace("5.25", '"5,25"'),
        CLEAN.replace("-", "\N{MINUS SIGN}").replace("\n", ",,\n,,,,,\n"),
        "Faces of 2024,,,\n\n"
        + CLEAN.replace("name,x,y,z", "Landmark Name, X (mm), Y (mm), Z (mm)"),
        CLEAN.replace("sn,", "# a remark\nname,x,y,z\nsn,"),
        'z,Note,label,y,x\n3,"a\nb",Nose tip,-2,1.5\nNaN,,sn,NaN,NaN\n6,,n,5.25,4\n',
        "id,name,x,y,z\n1,Nose tip,1.5,-2,3\n2,sn,,,\n3,n,4,5.25,6\n",
        '"","x","y","z"\n"Nose tip",1.5,-2,3\n"sn",NA,NA,NA\n"n",4,5.25,6\n',
        "label,l,p,s,defined\nNose tip,1.5,-2,3,1\nsn,0,0,0,0\nn,4,5.25,6,1\n",
        "ID,Nose tip_x,Nose tip_y,Nose tip_z,sn.X,sn.Y,sn.Z,n x,n y,n z\na,1.5,-2,3,,,,4,5.25,6\n",
        CLEAN.replace("z\n", "z\n,(mm),(mm),(mm)\n") + "Total,5.5,3.25,9\n",
        BARE,
        "My points\n" + BARE.replace(",", "  ").replace(".", ","),
        "1.5,-2,3,Nose tip\nNA,NA,NA,sn\n4,5.25,6,n\n",
    ],
)
def test_spellings_of_one_table(points, text):
    assert points(text) == [("Nose tip", TIP), ("sn", None), ("n", ROOT)]


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2 3\nnan nan nan\n4 5.25 6",
        "1,5 -2 3\nnan nan nan\n4 5,25 6",
        "# x y z\n 1.5\t-2 3 \nNA NA NA\n\n4 5.25 6\n",
        "Points,,\n,,\n1.5,-2,3\nNA,NA,NA\n4,5.25,6\n",
        "0,1.5,-2,3\n1,,,\n2,4,5.25,6\n",
        "//X,Y,Z\n1.5,-2,3\nNA,NA,NA\n4,5.25,6\n,,\n",
    ],
)
def test_spellings_of_unnamed_points(points, text):
    assert points(text) == [("", TIP), ("", None), ("", ROOT)]


def test_a_missing_first_point_keeps_its_slot(points):
    assert points("Points\nNA NA NA\n1.5 -2 3\n") == [("", None), ("", TIP)]


def test_specimens_statuses_and_units(read):
    first, second = read(
        "Scan,Point,X,Y,Z,Status,Units\na,n,1,2,3,Placed,Millimetres\n,sn,0,0,0,absent,mm\n"
        "b,n,1,2,3,good,m\nChecked in May,,,,,,\n"
    )
    assert first == Specimen(
        "a", (Slot("n", (1, 2, 3), Status.PLACED), Slot("sn", None, Status.ABSENT)), 1
    )
    assert second == Specimen("b", (Slot("n", (1, 2, 3)),), 1000)


def test_repeated_ids_are_specimens_and_ras_columns_are_ras(read):
    found = read("id,label,r,a,s\n7,n,1,2,3\n7,sn,1,2,3\n8,n,1,2,3\n")
    assert [(each.name, len(each.slots), each.space) for each in found] == [
        ("7", 2, "RAS"),
        ("8", 1, "RAS"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN.replace(".", ","), "line 2 has 5 values"),
        (CLEAN.replace("1.5", '"1,500"'), "one decimal mark"),
        (CLEAN.replace("1.5", '"1,500.2"'), "'1,500.2' is not a number"),
        (CLEAN.replace("1.5", "inf"), "not a number"),
        (CLEAN.replace("1.5", ""), "line 2 has only some"),
        (CLEAN + "pg,1,2", "line 5 is cut short"),
        (BARE.replace("1.5", "1.5x"), "line 1"),
        ("#DIV/0!,2,3\n4,5,6\n", "line 1"),
        ("1,5,2,5,3,5\n", "add a header"),
        ("1,2,3\n,,\n4,5,6\n", "line 2 has empty cells"),
        (",,\n4,5,6\n", "line 1 has empty cells"),
        ("x,y,z,unit\n1,2,3,mm\n1,2,3,m\n", "changes the unit"),
        ("name,x,y\nn,1,2\n", "x, y and z"),
    ],
)
def test_what_is_ambiguous_is_named(cause, text, expected):
    assert expected in cause(text)


def test_written_names_are_not_formulas():
    text = table.write([Specimen("=SUM(A1)", (Slot("-n", (-1, 2, 3), Status.PLACED),), 1.0)])
    assert list(csv.reader(io.StringIO(text))) == [
        ["specimen", "name", "x", "y", "z", "status", "unit"],
        ["'=SUM(A1)", "'-n", "-1.0", "2.0", "3.0", "placed", "mm"],
    ]
