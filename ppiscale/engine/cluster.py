"""The Dask side of a run: a local cluster or somebody's scheduler, kept just busy."""

import logging
import queue
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ppiscale.errors import PpiscaleError, one_line

if TYPE_CHECKING:
    from distributed import Client, Security

Label = TypeVar("Label")

CONNECT_SECONDS = 10
ATTEMPTS = 3  # for a whole batch, which fails only through the store or the cluster
LOOPBACK = "127.0.0.1"
LOCAL_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.preload": ["ppiscale.engine.tls"],
    "distributed.scheduler.allowed-failures": 10,
}


def _throwaway_security() -> Security:
    from distributed import Security

    from ppiscale.engine.keys import new_key

    key, certificate = new_key()
    roles = ("scheduler", "worker", "client")
    return Security(
        require_encryption=True,
        tls_ca_file=certificate,
        **{f"tls_{role}_key": key for role in roles},
        **{f"tls_{role}_cert": certificate for role in roles},
    )


class Cluster(ExitStack):
    """Starts or connects on first use, so that a night with no work needs no workers."""

    def __init__(self, workers: int | None, scheduler: str | None, wait_seconds: float) -> None:
        super().__init__()
        self.workers, self.scheduler, self.wait_seconds = workers, scheduler, wait_seconds
        self.most_useful: int | None = None  # a local cluster starts with no more workers than this

    @cached_property
    def client(self) -> Client:
        import dask
        from distributed import Client, LocalCluster

        from ppiscale.engine import tls

        tls.dask_setup()
        # What goes wrong is reported once, by us, and not as pages of Dask's tracebacks.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        if self.scheduler is not None:
            return self.enter_context(self._connect(self.scheduler))
        self.enter_context(dask.config.set(LOCAL_SETTINGS))
        # Loopback is open to every user of the host, and whoever joins a cluster can run code on it.
        security = _throwaway_security()
        local = LocalCluster(
            n_workers=min(self._local_size(), self.most_useful or self._local_size()),
            threads_per_worker=1,
            host=LOOPBACK,
            protocol="tls://",
            security=security,
            local_directory=self.enter_context(tempfile.TemporaryDirectory(prefix="ppiscale-")),
            dashboard_address=f"{LOOPBACK}:0",
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # the sandbox keeps to the job's limit
            silence_logs=logging.CRITICAL,
        )
        return self.enter_context(Client(self.enter_context(local), security=security, set_as_default=False))

    def threads(self) -> int:
        """How many tasks can run at once; waits for the first worker."""
        deadline = time.monotonic() + self.wait_seconds
        while not (threads := sum(self._ask(self.client.nthreads).values())):
            if time.monotonic() > deadline:
                raise PpiscaleError(f"{self._name()} has had no workers for {self.wait_seconds:g} s")
            time.sleep(0.2)
        return threads

    def map(
        self, function: Callable[..., Any], tasks: Callable[[int], tuple[Label, tuple[Any, ...]] | None]
    ) -> Iterator[tuple[Label, Any]]:
        """Yield `(label, function(*arguments))` as they finish.

        `tasks(threads)` gives the next label and arguments, or None. It is asked only when a thread is
        free, so that the driver's memory stays flat and no task waits behind a slow one.
        """
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, tuple[Label, tuple[Any, ...], int]] = {}

        def submit(label: Label, arguments: tuple[Any, ...], attempt: int) -> None:
            future = self._ask(lambda: self.client.submit(function, *arguments, pure=False))
            running[future] = label, arguments, attempt
            future.add_done_callback(finished.put)

        threads, counted = self.threads(), time.monotonic()
        while True:
            if time.monotonic() - counted > 1:
                threads, counted = self.threads(), time.monotonic()
            while len(running) < threads and (task := tasks(threads)):
                submit(*task, attempt=1)
            if not running:
                return
            try:
                future = finished.get(timeout=1)
            except queue.Empty:
                continue
            label, arguments, attempt = running.pop(future)
            try:
                result = future.result(timeout=CONNECT_SECONDS)
            except Exception as error:
                self._ask(self.client.nthreads)
                if attempt == ATTEMPTS:
                    cause = (
                        error
                        if isinstance(error, PpiscaleError)
                        else f"a batch failed on {self._name()}: {error!r}"
                    )
                    raise PpiscaleError(" ".join(str(cause).split())) from error
                time.sleep(attempt / 2)
                submit(label, arguments, attempt + 1)
            else:
                yield label, result

    def _local_size(self) -> int:
        from dask.system import CPU_COUNT

        return self.workers or CPU_COUNT

    def grow(self, useful: int) -> None:
        """Say how many workers the coming step could keep busy."""
        if "client" in vars(self) and self.scheduler is None and useful > (self.most_useful or useful):
            self.client.cluster.scale(min(self._local_size(), useful))
        self.most_useful = max(self.most_useful or 0, useful)

    def _connect(self, scheduler: str) -> Client:
        from distributed import Client

        is_file = "://" not in scheduler and (":" not in scheduler or "/" in scheduler)
        deadline = time.monotonic() + CONNECT_SECONDS
        while is_file and not Path(scheduler).is_file():  # Dask itself would wait for ever
            if time.monotonic() > deadline:
                raise PpiscaleError(
                    f"cannot reach the Dask scheduler: there is no scheduler file {scheduler}"
                )
            time.sleep(0.2)
        try:
            where = {"scheduler_file" if is_file else "address": scheduler}
            return Client(**where, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise PpiscaleError(
                f"cannot reach the Dask scheduler at {scheduler}: {one_line(error)}"
            ) from error

    def _ask(self, request: Callable[[], Any]) -> Any:
        try:
            if self.client.status != "running":
                raise ConnectionError("the connection closed")
            return request()
        except Exception as error:
            raise PpiscaleError(
                f"lost {self._name()}: {one_line(error)}; the next run resumes from here"
            ) from error

    def _name(self) -> str:
        return f"the Dask scheduler at {self.scheduler}" if self.scheduler else "the local Dask cluster"
