"""`facegui simulate`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption, TemplateOption
from facegui.core.errors import FaceguiError


def simulate(
    folder: Annotated[Path, typer.Argument(help="Where to write the scans and their landmarks.")],
    head_models: Annotated[
        Path,
        typer.Option(
            envvar="FACEGUI_HEAD_MODELS", help="The folder with ict.npz or makehuman.npz."
        ),
    ] = Path("../shared/data/head-models"),
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many scans.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same scans.")] = 0,
    per_person: Annotated[int, typer.Option(min=1, help="Scans of each person.")] = 1,
    kind: Annotated[str, typer.Option(help="any, plain, or a hard kind such as infant.")] = "any",
    scanner: Annotated[
        Literal["single", "fused", "whole", "model"] | None, typer.Option(help="Default: all.")
    ] = None,
    heads: Annotated[
        Literal["ict", "makehuman"] | None, typer.Option(help="Default: both.")
    ] = None,
    template: TemplateOption = "face14",
    jobs: JobsOption = None,
) -> None:
    """Write simulated scans with their true landmarks."""
    from facegui.formats.templates import load_template
    from facegui.simulation.conditions import KINDS
    from facegui.simulation.studies import Simulator, write_study

    if kind not in KINDS:
        console.stop(f"--kind is one of: {', '.join(KINDS)}", console.WRONG_USAGE)
    try:
        points = load_template(template or "face14")
    except FaceguiError as error:
        console.stop(error, console.WRONG_USAGE)
    conditions = KINDS[kind]
    conditions = replace(
        conditions, scanner=scanner or conditions.scanner, model=heads or conditions.model
    )
    simulator = Simulator(head_models, seed, points, conditions, per_person)
    with console.progress_bar() as progress:
        write_study(simulator, folder, count, jobs or -1, progress)
    console.say(f"{folder}: {count} simulated scans with their true landmarks")
