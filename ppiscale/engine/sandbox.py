"""Runs a worker's batches in a child process, which it can time, weigh and outlive.

Dask has no task timeout and blames a worker's death on every task there, and gemmi holds the GIL.
With a child for each worker thread, the one entry at fault is known, and the worker stays responsive.
The programs that the child starts, and its temporary files, share its limits and its end.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ppiscale.engine.protocol import BatchResult, Failure, Limits, Returned
from ppiscale.errors import PpiscaleError

POLL_SECONDS = 0.1
CENSUS_SECONDS = 0.5  # finding a process's descendants reads the host's whole process table
SETUP_SECONDS = 3600.0  # for the work between items: compiling kernels, loading databases, writing parts
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Without these, glibc returns each entry's memory to the kernel and faults it in again for the next.
KEEP_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(48 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(16 * 2**20)}


class Death(NamedTuple):
    key: str | None  # None between items
    cause: str
    may_be_chance: bool  # killed from outside, or out of memory because of earlier items


class Sandbox:
    """One child process, for one thread. It serves call after call until it dies or is closed."""

    def __init__(self) -> None:
        scratch = tempfile.mkdtemp(prefix="ppiscale-sandbox-")
        own = {"TMPDIR": scratch, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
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
                env=os.environ | ONE_THREAD | KEEP_HEAP | own,
                start_new_session=True,
            )
        keeper = subprocess.Popen(
            [sys.executable, "-IS", Path(__file__).with_name("keeper.py"), str(self.process.pid), scratch],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        self.pipe = Connection(ours.detach())
        self._release = weakref.finalize(self, _release, self.process, keeper, self.pipe)
        self._family, self._counted = [psutil.Process(self.process.pid)], 0.0

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def close(self) -> None:
        self._release()

    def call[Result](self, function: Callable[[], Result], limits: Limits) -> Result:
        """`function()` in the child; it and its result must pickle. Any failure is a PpiscaleError."""
        outcome = self.run(pickle.dumps(function), {}, limits)
        if isinstance(outcome, Death):
            raise PpiscaleError(outcome.cause)
        return outcome.value

    def run(self, work: bytes, failures: dict[str, Failure], limits: Limits) -> Returned | Death:
        key, started = None, time.monotonic()
        try:
            self.pipe.send((work, failures))
            while True:
                if self.pipe.poll(POLL_SECONDS):
                    message = self.pipe.recv()
                    if isinstance(message, Returned):
                        return message
                    if isinstance(message, Exception):
                        raise message
                    key, started = message, time.monotonic()
                elif time.monotonic() - started > (
                    allowed := SETUP_SECONDS if key is None else limits.seconds
                ):
                    return self._end(key, f"timed out after {allowed:g} s", may_be_chance=False)
                elif self._memory() > limits.gigabytes * 1e9:
                    return self._end(key, f"needed more than {limits.gigabytes:g} GB of memory", True)
        except EOFError, ConnectionError, psutil.NoSuchProcess:
            code = self.process.wait()
            how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            hint = ", perhaps out of memory" if code == -signal.SIGKILL else ""
            return self._end(key, f"crashed its worker ({how}{hint})", may_be_chance=True)

    def _memory(self) -> int:
        """In bytes, without what descendants map from files: all workers share one search index."""
        child = self._family[0]
        if time.monotonic() - self._counted > CENSUS_SECONDS:
            self._family[1:], self._counted = child.children(recursive=True), time.monotonic()
        total = child.memory_info().rss
        for process in self._family[1:]:
            with suppress(psutil.Error):
                memory: Any = process.memory_info()
                total += memory.rss - getattr(memory, "shared", 0)  # only Linux tells them apart
        return total

    def _end(self, key: str | None, cause: str, may_be_chance: bool) -> Death:
        self.close()
        return Death(key, cause, may_be_chance)


def _release(child: subprocess.Popen[bytes], keeper: subprocess.Popen[bytes], pipe: Connection) -> None:
    keeper.communicate()
    child.kill()  # in case something has killed the keeper
    child.wait()
    pipe.close()


_this_thread = threading.local()


def run_batch(batch: bytes, limits: Limits) -> BatchResult:
    """The Dask task. `batch` stays pickled here, so that the worker itself imports no science."""
    failures: dict[str, Failure] = {}
    forgiven: set[str | None] = set()
    while True:
        if not hasattr(_this_thread, "sandbox") or not _this_thread.sandbox.alive:
            _this_thread.sandbox = Sandbox()
        outcome = _this_thread.sandbox.run(batch, failures, limits)
        if isinstance(outcome, Returned):
            return outcome.value
        if outcome.may_be_chance and outcome.key not in forgiven:
            forgiven.add(outcome.key)
        elif outcome.key is None:
            raise PpiscaleError(f"starting or saving a batch on {socket.gethostname()} {outcome.cause}")
        else:
            failures[outcome.key] = Failure("limit", outcome.cause)
