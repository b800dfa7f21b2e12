"""An evaluation as text, and as a folder of tables and plots."""

import io
from pathlib import Path

from facegui.evaluation.records import Evaluation
from facegui.evaluation.summaries import Cell, Table, point_table, scan_table, tables
from facegui.formats.atomic import write_atomically
from facegui.formats.exchange.fields import as_cell, encode_rows


def cell_text(cell: Cell) -> str:
    if cell is None:
        return "-"
    return f"{cell:.2f}" if isinstance(cell, float) else str(cell)


def table_text(table: Table) -> str:
    rows = [table.header, *(tuple(map(cell_text, row)) for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    )
    return "\n".join([table.title, *lines])


def write_report(folder: Path, evaluation: Evaluation, group: str | None = None) -> list[Path]:
    """Every name starts with `evaluation-`, so that no landmark file can be replaced."""
    from matplotlib.figure import Figure

    from facegui.evaluation.plots import PLOTS

    files = {}
    every = {"points": point_table(evaluation), "scans": scan_table(evaluation)}
    for name, table in (every | tables(evaluation, group)).items():
        rows = (
            [as_cell(cell) if isinstance(cell, str) else cell for cell in row]
            for row in (table.header, *table.rows)
        )
        files[f"{name}.csv"] = encode_rows(rows).encode(errors="backslashreplace")
    for name, draw in PLOTS.items():
        for ending, column in {"": None, **({"-groups": group} if group else {})}.items():
            figure, image = Figure((8, 5)), io.BytesIO()
            draw(figure, evaluation, column)
            figure.savefig(image, format="png", dpi=120)
            files[f"{name.lower()}{ending}.png"] = image.getvalue()
    paths = [folder / f"evaluation-{name}" for name in files]
    for path, content in zip(paths, files.values(), strict=True):
        write_atomically(path, content)
    return paths
