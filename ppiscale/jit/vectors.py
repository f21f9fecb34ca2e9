"""A vector instruction that numba does not find by itself."""

from functools import cached_property
from typing import Any

import numpy as np


class _AndRow:
    def __call__(self, target: np.ndarray, row: int, source: np.ndarray, source_row: int) -> None:
        target[row] &= source[source_row]

    @cached_property
    def _numba_type_(self) -> Any:
        from llvmlite import ir
        from numba import types
        from numba.core.registry import cpu_target
        from numba.extending import intrinsic

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            def row(at: int) -> Any:
                data = context.make_array(signature.args[at])(context, builder, values[at]).data
                rows = builder.bitcast(data, ir.VectorType(ir.IntType(64), 4).as_pointer())
                return builder.gep(rows, [values[at + 1]])

            builder.store(
                builder.and_(builder.load(row(0), align=8), builder.load(row(2), align=8)), row(0), 8
            )

        def declare(_: Any, target: Any, row: Any, source: Any, source_row: Any) -> Any:
            words = types.uint64[:, ::1]
            return types.void(words, types.uint64, words, types.uint64), emit

        self.intrinsic = intrinsic(declare)
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self.intrinsic)


and_row = _AndRow()
"""`target[row] &= source[source_row]`, for contiguous arrays of four 64-bit words a row."""
