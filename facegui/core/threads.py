"""The same work on many scans at once. The kernels release the GIL, so threads are enough."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """In the order given, and by default on one thread for each core."""
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        pool = Parallel(jobs or -1, prefer="threads", return_as="generator")
        yield from pool(map(delayed(work), items))
