"""What the commands print, and how they end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from facegui.core.progress import Progress

FAILED, WRONG_USAGE = 1, 2


def say(message: object) -> None:
    typer.echo(_printable(message))


def warn(message: object) -> None:
    typer.echo(_printable(message), err=True)


def stop(message: object, status: int = FAILED) -> NoReturn:
    warn(message)
    raise typer.Exit(status)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn on a terminal only, so that logs and pipes stay clean."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda activity, fraction: bar.update(
            task, description=_printable(activity), completed=fraction
        )


def _printable(message: object) -> str:
    """A file's name may hold terminal escapes, or bytes that are not text."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(message))
