"""The `facegui` command. Each subcommand imports its heavy libraries when it runs."""

import sys
from collections.abc import Callable

import typer

from facegui.cli import console
from facegui.cli.average import average
from facegui.cli.convert import convert
from facegui.cli.detect import detect
from facegui.cli.evaluate import evaluate
from facegui.cli.match import match
from facegui.cli.open_window import open_window
from facegui.cli.register import register
from facegui.cli.report import report
from facegui.cli.select_landmarks import select_landmarks
from facegui.cli.simulate import simulate
from facegui.cli.train import train
from facegui.core.errors import FaceguiError

COMMANDS: dict[str, Callable[..., None]] = {
    "open": open_window,
    "detect": detect,
    "convert": convert,
    "evaluate": evaluate,
    "report": report,
    "train": train,
    "simulate": simulate,
    "register": register,
    "match": match,
    "average": average,
    "select-landmarks": select_landmarks,
}

app = typer.Typer(
    help="Landmark 3D face scans. Without a command, the window opens.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="facegui")
    except FaceguiError as error:
        console.warn(error)
        sys.exit(console.FAILED)
