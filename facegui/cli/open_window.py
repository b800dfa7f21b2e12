"""`facegui open`, which is also what `facegui` does without a command."""

from pathlib import Path
from typing import Annotated

import typer

from facegui.cli import console
from facegui.cli.detect import detect


def open_window(
    path: Annotated[Path | None, typer.Argument(help="A scan, or a folder of scans.")] = None,
    labels: Annotated[
        Path | None, typer.Option(help="Keep a folder's labels here, and not beside its scans.")
    ] = None,
    tour: Annotated[bool, typer.Option("--tour", help="Start with the guided tour.")] = False,
) -> None:
    """Open the window. Where there can be none, landmark the scan without it."""
    from facegui.gui.launch import NoWindowError, run_window

    if path is not None and not path.exists():
        console.stop(f"{path}: no such file or folder")
    try:
        status = run_window(path, labels, tour=tour)
    except NoWindowError as error:
        from facegui.study.samples import sample_scans

        path = path or sample_scans()[0]
        console.warn(f"No window can be opened: {error}\nLandmarking {path} without one.")
        detect([path], out=labels)
    else:
        raise typer.Exit(status)
