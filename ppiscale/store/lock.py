"""One writer at a time. A dead writer's lock blocks nobody."""

import fcntl
import json
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from ppiscale.store.location import Location, StoreError

LEASE_SECONDS = 300.0
LEASES = "leases"

Check = Callable[[], None]
"""Raises if the lock has been lost. Call it before publishing or deleting."""


class StoreBusyError(StoreError):
    def __init__(self, location: Location, holder: dict[str, Any]) -> None:
        who = f" (process {holder['pid']} on {holder['host']})" if holder else ""
        super().__init__(f"the store {location.url} is locked by another writer{who}")


def writer_lock(location: Location) -> AbstractContextManager[Check]:
    return _file_lock(location) if location.is_local else _lease(location)


@contextmanager
def _file_lock(location: Location) -> Iterator[Check]:
    """The kernel releases it when its holder dies."""
    with location.reporting("write to"):
        Path(location.url).mkdir(parents=True, exist_ok=True)
        file = Path(location.path("lock")).open("a+b", buffering=0)  # noqa: SIM115
    with file:
        with location.reporting("lock"):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StoreBusyError(location, json.loads(location.read("lock") or "{}")) from None
            with suppress(OSError):  # only a courtesy, and a full disk must not stop a clean-up
                file.truncate(0)
                file.write(_record(0))
        yield lambda: None


@contextmanager
def _lease(location: Location) -> Iterator[Check]:
    """The writer is whoever created the highest-numbered lease file, for as long as it renews it.

    Creation is conditional, so of two processes that find an expired lease only one makes the next.
    """
    earlier = list(location.sizes(LEASES))
    if earlier and _is_live(holder := json.loads(location.read(earlier[-1]) or "{}")):
        raise StoreBusyError(location, holder)
    name = f"{LEASES}/{int(Path(earlier[-1]).stem) + 1 if earlier else 1:012d}.json"
    with location.reporting("write to"):
        try:
            location.fs.pipe_file(location.path(name), _record(LEASE_SECONDS), mode="create")
        except FileExistsError:
            raise StoreBusyError(location, {}) from None
    location.delete(earlier)
    stop = threading.Event()

    def renew() -> None:
        while not stop.wait(LEASE_SECONDS / 10):
            with suppress(StoreError):
                location.write(name, _record(LEASE_SECONDS))

    def check() -> None:
        location.write(name, _record(LEASE_SECONDS))
        if max(location.sizes(LEASES)) != name:
            raise StoreError(f"another writer took over the store {location.url} while this one was stalled")

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield check
    finally:
        stop.set()
        renewer.join()
        with suppress(StoreError):
            location.write(name, _record(0))


def _record(seconds: float) -> bytes:
    return json.dumps(
        {"host": socket.gethostname(), "pid": os.getpid(), "expires": time.time() + seconds}
    ).encode()


def _is_live(holder: dict[str, Any]) -> bool:
    if holder.get("expires", 0) <= time.time():
        return False
    return holder["host"] != socket.gethostname() or psutil.pid_exists(holder["pid"])
