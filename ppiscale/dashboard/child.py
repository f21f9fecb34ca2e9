"""Runs visitors' work in a child process under limits on time and memory, one piece at a time."""

import threading
from collections.abc import Callable

from ppiscale.engine.protocol import Limits
from ppiscale.engine.sandbox import Sandbox
from ppiscale.errors import PpiscaleError

WAIT_SECONDS = 2  # waiting longer would tie up the threads that serve the other pages


class Busy(PpiscaleError):
    pass


class Child:
    """The process is kept for the next piece of work. Only a call starts one, and none after `close`."""

    def __init__(self, busy_message: str) -> None:
        self.busy_message = busy_message
        self._turn = threading.Lock()
        self._state = threading.Lock()
        self._sandbox: Sandbox | None = None
        self._ticket: str | None = None
        self._cancelled: str | None = None
        self._closed = False

    def call[Result](
        self,
        function: Callable[[], Result],
        limits: Limits,
        ticket: str | None = None,
        wait: float = WAIT_SECONDS,
    ) -> Result:
        """Whoever knows the `ticket` can cancel the call."""
        if not self._turn.acquire(timeout=wait):
            raise Busy(self.busy_message)
        try:
            return self._start(ticket).call(function, limits)
        except PpiscaleError:
            if ticket and ticket == self._cancelled:
                raise PpiscaleError("Cancelled.") from None
            raise
        finally:
            with self._state:
                self._ticket = None
            self._turn.release()

    def cancel(self, ticket: str) -> None:
        with self._state:
            self._cancelled = ticket  # it may have overtaken its call
            if ticket == self._ticket:
                self._kill()

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._kill()
        with self._turn:
            if self._sandbox:
                self._sandbox.close()

    def _start(self, ticket: str | None) -> Sandbox:
        with self._state:
            if self._closed or (ticket and ticket == self._cancelled):
                raise PpiscaleError("The dashboard is stopping.")
            if not (self._sandbox and self._sandbox.alive):
                self._sandbox = Sandbox()
            self._ticket = ticket
            return self._sandbox

    def _kill(self) -> None:
        if self._sandbox:
            self._sandbox.process.kill()
            self._sandbox.process.wait()
