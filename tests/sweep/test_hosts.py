"""The documented cluster recipe on separate hosts, which are network namespaces made for the test.

They have no link to this machine's own network: the scheduler's namespace holds the bridge between them.
"""

import os
import shutil
import signal
import subprocess
import sys
import uuid
from contextlib import ExitStack, suppress

import psutil
import pytest
from sweep.harness import BIN, contents, environment, finish, wait_until

SCHEDULER = "10.0.0.1"
ADDRESS = f"tls://{SCHEDULER}:8786"
UNSEEN = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Dask gives up on a silent host after 30 s by default, and accepts no less than this.
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "11s"}


class Hosts(ExitStack):
    def __init__(self):
        super().__init__()
        self.prefix = f"ppiscale-test-{uuid.uuid4().hex[:8]}-"

    def add(self, host):
        subprocess.run(["ip", "netns", "add", self.prefix + host], check=True, capture_output=True)
        self.callback(subprocess.run, ["ip", "netns", "delete", self.prefix + host])
        self.ip(host, "link set lo up")

    def ip(self, host, command):
        subprocess.run(["ip", "-n", self.prefix + host, *command.split()], check=True, capture_output=True)

    def start(self, host, *command, env, **streams):
        process = subprocess.Popen(
            ["ip", "netns", "exec", self.prefix + host, *command], env=env, start_new_session=True, **streams
        )
        self.callback(self.stop, process)
        return process

    @staticmethod
    def stop(process):
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def hosts():
    if not shutil.which("ip"):
        pytest.skip("needs iproute2 to make network namespaces")
    with Hosts() as hosts:
        try:
            hosts.add("head")
            for command in "link add lan type bridge", f"addr add {SCHEDULER}/24 dev lan", "link set lan up":
                hosts.ip("head", command)
            for number, host in enumerate(("one", "two"), 2):
                hosts.add(host)
                hosts.ip("head", f"link add {host} type veth peer name eth0 netns {hosts.prefix}{host}")
                hosts.ip("head", f"link set {host} master lan up")
                hosts.ip(host, f"addr add 10.0.0.{number}/24 dev eth0")
                hosts.ip(host, "link set eth0 up")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"cannot make network namespaces here: {error.stderr.decode().strip()}")
        yield hosts


def test_a_run_over_tls_outlives_a_worker_that_is_cut_off(hosts, mirror, store, tmp_path, from_scratch):
    expected = from_scratch(mirror)
    subprocess.run([BIN / "ppiscale", "cluster-key", key := tmp_path / "cluster.yaml"], check=True)
    env, quiet = environment(DASK_CONFIG=str(key), **IMPATIENT), {"stderr": subprocess.DEVNULL}
    hosts.start(
        "head", BIN / "dask", "scheduler", "--protocol", "tls", "--host", SCHEDULER, *UNSEEN, env=env, **quiet
    )
    worker = [BIN / "dask", "worker", ADDRESS, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    logs = {host: tmp_path / f"{host}.log" for host in ("one", "two")}
    workers = {
        hosts.start(host, *worker, *UNSEEN, env=env, stderr=hosts.enter_context(log.open("w"))).pid: host
        for host, log in logs.items()
    }
    wait_until(
        lambda: all(f"Registered to: {ADDRESS}" in " ".join(log.read_text().split()) for log in logs.values())
    )

    (gate := mirror / "mmCIF/zh/.gate-4zhl.cif.gz").touch()
    run = [sys.executable, "-m", "sweep.harness", "run", mirror, "--store", store, "--scheduler", ADDRESS]
    running = hosts.start("head", *run, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    sandbox = psutil.Process(int(wait_until(gate.read_text)))
    (busy,) = (workers[parent.pid] for parent in sandbox.parents() if parent.pid in workers)
    hosts.ip("head", f"link set {busy} down")
    gate.unlink()  # it finishes its batch and writes the parts, but can tell nobody

    result = finish(running)
    assert result.returncode == 0, result.stderr
    assert contents(store) == expected
