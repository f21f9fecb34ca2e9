"""The one place that sets numba's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# Everything in `fastmath=True` but the assumption that NaN and infinity never occur.
FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}
OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": FAST_MATH}


def jit[Kernel: Callable[..., object]](function: Kernel) -> Kernel:
    """Compile a kernel on first use and keep the machine code on disk."""
    return cast(Kernel, numba.njit(**OPTIONS)(function))


def inline[Kernel: Callable[..., object]](function: Kernel) -> Kernel:
    """A small helper that must melt into its caller's loop for that loop to vectorise."""
    return cast(Kernel, numba.njit(forceinline=True, **OPTIONS)(function))
