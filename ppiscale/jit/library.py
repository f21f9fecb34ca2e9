"""Optimise each kernel once.

numba optimises every function twice and makes its machine code, then does it all again inside each caller.
Only what Python calls needs machine code, so everything else stays as it is until it is linked into that.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary

PYTHON_WRAPPER, ENVIRONMENT = "_ZN7cpython", "_ZN08NumbaEnv"  # how numba's names for these begin


class OptimisedOnce(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._python_wrappers():
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if wrappers := self._python_wrappers():
            super()._finalize_final_module()
            # No kernel links to this, so the cache needs only its name, not code that is slow to load.
            self._shared_module = _module('define void @"{}"() {{ ret void }}', wrappers)
        else:
            self._finalized = True
            # numba still stores each function's environment in a variable of the running code.
            variables = _named(ENVIRONMENT, self._final_module.global_variables)
            self._codegen._add_module(_module('@"{}" = common global ptr null', variables))

    def _python_wrappers(self) -> list[str]:
        return _named(PYTHON_WRAPPER, self._final_module.functions)


def _named(prefix: str, values: Any) -> list[str]:
    return [value.name for value in values if value.name.startswith(prefix)]


def _module(line: str, names: list[str]) -> Any:
    return llvm.parse_assembly("\n".join(map(line.format, names)))
