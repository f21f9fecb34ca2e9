"""One writer at a time. A dead writer's lock blocks nobody."""

import fcntl
import json
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from fsspec import available_protocols

from ppiscale.store.location import Location, StoreError

LEASE_SECONDS = 300.0
LEASES = "leases"
# Object stores show a file whole or not at all. FTP, SFTP, SMB and the like write in place.
ATOMIC_PROTOCOLS = ("s3", "s3a", "gs", "gcs", "az", "abfs")

Check = Callable[[], None]
"""Raises if the lock has been lost. Call it before publishing or deleting."""


class StoreBusyError(StoreError):
    """Another writer has the store; trying again later is enough."""


def _busy(location: Location, holder: dict[str, Any]) -> StoreBusyError:
    who = f" (process {holder['pid']} on {holder['host']})" if holder else ""
    return StoreBusyError(f"the store {location.url} is locked by another writer{who}")


def check_can_write_atomically(location: Location) -> None:
    """Before any request, so that a file system that will not do is never even contacted."""
    protocol = location.url.partition("://")[0]
    if not location.is_local and protocol not in ATOMIC_PROTOCOLS:
        if "::" not in protocol and protocol not in available_protocols():
            raise StoreError(f"{location.url}: Protocol not known: {protocol}")
        raise StoreError(
            f"the file system of {location.url} cannot replace a file atomically, so a crash could ruin the "
            f"store: use a folder, or one of {', '.join(f'{name}://' for name in ATOMIC_PROTOCOLS)}"
        )


def writer_lock(location: Location) -> AbstractContextManager[Check]:
    check_can_write_atomically(location)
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
                raise _busy(location, _holder(location, "lock")) from None
            with suppress(OSError):  # only a courtesy, and a full disk must not stop a clean-up
                file.truncate(0)
                file.write(_record(0))

        def check() -> None:
            path = Path(location.path("lock"))
            if not path.exists() or not os.path.samestat(path.stat(), os.fstat(file.fileno())):
                raise StoreBusyError(f"{path} was deleted, so another writer may have taken over the store")

        yield check


@contextmanager
def _lease(location: Location) -> Iterator[Check]:
    """The writer is whoever created the highest-numbered lease file, for as long as it renews it.

    Creation is conditional, so of two processes that find an expired lease only one makes the next.
    """
    earlier = _leases(location)
    if earlier and _is_live(holder := _holder(location, earlier[-1])):
        raise _busy(location, holder)
    name = f"{LEASES}/{int(Path(earlier[-1]).stem) + 1 if earlier else 1:012d}.json"
    # A slow process can create a number again that later writers have used and deleted.
    if not _create(location, name) or _leases(location)[-1:] != [name]:
        raise _busy(location, {})
    if _create(location, name):
        location.delete([name])
        raise StoreError(
            f"the server of {location.url} ignores conditional writes, so the lock cannot be taken "
            "atomically and two writers could ruin the store"
        )
    location.delete(earlier)
    stop = threading.Event()

    def renew() -> None:
        while not stop.wait(LEASE_SECONDS / 10):
            with suppress(StoreError):
                location.write(name, _record(LEASE_SECONDS))

    def check() -> None:
        location.write(name, _record(LEASE_SECONDS))
        if _leases(location)[-1:] != [name]:
            raise StoreBusyError(
                f"another writer took over the store {location.url} while this one was stalled"
            )

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield check
    finally:
        stop.set()
        renewer.join()
        with suppress(StoreError):
            location.write(name, _record(0))


def _leases(location: Location) -> list[str]:
    return [name for name in location.sizes(LEASES) if re.fullmatch(rf"{LEASES}/\d{{12}}\.json", name)]


def _create(location: Location, name: str) -> bool:
    """False if another writer has made the file, or is making it."""
    with location.reporting("write to"):
        try:
            location.fs.pipe_file(location.path(name), _record(LEASE_SECONDS), mode="create")
        except FileExistsError:
            return False
        except OSError as error:
            # s3fs turns only one wording of 412 into FileExistsError, and no 409.
            response = getattr(error.__cause__, "response", None) or {}
            if response.get("ResponseMetadata", {}).get("HTTPStatusCode") in (409, 412):
                return False
            raise
    return True


def _holder(location: Location, name: str) -> dict[str, Any]:
    """Empty if the record is damaged."""
    try:
        record = json.loads(location.read(name) or b"")
        return {"host": record["host"], "pid": int(record["pid"]), "expires": float(record["expires"])}
    except ValueError, KeyError, TypeError:
        return {}


def _record(seconds: float) -> bytes:
    return json.dumps(
        {"host": socket.gethostname(), "pid": os.getpid(), "expires": time.time() + seconds}
    ).encode()


def _is_live(holder: dict[str, Any]) -> bool:
    if holder.get("expires", 0) <= time.time():
        return False
    return holder["host"] != socket.gethostname() or psutil.pid_exists(holder["pid"])
