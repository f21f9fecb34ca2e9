"""jobs/ and deploy/: each file through its own validator, and the commands in them run for real."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import yaml
from sweep.harness import contents, environment, free_port, select, wait_until

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.store.draft import open_draft

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(name):
    return shutil.which(name, path=environment()["PATH"]) or pytest.skip(f"needs {name}")


def shell(*command, cwd=ROOT, **extra):
    return subprocess.run(
        command, env=environment(**extra), cwd=cwd, capture_output=True, text=True, timeout=300
    )


def here(command):
    return [word.replace("/opt/ppiscale", str(ROOT)) for word in command]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def background():
    processes = []
    yield lambda *command: processes.append(
        subprocess.Popen(command, env=environment(), stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    )
    for process in reversed(processes):
        process.terminate()
        process.wait()


@pytest.fixture
def night(mirror, store, tmp_path, background):
    """The nightly script's settings, with an rsync daemon that serves the examples."""
    config, port = tmp_path / "rsyncd.conf", free_port()
    owner = "uid = 0\ngid = 0\n" if os.getuid() == 0 else ""
    config.write_text(f"use chroot = no\nlog file = /dev/null\n{owner}[pdb]\npath = {mirror}/mmCIF\n")
    background(
        program("rsync"),
        "--daemon",
        "--no-detach",
        "--address=127.0.0.1",
        f"--port={port}",
        f"--config={config}",
    )
    wait_until(lambda: listens(port))
    return {
        "PPISCALE_UPSTREAM": f"rsync://127.0.0.1:{port}/pdb",
        "PPISCALE_MIRROR": str(tmp_path / "my copy"),
        "PPISCALE_STORE": str(store),
    }


@pytest.mark.parametrize(
    "command",
    [
        ["shellcheck", "jobs/nightly.sh", "deploy/slurm.sh"],
        ["hadolint", "deploy/Dockerfile"],
        ["kubernetes-validate", "--strict", "deploy/cronjob.yaml"],
        ["docker-compose", "-f", "deploy/compose.yaml", "--profile", "nightly", "config"],
    ],
    ids=lambda command: command[0],
)
def test_validators_accept_the_files(command):
    result = shell(program(command[0]), *command[1:])
    assert result.returncode == 0, result.stdout + result.stderr


def test_systemd_accepts_the_units(tmp_path):
    for unit in DEPLOY.glob("ppiscale.*"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/ppiscale", str(ROOT)))
    result = shell(program("systemd-analyze"), "verify", *tmp_path.glob("ppiscale.*"))
    assert result.returncode == 0 and "ppiscale" not in result.stderr, result.stderr


def test_the_nightly_script_and_its_exit_codes(night, mirror, store, scheduler, from_scratch):
    def nightly(**changed):
        return shell(ROOT / "jobs/nightly.sh", "--scheduler", scheduler, **night | changed)

    first = nightly()
    assert first.returncode == 0 and "New flags" in first.stdout, first.stderr
    (mirror / "mmCIF/a7/1a7g.cif.gz").unlink()
    (mirror / "mmCIF/a8/1a8o.cif.gz").write_bytes(b"")
    second = nightly()
    assert second.returncode == 0 and "0 new, 1 changed and 1 removed entries; 1 failed" in second.stdout
    expected = from_scratch(night["PPISCALE_MIRROR"])
    assert contents(store) == expected

    assert nightly(PPISCALE_UPSTREAM=f"rsync://127.0.0.1:{free_port()}/pdb").returncode == 10
    with open_draft(store, CATALOGUE):
        assert nightly(PPISCALE_UPSTREAM="").returncode == 75
    for file in list(mirror.glob("mmCIF/*/*"))[2:]:
        file.unlink()
    half_synced = nightly()
    assert half_synced.returncode == 11 and "disappeared" in half_synced.stderr
    assert contents(store) == expected


def test_the_commands_of_the_compose_file(night, store, background):
    services, port = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"], free_port()

    def command(service):
        return [
            word.replace("scheduler:8786", f"127.0.0.1:{port}") for word in here(services[service]["command"])
        ]

    background(*command("scheduler"), "--host", "127.0.0.1", "--port", str(port))
    wait_until(lambda: listens(port))
    background(*command("worker"))
    result = shell(*command("nightly"), **night)
    assert result.returncode == 0, result.stderr
    assert select(store, "SELECT DISTINCT status FROM entries") == [("ok",)]


def test_the_command_of_the_cron_job(night, store):
    _, job = yaml.safe_load_all((DEPLOY / "cronjob.yaml").read_text())
    (container,) = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    result = shell(*here(container["command"]), **night)
    assert result.returncode == 0, result.stderr
    assert select(store, "SELECT DISTINCT status FROM entries") == [("ok",)]


def test_the_slurm_script_with_a_stand_in_for_srun(mirror, store, tmp_path):
    program("openssl")
    (srun := tmp_path / "srun").write_text('#!/bin/sh\nexec "$@"\n')
    srun.chmod(0o755)
    (tmp_path / "job.toml").write_text('sources = ["mirror/pdb"]\nstore = "store"\nworker_wait = 60')
    path = os.pathsep.join([str(tmp_path), environment()["PATH"]])
    result = shell(
        DEPLOY / "slurm.sh", "job.toml", cwd=tmp_path, PATH=path, PPISCALE_SCHEDULER_HOST="127.0.0.1"
    )
    assert result.returncode == 0 and "tls://127.0.0.1" in result.stderr, result.stderr
    assert select(store, "SELECT count(*) FROM entries WHERE status = 'ok'") == [(3,)]
    assert not list(tmp_path.glob(".ppiscale-cluster*"))
