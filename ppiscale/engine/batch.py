"""One batch's work, done inside the sandbox: compute each item, then write one part for each table."""

import fcntl
import gc
import math
import os
import pickle
import signal
import socket
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pyarrow as pa

from ppiscale.engine.protocol import BatchResult, Failure
from ppiscale.errors import PpiscaleError, ReadError, as_text, one_line
from ppiscale.store.declare import Table, TableRows
from ppiscale.store.location import Location
from ppiscale.store.parts import write_part

VERSION = metadata.version("ppiscale")
UNSTORABLE = (pa.ArrowException, ValueError, TypeError, OverflowError)


@dataclass(frozen=True)
class Batch:
    location: Location
    tables: tuple[Table, ...]
    function: Callable[[Any], TableRows]
    failed: Callable[[Any, str], TableRows] | None
    setup: Callable[[], object] | None
    payloads: Mapping[str, Any]
    version: str = field(default_factory=lambda: VERSION)  # the driver's

    def run(self, failures: dict[str, Failure], announce: Callable[[str | None], None]) -> BatchResult:
        """`failures` are the keys that killed earlier attempts."""
        if self.version != VERSION:
            raise PpiscaleError(
                f"{socket.gethostname()} has ppiscale {VERSION}, and the driver {self.version}"
            )
        if self.setup:
            _set_up(self.setup)
        rows: dict[str, TableRows] = {}
        for key, payload in self.payloads.items():
            if key not in failures:
                announce(key)
                try:
                    rows[key] = self.function(payload)
                except Exception as error:
                    failures[key] = _failure(error)
        announce(None)
        try:
            tables = self._to_arrow(rows, failures)
        except UNSTORABLE:  # find the key whose value does not fit its column
            for key in rows:
                try:
                    self._to_arrow({key: rows[key]}, {})
                except UNSTORABLE as error:
                    failures[key] = _failure(error)
            tables = self._to_arrow(rows, failures)
        parts = {
            name: [write_part(self.location, name, table)] for name, table in tables.items() if len(table)
        }
        return BatchResult(parts, failures)

    def _to_arrow(self, rows: dict[str, TableRows], failures: dict[str, Failure]) -> dict[str, pa.Table]:
        rows = rows | {
            key: self.failed(self.payloads[key], failure.message) if self.failed else {}
            for key, failure in failures.items()
        }
        return {
            table.name: table.to_arrow({key: of_key.get(table.name, {}) for key, of_key in rows.items()})
            for table in self.tables
        }


def _failure(error: Exception) -> Failure:
    message = as_text(one_line(error))[:1000]
    if isinstance(error, PpiscaleError):
        return Failure("read" if isinstance(error, ReadError) else "input", message)
    if isinstance(error, MemoryError):
        return Failure("limit", "ran out of memory")
    return Failure("limit", f"unexpected {type(error).__name__}: {message}")


@cache
def _set_up(setup: Callable[[], object]) -> None:
    """The first process on a host compiles alone; the others wait, then read numba's cache together."""
    with Path(tempfile.gettempdir(), f"ppiscale-{os.getuid()}-setup.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fcntl.flock(lock, fcntl.LOCK_SH)
        setup()
    gc.freeze()  # numba's many objects would otherwise be walked again and again


def serve(descriptor: int) -> None:
    """Run batches until the worker goes away."""
    pipe = Connection(descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def announce(key: str | None) -> None:
        pipe.send(key)
        # Ends a hung item whose worker is no longer there to end it.
        signal.alarm(0 if key is None else math.ceil(limits.seconds) + 10)

    try:
        while True:
            pickled, failures, limits = pipe.recv()
            try:
                pipe.send(pickle.loads(pickled).run(failures, announce))
            except PpiscaleError as error:
                pipe.send(error)
            except Exception as error:
                pipe.send(PpiscaleError(f"a worker on {socket.gethostname()} failed: {error!r}"))
    except EOFError, ConnectionError:
        os._exit(0)
