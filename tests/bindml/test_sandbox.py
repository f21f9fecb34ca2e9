import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import cloudpickle
import psutil
import pytest

from ppiscale.engine.batch import Batch, Together
from ppiscale.engine.protocol import Limits
from ppiscale.engine.sandbox import Sandbox, run_batch
from ppiscale.errors import PpiscaleError


def start_program(record, megabytes=0):
    """Like a search: a temporary folder, and another program that does the work."""
    code = f"import time; hoard = b'x' * {megabytes} * 10**6; time.sleep(300)"
    program = subprocess.Popen([sys.executable, "-c", code])
    record.write_text(f"{program.pid} {tempfile.mkdtemp()}")
    program.wait()


def is_gone(record):
    pid, folder = record.read_text().split()
    with suppress(psutil.NoSuchProcess):
        if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
            return False
    return not Path(folder).parent.exists()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)


def in_child(name, *arguments):
    """This module's function, under the name by which another process can import it."""
    return partial(getattr(__import__("test_sandbox"), name), *arguments)


def test_a_call_returns_its_value_or_its_error_and_the_child_serves_again():
    with closing(Sandbox()) as sandbox:
        with pytest.raises(PpiscaleError, match="ZeroDivisionError"):
            sandbox.call(partial(divmod, 1, 0), Limits(60, 1))
        assert sandbox.call(os.getpid, Limits(60, 1)) == sandbox.process.pid
    assert not sandbox.alive


@pytest.mark.parametrize(
    ("megabytes", "limits", "cause"),
    [(0, Limits(2, 4), "timed out after 2 s"), (600, Limits(60, 0.5), "more than 0.5 GB")],
)
def test_a_started_program_shares_the_limits_and_the_end(tmp_path, megabytes, limits, cause):
    with pytest.raises(PpiscaleError, match=cause):
        Sandbox().call(in_child("start_program", tmp_path / "record", megabytes), limits)
    assert eventually(lambda: is_gone(tmp_path / "record"))


def test_nothing_outlives_a_killed_owner(tmp_path):
    record = tmp_path / "record"
    code = (
        "from test_sandbox import *; "
        f"Sandbox().call(partial(start_program, Path({str(record)!r})), Limits(300, 4))"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as owner:
        started = eventually(lambda: record.exists() and record.read_text())
        owner.kill()
    assert started and eventually(lambda: is_gone(record))


def slow_search(log, queries):
    with log.open("a") as file:
        print(len(queries), file=file)
    if "slow" in queries:
        time.sleep(300)
    return [{} for _ in queries]


@pytest.mark.parametrize(
    ("queries", "calls", "failed"),
    [
        (["quick"] * 9, ["9"], set()),
        (["slow", "quick", "quick"], ["3", "1", "1", "1"], {"0"}),
        (["slow"] * 9, ["9", "1", "1"], set("012345678")),
    ],
)
def test_a_slow_search_is_not_repeated_for_every_key(tmp_path, queries, calls, failed):
    function = Together(in_child("slow_search", tmp_path / "log"))
    batch = Batch(None, (), function, None, None, {str(n): query for n, query in enumerate(queries)})
    result = run_batch(cloudpickle.dumps(batch), Limits(1, 4))
    assert (tmp_path / "log").read_text().split() == calls
    assert result.failures.keys() == failed
