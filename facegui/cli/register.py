"""`facegui register`"""

from pathlib import Path
from typing import Annotated

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption
from facegui.cli.recognition_options import (
    AlignmentOption,
    AverageOption,
    StartOption,
    check_start,
    finish,
)
from facegui.core.errors import FileError


def register(
    folder: Annotated[Path, typer.Argument(help="The scans.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to write. Default: FOLDER-registered, beside it.")
    ] = None,
    dense: Annotated[
        bool, typer.Option("--dense", help="Give every mesh the average face's vertices.")
    ] = False,
    method: AlignmentOption = "icp",
    start: StartOption = "landmarks",
    average: AverageOption = None,
    jobs: JobsOption = None,
) -> None:
    """Align scans to an average face, and write them with their transforms."""
    from facegui.recognition.aligned_files import OutputError, register_folder
    from facegui.recognition.average_face import load_average
    from facegui.recognition.gallery import Recipe

    check_start(method, start)
    out = out or Path(f"{folder.resolve()}-registered")
    recipe = Recipe(load_average(average), method, start)
    failures: list[FileError] = []
    try:
        with console.progress_bar() as progress:
            written = register_folder(
                folder, out, recipe, failures.append, progress, dense=dense, jobs=jobs
            )
    except OutputError as error:
        console.stop(error, console.WRONG_USAGE)
    for each in written:
        console.say(f"{each.mesh}: {'in mm' if each.in_mm else 'at the average size, not in mm'}")
    finish(failures)
