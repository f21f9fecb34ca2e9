"""Runs the dashboard until it is interrupted."""

import logging
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import waitress

from ppiscale.dashboard.app import close_app, create_app
from ppiscale.dashboard.check import MAX_UPLOAD_BYTES
from ppiscale.dashboard.guard import check_exposure
from ppiscale.dashboard.live import LiveStore
from ppiscale.dashboard.lockdown import warm_up
from ppiscale.dashboard.sql import LIMITS
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.verdicts.thresholds import load_thresholds

THREADS = 8


def serve(store: LiveStore, host: str, port: int, token: str | None, announce: Callable[[str], None]) -> None:
    check_exposure(host, token)
    load_thresholds(store.thresholds, store.models_dir)  # a misspelt name stops the command
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host = "127.0.0.1" if host == "localhost" else host
    app = create_app(store, token)
    try:
        server = waitress.create_server(
            app, host=host, port=port, threads=THREADS, max_request_body_size=2 * MAX_UPLOAD_BYTES
        )
    except (OSError, ValueError) as error:
        raise PpiscaleError(f"cannot listen on {host}, port {port}: {one_line(error)}") from error
    stop = threading.Event()
    follower = threading.Thread(target=store.follow, args=[stop], daemon=True)

    def interrupt(number: int, frame: object) -> None:
        if not stop.is_set():
            stop.set()  # while the store loads, DuckDB can turn the exception into one of its own
            close_app(app)  # first, or waitress would wait for the children's work
        raise KeyboardInterrupt

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, interrupt)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(app.config["QUERIES"].call, warm_up, LIMITS)
        store.refresh()
    if stop.is_set():
        return
    if store.problem:
        announce(f"Waiting for the store: {store.problem}")
    follower.start()
    address = f"[{host}]" if ":" in host else host
    port = getattr(server, "effective_port", port)
    with suppress(KeyboardInterrupt):
        announce(f"The dashboard is at http://{address}:{port}/ (Ctrl+C stops it)")
        server.run()
    follower.join()
