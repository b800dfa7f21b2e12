import pytest
import typer
from typer.testing import CliRunner

from facegui.cli.evaluate import evaluate


def run(*arguments):
    app = typer.Typer()
    app.command()(evaluate)
    return CliRunner().invoke(app, list(arguments))


def test_the_bundled_study_is_evaluated_out_of_the_box():
    result = run("--group", "expression", "--jobs", "1")
    assert result.exit_code == 0, result.output
    assert "simulated" in result.output and "By expression" in result.output
    overall = next(line for line in result.output.splitlines() if line.startswith("All"))
    assert float(overall.split()[3]) < 3


@pytest.mark.parametrize(
    "arguments",
    [
        ["--method", "nobody"],
        ["--group", "height"],
        ["--hold-out", "500"],
        ["--hold-out", "2", "--model", "m.npz"],
        ["--results", "theirs", "--method", "clement"],
    ],
)
def test_wrong_usage(arguments):
    assert run(*arguments).exit_code == 2
