"""`facegui report`"""

from pathlib import Path
from typing import Annotated

import typer

from facegui.cli import console
from facegui.cli.options import SetOption


def report(
    folder: Annotated[Path, typer.Argument(help="A study.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The page, or a folder for it. Default: report.html in the study."),
    ] = None,
    label_set: SetOption = "",
    faces: Annotated[bool, typer.Option("--faces", help="Show a picture of each face.")] = False,
    codes: Annotated[bool, typer.Option("--codes", help="Replace names by codes.")] = False,
) -> None:
    """Write a web page of a study's progress, outliers, agreement and measurements, and a CSV."""
    from facegui.study.records import Records
    from facegui.study.report import ReportOptions, write_report
    from facegui.study.study import Study

    study = Study.open(folder)
    out = out or study.labels
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    with console.progress_bar() as progress:
        records = Records.of(study, progress)
        written = write_report(records, page, ReportOptions(label_set, faces, codes), progress)
    for path in written:
        console.say(path)
    for problem in records.problems:
        console.warn(problem)
    if records.problems:
        raise typer.Exit(console.FAILED)
