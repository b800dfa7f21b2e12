"""`facegui select-landmarks`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from facegui.cli import console
from facegui.cli.options import ModelOption


def select_landmarks(
    out: Annotated[Path, typer.Option(help="The template file to write.")],
    model: ModelOption = None,
    descriptor: Annotated[
        Literal["mean", "gaussian", "spin5", "spin9", "spin13"],
        typer.Option(help="A curvature, or spin images of that width."),
    ] = "spin9",
) -> None:
    """Save as a template the landmarks that are easiest to detect, by Clement's measures."""
    from facegui.formats.templates import write_template
    from facegui.methods.clement import selection
    from facegui.methods.clement.model import load_model

    if out.exists():
        console.stop(f"{out} exists; choose another name.", console.WRONG_USAGE)
    short_names = ("mean", "gaussian", "spin5", "spin9", "spin13")
    title = dict(zip(short_names, selection.DESCRIPTORS, strict=True))[descriptor]
    template = selection.select_landmarks(load_model(model), title).template
    write_template(out, template)
    for landmark in template.landmarks:
        console.say(f"{landmark.name}: {landmark.definition}")
    console.say(f"{out}: {len(template.names)} landmarks")
