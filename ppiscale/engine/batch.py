"""One batch's work, done inside the sandbox: compute each item, then write one part for each table."""

import fcntl
import gc
import os
import pickle
import socket
import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pyarrow as pa

from ppiscale.engine.protocol import ALL_KEYS, BatchResult, Failure, Returned
from ppiscale.errors import PpiscaleError, ReadError, as_text, one_line
from ppiscale.store.declare import Table, TableRows
from ppiscale.store.location import Location
from ppiscale.store.parts import write_part

VERSION = metadata.version("ppiscale")
UNSTORABLE = (pa.ArrowException, ValueError, TypeError, OverflowError)
FAILURES_IN_A_ROW = 2


@dataclass(frozen=True)
class Together:
    """A step's function that is far cheaper for many payloads at once, such as a database search.

    A batch is tried in one call, under one item's limits. If that fails, its items are tried alone, until
    FAILURES_IN_A_ROW show that no single item is to blame.
    """

    many: Callable[[list[Any]], list[TableRows]]

    def __call__(self, payload: Any) -> TableRows:
        return self.many([payload])[0]


@dataclass(frozen=True)
class Batch:
    location: Location
    tables: tuple[Table, ...]
    function: Callable[[Any], TableRows]
    failed: Callable[[Any, str], TableRows] | None
    setup: Callable[[], object] | None
    payloads: Mapping[str, Any]
    keep: Collection[str] = ()  # keys that get no rows if they fail
    version: str = field(default_factory=lambda: VERSION)  # the driver's

    def run(self, failures: dict[str, Failure], announce: Callable[[str | None], None]) -> BatchResult:
        """`failures` are the keys that killed earlier attempts."""
        if self.version != VERSION:
            raise PpiscaleError(
                f"{socket.gethostname()} has ppiscale {VERSION}, and the driver {self.version}"
            )
        if self.setup:
            _set_up(self.setup)
        rows = self._compute(failures, announce)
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

    def _compute(self, failures: dict[str, Failure], announce: Callable[[str], None]) -> dict[str, TableRows]:
        together = self.function if isinstance(self.function, Together) else None
        if together and not failures.pop(ALL_KEYS, None) and len(self.payloads) > 1:
            announce(ALL_KEYS)
            with suppress(Exception):  # it recurs below, with the key that it belongs to
                return dict(zip(self.payloads, together.many(list(self.payloads.values())), strict=True))
        rows: dict[str, TableRows] = {}
        streak: list[Failure] = []
        for key, payload in self.payloads.items():
            if together and len(streak) >= FAILURES_IN_A_ROW:
                failures.setdefault(key, streak[0])
            if key not in failures:
                announce(key)
                try:
                    rows[key] = self.function(payload)
                except Exception as error:
                    failures[key] = _failure(error)
            streak = [*streak[-FAILURES_IN_A_ROW:], failures[key]] if key in failures else []
        return rows

    def _to_arrow(self, rows: dict[str, TableRows], failures: dict[str, Failure]) -> dict[str, pa.Table]:
        rows = rows | {
            key: self.failed(self.payloads[key], failure.message)
            if self.failed and key not in self.keep
            else {}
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
    with (_users_folder() / "setup.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fcntl.flock(lock, fcntl.LOCK_SH)
        setup()
    gc.freeze()  # numba's many objects would otherwise be walked again and again


def _users_folder() -> Path:
    """One that this user's sandboxes share, unless someone else has taken its name or can write there."""
    own = Path(tempfile.gettempdir())
    shared = own.with_name(f"ppiscale-{os.getuid()}")
    with suppress(OSError):
        shared.mkdir(0o700, exist_ok=True)
        if (status := shared.lstat()).st_uid == os.getuid() and not status.st_mode & 0o077:
            return shared
    return own


def serve(descriptor: int) -> None:
    """Run batches, and plain functions, until the worker goes away."""
    pipe = Connection(descriptor)

    def run(work: Any, failures: dict[str, Failure]) -> object:
        if not callable(work):
            return work.run(failures, pipe.send)
        pipe.send(ALL_KEYS)
        return work()

    try:
        while True:
            pickled, failures = pipe.recv()
            try:
                pipe.send(Returned(run(pickle.loads(pickled), failures)))
            except PpiscaleError as error:
                pipe.send(error)
            except Exception as error:
                pipe.send(PpiscaleError(f"a worker on {socket.gethostname()} failed: {error!r}"))
    except EOFError, ConnectionError:
        os._exit(0)
