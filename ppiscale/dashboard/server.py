"""Runs the dashboard until it is interrupted."""

import logging
import signal
import threading
from collections.abc import Callable
from contextlib import closing

import waitress

from ppiscale.dashboard.app import MAX_REQUEST_BYTES, create_app
from ppiscale.dashboard.guard import check_exposure
from ppiscale.dashboard.live import LiveStore
from ppiscale.dashboard.sandbox import Sandbox
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.verdicts.thresholds import load_thresholds

THREADS = 8


def serve(store: LiveStore, host: str, port: int, token: str | None, announce: Callable[[str], None]) -> None:
    check_exposure(host, token)
    load_thresholds(store.thresholds, store.models_dir)  # a misspelt name stops the command
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host = "127.0.0.1" if host == "localhost" else host
    with closing(Sandbox()) as sandbox:
        try:
            server = waitress.create_server(
                create_app(store, sandbox, token),
                host=host,
                port=port,
                threads=THREADS,
                max_request_body_size=10 * MAX_REQUEST_BYTES,
            )
        except (OSError, ValueError) as error:
            raise PpiscaleError(f"cannot listen on {host}, port {port}: {one_line(error)}") from error
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # a service manager stops it like Ctrl+C
        sandbox.warm_up()
        store.refresh()
        if store.problem:
            announce(f"Waiting for the store: {store.problem}")
        stop = threading.Event()
        follower = threading.Thread(target=store.follow, args=[stop], daemon=True)
        follower.start()
        address = f"[{host}]" if ":" in host else host
        port = getattr(server, "effective_port", port)
        announce(f"The dashboard is at http://{address}:{port}/ (Ctrl+C stops it)")
        server.run()
        stop.set()
        follower.join()
