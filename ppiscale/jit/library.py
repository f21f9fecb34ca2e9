"""Optimise each kernel once.

numba optimises every function twice and makes its machine code, then does it all again inside each caller.
Only what Python calls needs machine code, so everything else stays as it is until it is linked into that.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary

PYTHON_WRAPPER, ENVIRONMENT = "_ZN7cpython", "_ZN08NumbaEnv"  # how numba's names for these begin


class OptimisedOnce(JITCodeLibrary):
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._is_called_by_python():
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._is_called_by_python():
            return super()._finalize_final_module()
        self._finalized = True
        whole = self._get_module_for_linking()
        # numba still stores each function's environment in a variable of the running code.
        names = [
            variable.name for variable in whole.global_variables if variable.name.startswith(ENVIRONMENT)
        ]
        self._codegen._add_module(
            llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))
        )
        return None

    def _is_called_by_python(self) -> bool:
        return any(function.name.startswith(PYTHON_WRAPPER) for function in self._final_module.functions)
