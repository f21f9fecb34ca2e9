"""A helper's work: learn which kernels a warm-up calls and with what types, then compile them."""

import pkgutil
import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from ppiscale.jit import Kernel

type Call = tuple[Kernel, tuple[Any, ...]]


def rehearse(warm_up: Callable[[], object]) -> list[Call]:
    """The kernels that Python calls, with their arguments' types. They run as plain Python, uncompiled."""
    calls: dict[Call, None] = {}
    running: list[Kernel] = []

    def interpret(kernel: Kernel, *arguments: Any) -> Any:
        if not running:
            calls[kernel, tuple(map(numba.typeof, arguments))] = None
        running.append(kernel)
        result = kernel.function(*arguments)
        running.pop()
        return result

    compiled, Kernel.__call__ = Kernel.__call__, interpret  # type: ignore[assignment, method-assign]
    try:
        with np.errstate(all="ignore"):  # machine integers wrap around
            warm_up()
    finally:
        Kernel.__call__ = compiled  # type: ignore[method-assign]
    return list(calls)


def _size(kernel: Kernel) -> int:
    code = kernel.function.__code__
    named = map(kernel.function.__globals__.get, code.co_names)
    return len(code.co_code) + sum(_size(callee) for callee in named if isinstance(callee, Kernel))


if __name__ == "__main__":
    calls = rehearse(pkgutil.resolve_name(sys.argv[1]))
    # The command works forward from the first, so it seldom has to wait for one of these.
    for kernel, types in [max(calls, key=lambda call: _size(call[0])), *reversed(calls)]:
        kernel.entry_point.compile(types, wait=False)
