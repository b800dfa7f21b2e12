"""`facegui train`"""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption, MethodOption, SetOption, TemplateOption
from facegui.core.errors import FaceguiError


def train(
    folder: Annotated[Path, typer.Argument(help="Scans with checked landmarks.")],
    out: Annotated[Path, typer.Option(help="The model file to write.")] = Path("model.npz"),
    method: MethodOption = "auto",
    template: TemplateOption = None,
    label_set: SetOption = "",
    use_occluded: Annotated[bool, typer.Option(help="Learn from occluded points too.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing model.")] = False,
    jobs: JobsOption = None,
) -> None:
    """Train a model on a folder of labelled scans. Proposals are never learned from."""
    from facegui.formats.templates import load_template
    from facegui.methods.registry import find_method
    from facegui.study.examples import study_examples
    from facegui.study.study import Study

    try:
        trainer = find_method(method).trainer
        points = load_template(template) if template else None
    except FaceguiError as error:
        console.stop(error, console.WRONG_USAGE)
    if trainer is None:
        console.stop(f"The method {method} cannot be trained.", console.WRONG_USAGE)
    if out.exists() and not (force and out.suffix == ".npz"):
        console.stop(f"{out} exists; --force replaces a .npz file.", console.WRONG_USAGE)

    unusable: list[FaceguiError] = []
    examples = study_examples(
        Study.open(folder),
        label_set=label_set,
        template=points,
        use_occluded=use_occluded,
        report=unusable.append,
    )
    for problem in unusable:
        console.warn(problem)
    with console.progress_bar() as progress:
        model, mean_error = resolve_name(trainer)(replace(examples, jobs=jobs or -1), progress)
    model.save(out)
    console.say(
        f"{out}: {len(examples.template.names)} landmarks learned from {len(examples)} scans; "
        f"mean error on those held out {mean_error:.2f} mm, at an adult's size"
    )
    if unusable:
        console.stop(f"{len(unusable)} scans could not be used.")
