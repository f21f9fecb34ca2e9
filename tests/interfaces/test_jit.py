"""Compiling: once, with a notice, shared between processes, and without disturbing other users of numba."""

import os
import subprocess
import sys

import pytest

from ppiscale.jit.rehearsal import rehearse
from ppiscale.stages.geometry.measure import warm_up

KERNELS = """
import numpy as np
from ppiscale.jit import jit
from ppiscale.jit.helpers import compiling_on_spare_cores

@jit
def square(x):
    if x < 0:
        raise ValueError("negative")
    return x * x

@jit
def squares(n):
    values = np.empty(n)
    for index in range(n):
        values[index] = square(index)
    return values

@jit
def shifted(x):
    return square(x - 1)

def warm_up():
    print(squares(3).tolist(), shifted(4))
"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run(code):
        command = [sys.executable, "-c", f"from kernels import *\n{code}"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_only_the_first_use_compiles_and_it_says_so(python):
    first = python("warm_up(); shifted(0)")
    later = python("warm_up(); import sys; print('numba.np.linalg' in sys.modules); shifted(0)")
    assert first.stderr.count("compiling") == 1 and "compiling" not in later.stderr
    assert (first.stdout, later.stdout) == ("[0.0, 1.0, 4.0] 9\n", "[0.0, 1.0, 4.0] 9\nFalse\n")
    assert first.stderr.endswith("ValueError: negative\n") and later.stderr.endswith("ValueError: negative\n")


@pytest.mark.skipif(os.process_cpu_count() < 2, reason="helpers need a spare core")
def test_helpers_compile_what_this_process_does_not(python):
    assert python("with compiling_on_spare_cores('kernels:warm_up'): shifted(2)").returncode == 0
    later = python("warm_up()")
    assert (later.stdout, later.stderr) == ("[0.0, 1.0, 4.0] 9\n", "")


def test_other_numba_code_still_compiles_afterwards(python):
    code = "warm_up(); import numba; print(square(5), numba.njit(lambda n: np.empty(n).size)(4))"
    assert python(code).stdout.endswith("25 4\n")


def test_a_rehearsal_finds_the_types_that_the_compiled_kernels_get():
    calls = rehearse(warm_up)
    warm_up()
    assert len(calls) > 10
    assert [kernel.__name__ for kernel, types in calls if types not in kernel.entry_point.signatures] == []
