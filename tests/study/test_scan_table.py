import pytest

from facegui.core.errors import FileError
from facegui.study.scan_table import read_scan_table

SCANS = ["day1/a.ply", "day2/a.ply", "day1/b.obj", "7.stl"]


def read(tmp_path, text, scans=SCANS, **options):
    path = tmp_path / "scans.csv"
    path.write_bytes(text.encode())
    return read_scan_table(path, scans, **options)


@pytest.mark.parametrize(
    "text",
    [
        "scan,subject,site\nday1/a.ply,007,York\nb.obj,Ann,\n",
        "\ufeffFile name;SUBJECT;site\r\nC:\\data\\day1\\a.ply;007;York\r\nB;Ann;\r\n;;\r\n",
        "Our study\n\nSubject ID\tsite\twhich\n007\tYork\tday1/a\nAnn\t\tb\n",
        'sep=,\nscan, Subject, site,\n"day1/a.ply", 007 , York,\nb,Ann\nb,Ann\n\nchecked in May\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == {
        "day1/a.ply": {"subject": "007", "site": "York"},
        "day1/b.obj": {"subject": "Ann"},
    }


def test_rows_that_cannot_be_used_are_named(tmp_path):
    text = "scan,subject\na.ply,1\ngone.ply,2\nb,3\nb,4\n7,5\n"
    with pytest.raises(FileError, match=r"a\.ply, gone\.ply; .* disagree: b$"):
        read(tmp_path, text)
    reported = []
    assert read(tmp_path, text, report=reported.append) == {"7.stl": {"subject": "5"}}
    assert len(reported) == 1


def test_numbered_subjects_are_not_taken_for_scans(tmp_path):
    table = read(tmp_path, "subject,scan\n2,1\n1,2\n", ["1.ply", "2.ply"])
    assert table == {"1.ply": {"subject": "2"}, "2.ply": {"subject": "1"}}


def test_scans_may_be_named_after_their_subjects(tmp_path):
    assert read(tmp_path, "Subject,site\n7,York\n") == {"7.stl": {"subject": "7", "site": "York"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("b.obj,Ann\n", "no row of headings"),
        ("scan,subject\nz.obj,Ann\n", "no column singles out"),
        ("scan,subject,Subject\nb,1,2\n", "two columns"),
        ("scan,subject\nb,Smith, Ann\n", "line 2 has more values"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, text)
