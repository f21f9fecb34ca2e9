"""Real components on loopback, and ways to make a run go wrong.

`python harness.py ARGS` is `ppiscale ARGS`, except that files which start with a magic word misbehave,
and that `KILL_AT=<regex>:<n>` sends the process SIGKILL just before its nth write or deletion in the store
whose path matches (a negative n: just after).
"""

import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from ppiscale.catalogue.connection import open_store
from ppiscale.catalogue.declared import TABLES, VIEWS

TESTS = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
HISTORY = {"runs", "entry_changes", "flag_changes"}


def environment(**extra):
    """Dummy credentials and no metadata look-ups, so that nothing here can reach a real account."""
    own = {key: value for key, value in os.environ.items() if not key.startswith(("AWS_", "PPISCALE_"))}
    return own | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join([str(TESTS), str(TESTS.parent)]),
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
        **extra,
    }


def start(*arguments, **extra):
    command = [sys.executable, "-m", "sweep.harness", *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment(**extra), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def finish(process):
    stdout, stderr = process.communicate(timeout=300)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def ppiscale(*arguments, **extra):
    return finish(start(*arguments, **extra))


def assert_one_line_error(result, cause):
    assert result.returncode not in (0, -signal.SIGKILL)
    assert len(result.stderr.splitlines()) == 1 and re.search(cause, result.stderr), result.stderr


def select(store, sql):
    with open_store(store) as connection:
        return connection.execute(sql).fetchall()


def contents(store):
    """Every table and view that does not depend on the order in which the store was built."""
    with open_store(store) as connection:
        names = sorted({*TABLES, *VIEWS} - HISTORY)
        return {name: connection.execute(f"FROM {name} ORDER BY ALL").fetchall() for name in names}


def copy_mirror(examples, folder):
    return Path(shutil.copytree(examples / "mirror", folder))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def assert_lets_no_stranger_in(port):
    """Dask greets whoever may use a port. A client without the key must get no greeting, and no web page."""

    def connection():
        return socket.create_connection(("127.0.0.1", port), timeout=30)

    with connection() as plain, suppress(ConnectionError):
        plain.sendall(b"GET /health HTTP/1.0\r\n\r\n")
        if (answer := plain.recv(4096)).startswith(b"HTTP/"):
            assert b" 404 " in answer
            return
        assert answer[:1] in (b"", b"\x15")  # silence, or a TLS alert
    no_key = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    no_key.check_hostname, no_key.verify_mode = False, ssl.CERT_NONE
    with connection() as plain, suppress(ssl.SSLError, ConnectionError), no_key.wrap_socket(plain) as secure:
        assert secure.recv(4096) == b""


class DaskCluster:
    """`dask scheduler` and `dask worker` as processes of their own."""

    def __init__(self, folder, workers=2, **extra):
        self.file = folder / "scheduler.json"
        self.folder, self.extra, self.processes = folder, extra, []
        self.scheduler = self.launch("scheduler", "--port", "0")
        self.workers = [self.add_worker() for _ in range(workers)]
        wait_until(lambda: self.file.exists() and self.file.read_text().strip().endswith("}"))

    def add_worker(self):
        return self.launch("worker", "--nthreads", "1", "--no-nanny", "--local-directory", self.folder)

    def launch(self, *arguments):
        common = ["--host", "127.0.0.1", "--scheduler-file", self.file, "--no-dashboard"]
        command = [BIN / "dask", *arguments, *common, "--dashboard-address", "127.0.0.1:0"]
        self.processes.append(
            subprocess.Popen(
                command, env=environment(**self.extra), stderr=subprocess.DEVNULL, start_new_session=True
            )
        )
        return self.processes[-1]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def misbehaving_measure(file, **options):
    from ppiscale.stages.geometry import stage as geometry_stage

    path = Path(file.path)
    word = path.read_bytes()[:5] if path.is_file() else b""
    if word == b"CRASH":
        os.kill(os.getpid(), signal.SIGSEGV)
    if word == b"HANGS":
        re.match(r"(a*)*b", "a" * 100)  # holds the GIL, as a parser would
    if word == b"GROWS":
        hoard = []
        while len(hoard) < 200:
            hoard.append(b"x" * 20_000_000)
            time.sleep(0.005)
    if word == b"WRONG":
        return {"entries": {"n_chains": ["many"]}}
    # While `.gate-<name>` lies beside a file, its worker leaves its pid in it and waits.
    gate = path.with_name(f".gate-{path.name}")
    if path.is_absolute() and gate.exists():
        gate.write_text(str(os.getpid()))
        wait_until(lambda: not gate.exists())
    return geometry_stage.measure_file(file, **options)


def _arm(pattern, n):
    from ppiscale.store.location import Location

    seen = 0

    def tripwire(name, is_after):
        nonlocal seen
        if re.match(pattern, name) and is_after == (n < 0):
            seen += 1
            if seen == abs(n):
                os.kill(os.getpid(), signal.SIGKILL)

    def write(self, name, data, write=Location.write):
        tripwire(name, False)
        write(self, name, data)
        tripwire(name, True)

    def delete(self, names, delete=Location.delete):
        for name in names:
            tripwire(f"delete {name}", False)
            delete(self, [name])

    Location.write, Location.delete = write, delete


if __name__ == "__main__":
    from sweep import harness

    from ppiscale.cli import main

    if "run" in sys.argv:
        from ppiscale.engine import steps
        from ppiscale.stages.geometry import stage as geometry_stage

        geometry_stage.measure_file = harness.misbehaving_measure
        steps.LARGEST_BATCH = 3
    if kill_at := os.environ.get("KILL_AT"):
        pattern, _, n = kill_at.rpartition(":")
        _arm(pattern, int(n))
    main()
