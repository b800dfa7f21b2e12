"""The one way that hot loops are compiled: cached on disk, and with the GIL released.

A kernel calls only kernels of its own module, because numba's cache does not notice changes
in another file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    compile_ = njit(cache=True, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
    return cast(Function, compile_(function))


def exact_kernel(function: Function) -> Function:
    """A kernel whose arithmetic is done exactly as written."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))
