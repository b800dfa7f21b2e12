"""How long work reports to whoever waits for it."""

from collections.abc import Callable

# Called with what is being done and the fraction finished. It may raise CancelledError.
Progress = Callable[[str, float], None]


def silent(activity: str, fraction: float) -> None:
    """The progress callback for when nobody is watching."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a sub-task that spans `start` to `end` of the whole."""
    return lambda activity, fraction: progress(activity, start + fraction * (end - start))
