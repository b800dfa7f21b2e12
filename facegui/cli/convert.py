"""`facegui convert`: one landmark format as another."""

import os
from pathlib import Path
from typing import Annotated

import typer

from facegui.cli import console
from facegui.core.errors import FaceguiError


def convert(
    source: Annotated[
        Path,
        typer.Argument(
            help="A landmark file, a study, or a folder of landmark files.", readable=False
        ),
    ],
    target: Annotated[str, typer.Argument(help="A file, or a folder to get one file per scan.")],
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="csv, txt, slicer, fcsv, pp, tps, pts, nts, morphologika, ljson or facegui."
            " By default the target's extension decides.",
        ),
    ] = None,
    proposals: Annotated[
        bool, typer.Option("--proposals", help="Also export facegui's unchecked proposals.")
    ] = False,
    occluded: Annotated[
        bool, typer.Option("--occluded", help="Also export estimates of occluded points.")
    ] = False,
    label_set: Annotated[
        str, typer.Option("--set", metavar="NAME", help="A study's label set, if not the main one.")
    ] = "",
) -> None:
    """Convert landmark files. Reads by content and writes by extension; needs no scan."""
    from facegui.formats.exchange.files import FormatChoiceError
    from facegui.study import exporting

    if label_set and source.is_file():
        console.stop(f"--set chooses within a study, and {source} is a file", console.WRONG_USAGE)
    try:
        with console.progress_bar() as progress:
            report = exporting.convert(
                source,
                Path(target),
                to,
                exporting.Include(proposals, occluded),
                label_set=label_set,
                per_scan=target.endswith(("/", os.sep)),
                progress=progress,
            )
    except FormatChoiceError as error:
        console.stop(f"{error} (see --to)", console.WRONG_USAGE)
    except FaceguiError as error:
        console.stop(error)
    if report.files:
        console.say(report.summary)
    left_out = {"--proposals": report.proposals_left_out, "--occluded": report.occluded_left_out}
    if options := [option for option, count in left_out.items() if count]:
        console.say(f"To keep them, add {' and '.join(options)}.")
    for note in report.notes:
        console.say(note)
    for failure in report.failures:
        console.warn(failure)
    if report.failures:
        raise typer.Exit(console.FAILED)
