"""Keeps one broken TLS connection from ending the healthy ones of its thread.

CPython leaves a failed write in OpenSSL's error queue, and blames the thread's next idle connection for it
(https://github.com/python/cpython/issues/148594). Dask serves all its connections from one thread, so a
worker that left, or a stranger who knocked, could end a run.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any


def _clearing_errors[Result](method: Callable[..., Result]) -> Callable[..., Result]:
    @wraps(method)
    def call(*arguments: Any, **options: Any) -> Result:
        try:
            return method(*arguments, **options)
        except ssl.SSLWantReadError, ssl.SSLWantWriteError:
            raise
        except OSError:
            with suppress(ssl.SSLError):  # Python has no call that empties the queue, but this failure does
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("")
            raise

    return call


class IsolatedSocket(ssl.SSLSocket):
    read = _clearing_errors(ssl.SSLSocket.read)
    send = _clearing_errors(ssl.SSLSocket.send)
    do_handshake = _clearing_errors(ssl.SSLSocket.do_handshake)


def dask_setup(server: object = None) -> None:
    """Applies to this process's later connections. Dask calls it in a server that preloads this module."""
    ssl.SSLContext.sslsocket_class = IsolatedSocket
