"""The one place that sets numba's options, and spares it the work that these kernels do not need."""

import gc
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.types import unliteral

# Everything in `fastmath=True` but the assumption that NaN and infinity never occur.
FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}
OPTIONS = {"nopython": True, "error_model": "numpy", "fastmath": FAST_MATH, "no_cfunc_wrapper": True}


class EntryPoint(CPUDispatcher):
    """A kernel that Python calls. Its machine code, with that of its callees, is kept on disk."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions={**OPTIONS, "_nrt": True, "nogil": True, **options})
        self._cache = _Cache(function)

    def compile(self, signature: Any) -> Any:
        # The compiler makes millions of objects and keeps them, so looking for garbage is wasted.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if collecting:
                gc.enable()


class Callee(CPUDispatcher):
    """A kernel that another calls. It needs no code to unpack Python's objects, which is slow to compile."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(
            function, targetoptions={**OPTIONS, "_nrt": True, "no_cpython_wrapper": True, **options}
        )

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Otherwise it is compiled again for each constant that it is given.
        return super().get_call_template(tuple(map(unliteral, arguments)), keywords)


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that its compiler needs, and SciPy: a quarter of a second.
        rtsys.initialize(context)
        compiled = self._load_overload(signature, context)
        if compiled is None:
            _announce()
        return compiled


@cache
def _announce() -> None:
    print("ppiscale: compiling for this processor, which only the first use has to do", file=sys.__stderr__)
