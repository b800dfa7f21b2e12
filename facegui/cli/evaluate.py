"""`facegui evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption, MethodOption, ModelOption, SetOption
from facegui.core.errors import FaceguiError


def evaluate(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Scans with checked landmarks. Default: the bundled simulated study."),
    ] = None,
    method: MethodOption = "auto",
    model: ModelOption = None,
    results: Annotated[
        Path | None, typer.Option(help="Another program's landmark files, in place of a method.")
    ] = None,
    label_set: SetOption = "",
    out: Annotated[Path | None, typer.Option(help="Write tables and plots here.")] = None,
    group: Annotated[
        str | None, typer.Option(help="Also report by this column, such as expression.")
    ] = None,
    hold_out: Annotated[
        int | None, typer.Option(min=2, help="Train and test in this many folds of subjects.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Measure a method, or another program's results, against checked landmarks."""
    from facegui.evaluation import report, summaries
    from facegui.evaluation.cases import find_cases
    from facegui.evaluation.running import evaluate_method, evaluate_results, subject_folds
    from facegui.methods.registry import DEFAULT_METHOD, find_method
    from facegui.study.samples import sample_study
    from facegui.study.study import Study

    if results and (model or hold_out or method != DEFAULT_METHOD):
        console.stop("--results takes no --method, --model or --hold-out.", console.WRONG_USAGE)
    if model and hold_out:
        console.stop(
            "--hold-out trains its own models, so it takes no --model.", console.WRONG_USAGE
        )
    study = Study.open(folder or sample_study())
    cases = find_cases(study, label_set).cases
    try:
        chosen = find_method(method)
        if hold_out:
            subject_folds(cases, hold_out)
    except FaceguiError as error:
        console.stop(error, console.WRONG_USAGE)
    if hold_out and chosen.trainer is None:
        console.stop(f"The method {method} cannot be trained.", console.WRONG_USAGE)
    columns = sorted({column for case in cases for column in case.groups})
    if group and group not in columns:
        known = ", ".join(columns) or "it has none"
        console.stop(f"{group} is not a column of the study: {known}", console.WRONG_USAGE)

    with console.progress_bar() as progress:
        if results:
            evaluation = evaluate_results(
                study, results, label_set=label_set, jobs=jobs, progress=progress
            )
        else:
            evaluation = evaluate_method(
                study,
                chosen,
                model=model,
                label_set=label_set,
                hold_out=hold_out,
                jobs=jobs,
                progress=progress,
            )
    if folder is None:
        console.say("These scans are simulated, and easier than real ones.")
    console.say(summaries.headline(evaluation))
    for table in summaries.tables(evaluation, group).values():
        console.say("\n" + report.table_text(table))
    for scan in evaluation.scans:
        if scan.is_hard_failure:
            console.warn(f"{scan.specimen}: {scan.failure or 'the result is far from the truth'}")
    for problem in evaluation.problems:
        console.warn(problem)
    if out:
        console.say(f"\n{out}: {len(report.write_report(out, evaluation, group))} files written")
    if evaluation.problems or any(scan.failure for scan in evaluation.scans):
        raise typer.Exit(console.FAILED)
