"""`facegui detect`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption, MethodOption, ModelOption, TemplateOption
from facegui.core.errors import FaceguiError
from facegui.core.units import MM_PER_UNIT


def detect(
    scans: Annotated[list[Path], typer.Argument(help="Scan files, and folders of them.")],
    out: Annotated[
        Path | None,
        typer.Option(help="Write here, mirroring each folder. Default: beside the scans."),
    ] = None,
    method: MethodOption = "auto",
    model: ModelOption = None,
    template: TemplateOption = None,
    unit: Annotated[
        Literal["mm", "cm", "m", "in"] | None, typer.Option(help="Default: inferred for each scan.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Propose landmarks without the window. A person's points are never changed."""
    from facegui.formats.templates import load_template
    from facegui.methods.registry import find_method
    from facegui.study import batch

    try:
        chosen = find_method(method)
        points = load_template(template) if template else None
    except FaceguiError as error:
        console.stop(error, console.WRONG_USAGE)
    chosen.load_model(model)  # so that a bad model is reported once
    wanted = batch.Task(Path(), Path(), method, model, points, MM_PER_UNIT[unit] if unit else None)
    unusable: list[FaceguiError] = []
    try:
        tasks = batch.plan(scans, out, wanted, unusable.append)
    except batch.SharedOutputError as error:
        console.stop(error, console.WRONG_USAGE)
    for problem in unusable:
        console.warn(problem)

    failures = 0
    with console.progress_bar() as progress:
        progress("Landmarking", 0)
        for done, outcome in enumerate(batch.run_all(tasks, jobs), 1):
            progress(f"Landmarked {done} of {len(tasks)}", done / len(tasks))
            if outcome.error:
                failures += 1
                console.warn(outcome.error)
            else:
                kept = f", {outcome.kept} checked points kept" if outcome.kept else ""
                console.say(f"{outcome.task.output}: {outcome.proposed} landmarks proposed{kept}")
    if failures:
        console.stop(f"{failures} of {len(tasks)} scans failed.")
    if unusable:
        raise typer.Exit(console.FAILED)
