"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

MethodOption = Annotated[str, typer.Option(help="auto, clement, salah or a plug-in's name.")]
ModelOption = Annotated[
    Path | None, typer.Option(help="A model from `facegui train`, in place of the shipped one.")
]
TemplateOption = Annotated[
    str | None, typer.Option(help="face14, clinical32, ibug68 or a template file.")
]
JobsOption = Annotated[
    int | None, typer.Option(min=1, help="How many scans at once. Default: one per core.")
]
SetOption = Annotated[
    str,
    typer.Option("--set", help="Which set of labels. Default: the main one.", show_default=False),
]
