from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from facegui.cli.convert import convert
from facegui.formats.exchange.files import FORMATS

TABLE = (
    "specimen,name,x,y,z,status,unit\n"
    "a.obj,n,1.0,2.0,3.0,placed,mm\n"
    "a.obj,prn,4.0,5.0,6.0,proposed,mm\n"
    "v/b.obj,n,7.0,8.0,9.0,confirmed,mm\n"
    "v/b.obj,prn,,,,absent,mm\n"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(TABLE)
    app = typer.Typer()
    app.command()(convert)

    def invoke(arguments, status=0):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


@pytest.mark.parametrize(
    "middle",
    ["m.tps", "m.nts", "m.txt", "m.txt --to morphologika", "m --to slicer", "m/ --to ljson"],
)
def test_a_table_comes_back_from_another_format(run, middle):
    assert "Wrote 3 points of 2 scans" in run(f"in.csv {middle}")
    run(f"{middle.split()[0]} back.csv")
    assert Path("back.csv").read_text() == TABLE


def test_a_study_gives_its_proposals_only_on_request(run):
    run("in.csv study --to facegui")
    output = run("study truth.csv")
    assert "Left out 1 unchecked proposal" in output
    assert "--proposals" in output
    assert "a.obj,prn,,,,unplaced,mm" in Path("truth.csv").read_text()
    run("study all.csv --proposals")
    assert Path("all.csv").read_text() == TABLE


def test_a_failed_input_is_named_and_the_rest_is_written(run):
    run("in.csv study --to facegui")
    Path("study/c.obj.landmarks.json").write_text("{")
    assert "c.obj.landmarks.json: it is damaged" in run("study all.csv --proposals", 1)
    assert Path("all.csv").read_text() == TABLE
    assert "gone.tps: no such file" in run("gone.tps out.csv", 1)


@pytest.mark.parametrize(
    "arguments", ["", "out.doc", "out.csv --to excel", "out.fcsv", "out/", "o.csv --set bob"]
)
def test_wrong_usage_writes_nothing(run, arguments):
    run(f"in.csv {arguments}", 2)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_the_help_lists_every_format(run):
    output = run("--help")
    assert [each.name for each in FORMATS if each.name not in output] == []
