"""`facegui average`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption
from facegui.cli.recognition_options import TableOption, finish


def average(
    folder: Annotated[Path, typer.Argument(help="The scans.")],
    out: Annotated[
        Path | None, typer.Option(help="A new or empty folder. Default: FOLDER-averages.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(help="One average for each value in this column; repeats.")
    ] = None,
    table: TableOption = None,
    clusters: Annotated[
        int | None, typer.Option(min=1, help="One average for each of so many clusters of shape.")
    ] = None,
    construction: Annotated[
        Literal["salah", "irfanoglu"], typer.Option(help="irfanoglu is Salah's baseline.")
    ] = "salah",
    jobs: JobsOption = None,
) -> None:
    """Build average faces: of a whole folder, of groups that you name, or of clusters."""
    from facegui.recognition.aligned_files import OutputError, check_outside
    from facegui.recognition.groups import average_folder, groups_by, write_groups

    if by and clusters:
        console.stop("Choose either --by or --clusters.", console.WRONG_USAGE)
    if table and not by:
        console.stop(
            "--table needs --by, to say which column holds the groups.", console.WRONG_USAGE
        )
    out = out or Path(f"{folder.resolve()}-averages")
    try:
        check_outside(out, folder)
    except OutputError as error:
        console.stop(error, console.WRONG_USAGE)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        console.stop(f"{out} exists; choose a new or empty folder.", console.WRONG_USAGE)

    groups = groups_by(folder, by, table, console.warn) if by else None
    with console.progress_bar() as progress:
        grouping = average_folder(
            folder, progress, groups=groups, clusters=clusters, construction=construction, jobs=jobs
        )
    for group, path in zip(grouping.groups, write_groups(grouping.groups, out), strict=True):
        scale = "" if group.average.size else ", at an unknown scale"
        console.say(f"{path}: {group.name}, from {len(group.members)} scans{scale}")
    finish(grouping.failures)
