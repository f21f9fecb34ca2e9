"""The one place that sets numba's options, and spares it the work that these kernels do not need."""

import fcntl
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.types import unliteral

from ppiscale.jit import helpers
from ppiscale.jit.library import OptimisedOnce

# Everything in `fastmath=True` but the assumption that NaN and infinity never occur.
FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}
OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "fastmath": FAST_MATH,
    "no_cfunc_wrapper": True,
    "_nrt": True,
}


class EntryPoint(CPUDispatcher):
    """A kernel that Python calls. Its machine code, with that of its callees, is kept on disk."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions={**OPTIONS, "nogil": True, **options})
        self._cache = _Cache(function)

    def compile(self, signature: Any, wait: bool = True) -> Any:
        """Unless told to `wait`, leaves the kernel to another process that is compiling it."""
        with global_compiler_lock, self._cache.locked(wait) as ours:
            if not ours:
                return None
            if signature in self.overloads or self._cache.holds(signature, self.targetctx):
                return super().compile(signature)
            _announce()
            helpers.start()
            with _compiling_quickly(self.targetctx):
                return super().compile(signature)


class Callee(CPUDispatcher):
    """A kernel that another calls. It needs no code to unpack Python's objects, which is slow to compile."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions={**OPTIONS, "no_cpython_wrapper": True, **options})

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Otherwise it is compiled again for each constant that it is given.
        return super().get_call_template(tuple(map(unliteral, arguments)), keywords)


class _Cache(FunctionCache):
    def holds(self, signature: Any, context: Any) -> bool:
        return self._index_key(signature, context.codegen()) in self._cache_file._load_index()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that its compiler needs, and SciPy: a quarter of a second.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    @contextmanager
    def locked(self, wait: bool) -> Iterator[bool]:
        """Two processes that write one kernel can corrupt its index. Not every file system has locks."""
        with ExitStack() as held:
            ours = True
            with suppress(OSError):
                file = held.enter_context(Path(self.cache_path, f"{self._impl.filename_base}.lock").open("a"))
                try:
                    fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    ours = False
            yield ours


@contextmanager
def _compiling_quickly(context: Any) -> Iterator[None]:
    collecting, codegen = gc.isenabled(), context.codegen()
    gc.disable()  # the compiler makes millions of objects and keeps them
    context.refresh()  # builds numba's own runtime, in the usual way
    usual, codegen._library_class = codegen._library_class, OptimisedOnce
    try:
        yield
    finally:
        codegen._library_class = usual
        if collecting:
            gc.enable()


@cache
def _announce() -> None:
    print("ppiscale: compiling for this processor, which only the first use has to do", file=sys.__stderr__)
