"""Processes that compile kernels on the other cores, and pass them on through numba's cache."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

MOST_HELPERS = 3  # the largest kernel is a quarter of the work

_wanted: list[str] = []
_running: list[subprocess.Popen[bytes]] = []


@contextmanager
def compiling_on_spare_cores(warm_up: str) -> Iterator[None]:
    """If a kernel needs compiling, helpers compile the others that `module:function` calls.

    After an error they finish by themselves, because stopping one could leave half a kernel in the cache.
    """
    _wanted.append(warm_up)
    try:
        yield
    finally:
        _wanted.clear()
    while _running:
        _running.pop().wait()


def start() -> None:
    while _wanted:
        command = [sys.executable, "-P", "-m", "ppiscale.jit.rehearsal", _wanted.pop()]
        silent = subprocess.DEVNULL  # whatever a helper fails to compile, this process does
        for _ in range(min((os.process_cpu_count() or 1) - 1, MOST_HELPERS)):
            _running.append(subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent))
