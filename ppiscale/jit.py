"""The one place that sets numba's options."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# Everything in `fastmath=True` but the assumption that NaN and infinity never occur.
FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}


def jit(function: Kernel) -> Kernel:
    """Compile a kernel on first use and keep the machine code on disk."""
    return cast(Kernel, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=FAST_MATH)(function))
