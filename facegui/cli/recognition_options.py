"""What the commands that register faces share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from facegui.cli import console

AverageOption = Annotated[
    Path | None, typer.Option(help="A .npz from `facegui average`. Default: the generic face.")
]
AlignmentOption = Annotated[
    Literal["icp", "tps"], typer.Option(help="ICP, or a thin-plate spline through the landmarks.")
]
StartOption = Annotated[
    Literal["landmarks", "automatic", "nose", "nose-heuristic"],
    typer.Option(
        help="Where ICP starts. landmarks: checked ones, else the detector's. automatic: only the"
        " detector's. The other two are for scans that are upright and face +z."
    ),
]
TableOption = Annotated[
    Path | None,
    typer.Option(help="CSV or TSV with a row for each scan. Default: what the study says."),
]


def check_start(method: str, start: str) -> None:
    if method == "tps" and start.startswith("nose"):
        console.stop(f"--start {start} is for --method icp.", console.WRONG_USAGE)


def finish(failures: Sequence[Exception]) -> None:
    messages = list(dict.fromkeys(map(str, failures)))
    if messages:
        console.stop("\n".join(messages))
