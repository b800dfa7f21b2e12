import pytest

from facegui.study.specimen_matching import find_study_points, pair_specimens


@pytest.mark.parametrize(
    ("names", "scans", "pairs"),
    [
        (["b.obj", "a.obj"], ["a.obj", "b.obj"], {0: 1, 1: 0}),
        (
            ["A_1", "b.jpg", "c_picked_points"],
            ["v/a 1.obj", "b.abs.gz", "c.ply"],
            {0: 0, 1: 1, 2: 2},
        ),
        (["D:\\scans\\v2\\a.obj"], ["v1/a.obj", "v2/a.obj"], {0: 1}),
        (["a.ply"], ["a.obj", "a.ply"], {0: 1}),
        (["a"], ["a.obj", "a.ply"], {}),
        (["a.obj"], ["v1/a.obj", "v2/a.obj"], {}),
        (["v1/a.obj"], ["v2/a.obj"], {}),
        (["a1", "a1.5"], ["a10.obj", "a1.5.obj"], {1: 1}),
    ],
)
def test_a_name_must_mean_one_scan(names, scans, pairs):
    assert pair_specimens(names, scans) == pairs


def test_a_table_serves_a_study(tmp_path):
    (tmp_path / "all.csv").write_text("scan,name,x,y,z\nb,n,1,2,3\nc,n,4,5,6\n")
    found = find_study_points(tmp_path / "all.csv", ["a.obj", "v/b.obj"])
    assert list(found.by_scan) == ["v/b.obj"]
    assert found.by_scan["v/b.obj"].specimen.slots[0].position == (1, 2, 3)
    assert [each.specimen.name for each in found.unclaimed] == ["c"]


def test_a_folder_serves_a_study_despite_a_bad_file(tmp_path):
    (tmp_path / "v").mkdir()
    for name in ("a.obj.csv", "v/a.txt", "._a.csv"):
        (tmp_path / name).write_text("1,2,3\n")
    (tmp_path / "b.tps").write_text("LM3=2\n1 2 3\n")
    (tmp_path / "a.obj.landmarks.json").write_text("the study's own")
    found = find_study_points(tmp_path, ["a.obj", "b.obj", "v/a.obj"])
    assert {scan: each.path.name for scan, each in found.by_scan.items()} == {
        "a.obj": "a.obj.csv",
        "v/a.obj": "a.txt",
    }
    assert [failure.path.name for failure in found.failures] == ["b.tps"]
