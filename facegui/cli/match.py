"""`facegui match`"""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from facegui.cli import console
from facegui.cli.options import JobsOption
from facegui.cli.recognition_options import (
    AlignmentOption,
    AverageOption,
    StartOption,
    TableOption,
    check_start,
    finish,
)


def match(
    scan: Annotated[
        Path, typer.Argument(help="A scan to rank the gallery for, or a folder of probes to score.")
    ],
    gallery: Annotated[Path, typer.Option(help="A folder of scans.")],
    measure: Annotated[
        Literal["difference", "trimmed", "eigenfaces"], typer.Option(help="The distance.")
    ] = "difference",
    fragment: Annotated[
        Literal["face", "left-eye", "right-eye", "nose", "mouth", "centre"],
        typer.Option(help="The part to compare."),
    ] = "face",
    ignore_size: Annotated[
        bool, typer.Option("--ignore-size", help="Compare all faces at one size.")
    ] = False,
    top: Annotated[int | None, typer.Option(min=1, help="Print only so many ranks.")] = None,
    table: TableOption = None,
    method: AlignmentOption = "icp",
    start: StartOption = "landmarks",
    average: AverageOption = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Delete the gallery's cache afterwards.")
    ] = False,
    jobs: JobsOption = None,
) -> None:
    """Rank a gallery by likeness to a scan, as CSV. For research, not for access control.

    A folder of probes gives rank-1, the equal error rate and the cumulative match curve instead.
    """
    from facegui.formats.exchange.fields import as_cell
    from facegui.recognition.average_face import load_average
    from facegui.recognition.folders import column_values, open_face
    from facegui.recognition.gallery import Recipe, open_gallery
    from facegui.recognition.gallery_cache import forget_gallery
    from facegui.recognition.trials import evaluate_probes
    from facegui.study.scan_table import SUBJECT

    check_start(method, start)
    if table and scan.is_file():
        console.stop("--table is for a folder of probes.", console.WRONG_USAGE)
    recipe = Recipe(load_average(average), method, start)
    # The probe or the table is read first, so that a fault in it costs no wait for the gallery.
    face = None if scan.is_dir() else open_face(scan, use_checked=recipe.uses_checked)
    subjects = {} if face else column_values([scan, gallery], SUBJECT, table, console.warn)
    rows: list[Sequence[object]]
    try:
        with console.progress_bar() as progress:
            opened = open_gallery(gallery, progress, recipe, jobs)
            if face:
                ranking = opened.match(
                    face, measure=measure, fragment=fragment, ignore_size=ignore_size, count=top
                )
                note, rows = ranking.note, [("rank", "scan", "distance")]
                rows += [(m.rank, as_cell(m.scan), _number(m.distance)) for m in ranking.matches]
            else:
                rates, note = evaluate_probes(
                    scan, opened, subjects, opened.failures.append, progress,
                    measure=measure, fragment=fragment, ignore_size=ignore_size, jobs=jobs,
                )  # fmt: skip
                rows = [("measure", "value"), ("probes", rates.probes)]
                rows += [("equal-error-rate", _number(rates.equal_error))]
                curve = enumerate(rates.cumulative[:top], 1)
                rows += [(f"rank-{rank}", _number(share)) for rank, share in curve]
    finally:
        if forget:
            forget_gallery(gallery)
    _print_csv(rows)
    if note:
        console.warn(note)
    finish(opened.failures)


def _number(value: float) -> str:
    return f"{value:.4f}" if math.isfinite(value) else ""


def _print_csv(rows: Iterable[Sequence[object]]) -> None:
    from facegui.formats.exchange.fields import encode_rows

    console.say("\n".join(encode_rows([row]).removesuffix("\r\n") for row in rows))
