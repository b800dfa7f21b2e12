import pytest

CLEAN = "1.5 2 -3\n4 5.25 6\n7 8 9e1\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(" ", ","),
        CLEAN.replace(" ", ", "),
        CLEAN.replace(" ", ";").replace(".", ","),
        CLEAN.replace(" ", "\t").replace(".", ",").replace("\n", "\r\n\r\n"),
        "\ufeffScan of 2020\n//X Y Z\n" + CLEAN,
        "3\n" + CLEAN.rstrip(),
    ],
)
def test_spellings_of_one_cloud(opened, text):
    assert opened("a.xyz", text).vertices.tolist() == [[1.5, 2, -3], [4, 5.25, 6], [7, 8, 90]]


def test_colours_are_told_from_normals(opened):
    assert opened("a.xyz", CLEAN.replace("\n", " 255 0 9\n")).colours.tolist() == [[255, 0, 9]] * 3
    assert opened("a.xyz", CLEAN.replace("\n", " 0 0 1\n")).colours is None


def test_a_first_point_that_is_not_a_number_keeps_its_place(opened):
    assert opened("a.xyz", "nan nan nan\n" + CLEAN).vertices[1].tolist() == [1.5, 2, -3]


def test_a_short_row_is_refused(refusal):
    assert "cut short" in refusal("a.xyz", CLEAN + "1 2")
