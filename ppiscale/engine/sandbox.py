"""Runs a worker's batches in a child process, which it can time, weigh and outlive.

Dask has no task timeout and blames a worker's death on every task there, and gemmi holds the GIL.
With a child for each worker thread, the one entry at fault is known, and the worker stays responsive.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import NamedTuple

import psutil

from ppiscale.engine.protocol import BatchResult, Failure, Limits
from ppiscale.errors import PpiscaleError

POLL_SECONDS = 0.1
SETUP_SECONDS = 3600.0  # for the work between items: compiling kernels, loading databases, writing parts
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Without these, glibc returns each entry's memory to the kernel and faults it in again for the next.
KEEP_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(48 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(16 * 2**20)}


class Death(NamedTuple):
    key: str | None  # None between items
    cause: str
    may_be_chance: bool  # killed from outside, or out of memory because of earlier items


class Sandbox:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-c",
                    f"from ppiscale.engine.batch import serve; serve({theirs.fileno()})",
                ],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ
                | ONE_THREAD
                | KEEP_HEAP
                | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
        self.pipe = Connection(ours.detach())
        self.gauge = psutil.Process(self.process.pid)

    def run(self, batch: bytes, failures: dict[str, Failure], limits: Limits) -> BatchResult | Death:
        key, started = None, time.monotonic()
        try:
            self.pipe.send((batch, failures, limits))
            while True:
                if self.pipe.poll(POLL_SECONDS):
                    message = self.pipe.recv()
                    if isinstance(message, BatchResult):
                        return message
                    if isinstance(message, Exception):
                        raise message
                    key, started = message, time.monotonic()
                elif time.monotonic() - started > (
                    allowed := SETUP_SECONDS if key is None else limits.seconds
                ):
                    return self._end(key, f"timed out after {allowed:g} s", may_be_chance=False)
                elif self.gauge.memory_info().rss > limits.gigabytes * 1e9:
                    return self._end(key, f"needed more than {limits.gigabytes:g} GB of memory", True)
        except EOFError, ConnectionError, psutil.NoSuchProcess:
            code = self.process.wait()
            how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            hint = ", perhaps out of memory" if code == -signal.SIGKILL else ""
            return self._end(key, f"crashed its worker ({how}{hint})", may_be_chance=True)

    def _end(self, key: str | None, cause: str, may_be_chance: bool) -> Death:
        self.process.kill()
        self.process.wait()
        self.pipe.close()
        return Death(key, cause, may_be_chance)


_this_thread = threading.local()


def run_batch(batch: bytes, limits: Limits) -> BatchResult:
    """The Dask task. `batch` stays pickled here, so that the worker itself imports no science."""
    failures: dict[str, Failure] = {}
    forgiven: set[str | None] = set()
    while True:
        if not hasattr(_this_thread, "sandbox") or _this_thread.sandbox.process.poll() is not None:
            _this_thread.sandbox = Sandbox()
        outcome = _this_thread.sandbox.run(batch, failures, limits)
        if isinstance(outcome, BatchResult):
            return outcome
        if outcome.may_be_chance and outcome.key not in forgiven:
            forgiven.add(outcome.key)
        elif outcome.key is None:
            raise PpiscaleError(f"starting or saving a batch on {socket.gethostname()} {outcome.cause}")
        else:
            failures[outcome.key] = Failure("limit", outcome.cause)
