"""Kernels: functions that numba compiles on first use. numba itself is imported only then."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, cast


class Kernel:
    """Python calls one compiled form of the function, and other kernels call another."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        update_wrapper(self, function)
        self.function, self.options = function, options

    def __call__(self, *arguments: Any) -> Any:
        return self.entry_point(*arguments)

    @cached_property
    def entry_point(self) -> Any:
        from ppiscale.jit.dispatchers import EntryPoint

        return EntryPoint(self.function, **self.options)

    @cached_property
    def callee(self) -> Any:
        from ppiscale.jit.dispatchers import Callee

        return Callee(self.function, **self.options)

    @property
    def _numba_type_(self) -> Any:
        return self.callee._numba_type_


def jit[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a kernel on first use and keep the machine code on disk."""
    return cast(Function, Kernel(function))


def in_place[Function: Callable[..., object]](function: Function) -> Function:
    """A kernel that neither makes nor returns arrays. It counts no references, so it compiles faster."""
    return cast(Function, Kernel(function, _nrt=False))


def inline[Function: Callable[..., object]](function: Function) -> Function:
    """A small `in_place` helper that must melt into its caller's loop for that loop to vectorise."""
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))
