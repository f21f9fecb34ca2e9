"""jobs/ and deploy/: each file through its own validator, and the commands in them run for real."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import yaml
from sweep.harness import assert_lets_no_stranger_in, contents, environment, free_port, select, wait_until

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.store.draft import open_draft
from ppiscale.store.lock import LEASE_SECONDS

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


def test_the_nightly_script_and_its_exit_codes(night, mirror, store, scheduler):
    def nightly(**changed):
        return shell(ROOT / "jobs/nightly.sh", "--scheduler", scheduler, **night | changed)

    first = nightly()
    assert first.returncode == 0 and "New flags" in first.stdout, first.stderr
    (mirror / "mmCIF/a7/1a7g.cif.gz").unlink()
    (mirror / "mmCIF/a8/1a8o.cif.gz").write_bytes(b"")
    second = nightly()
    assert second.returncode == 0 and "0 new, 1 changed and 1 removed entries; 1 failed" in second.stdout
    expected = contents(store)

    assert nightly(PPISCALE_UPSTREAM=f"rsync://127.0.0.1:{free_port()}/pdb").returncode == 10
    with open_draft(store, CATALOGUE):
        assert nightly(PPISCALE_UPSTREAM="").returncode == 75
    for file in list(Path(night["PPISCALE_MIRROR"]).glob("mmCIF/*/*"))[2:]:
        file.unlink()
    half_synced = nightly(PPISCALE_UPSTREAM="")
    assert half_synced.returncode == 11 and "disappeared" in half_synced.stderr
    assert contents(store) == expected


@pytest.fixture
def sync(night, tmp_path):
    """The nightly script with an idle `ppiscale`. Returns its exit code and the mirror's files."""
    (stand_in := tmp_path / "bin/ppiscale").parent.mkdir()
    stand_in.symlink_to(program("true"))
    path, copy = (
        os.pathsep.join([str(stand_in.parent), environment()["PATH"]]),
        Path(night["PPISCALE_MIRROR"]),
    )

    def synced(*arguments):
        code = shell(ROOT / "jobs/nightly.sh", *arguments, **night, PATH=path).returncode
        return code, {str(file.relative_to(copy)) for file in copy.glob("[!.]*/**/*.gz")}

    return synced


def test_an_emptied_upstream_deletes_nothing_however_often_it_is_tried(sync, mirror):
    _, whole = sync()
    first, second, *others = sorted(mirror.glob("mmCIF/*"))
    shutil.rmtree(first)
    code, less_one = sync()
    assert code == 0 and len(whole - less_one) == 1
    for folder in others:
        shutil.rmtree(folder)
    second.rename(aside := mirror / "aside")
    assert sync() == sync() == (10, less_one)
    aside.rename(second)
    assert sync("--max-removed", "3") == (10, less_one)
    assert [
        len(files) for _, files in (sync("--max-removed", str(len(others))), sync("--max-removed=0"))
    ] == [1, 1]


def test_the_entry_level_archive_is_synced_without_its_other_files(sync, mirror):
    sync()
    wanted = set()
    for file in sorted(mirror.glob("mmCIF/*/*")):
        entry = file.parent / f"pdb_0000{file.name[:4]}"
        for other in (
            "structures/{}.pdb",
            "structures/{}-sf.cif",
            "structures/{}.xml",
            "assemblies/{}-assembly1.cif",
        ):
            (companion := entry / f"{other.format(entry.name)}.gz").parent.mkdir(parents=True, exist_ok=True)
            companion.touch()
        file.rename(mirror / file.name)
        wanted.add(f"entries/{file.parent.name}/{entry.name}/structures/{entry.name}.cif.gz")
    code, half_way = sync()
    assert code == 10 and len(half_way) == len(wanted) and all(name.startswith("mmCIF") for name in half_way)
    for name in wanted:
        (mirror / name[-11:]).rename(mirror / name.replace("entries", "mmCIF"))
    assert sync() == (0, wanted)
    shutil.rmtree(mirror / "mmCIF/a7")
    assert sync() == (0, {name for name in wanted if "1a7g" not in name})


def test_the_commands_of_the_compose_file(night, store, background, tmp_path, monkeypatch):
    text = (DEPLOY / "compose.yaml").read_text().replace("/etc/ppiscale", str(tmp_path))
    services, port = yaml.safe_load(text)["services"], free_port()
    (key,) = {service["environment"]["DASK_CONFIG"] for service in services.values()}
    monkeypatch.setenv("DASK_CONFIG", key)

    def command(service):
        return [
            word.replace("scheduler:8786", f"127.0.0.1:{port}") for word in here(services[service]["command"])
        ]

    assert shell(*command("key")).returncode == 0 and Path(key).stat().st_mode & 0o077 == 0
    background(*command("scheduler"), "--host", "127.0.0.1", "--port", str(port))
    wait_until(lambda: listens(port))
    background(*command("worker"))
    assert_lets_no_stranger_in(port)
    result = shell(*command("nightly"), **night)
    assert result.returncode == 0, result.stderr
    assert select(store, "SELECT DISTINCT status FROM entries") == [("ok",)]


def test_the_command_of_the_cron_job(night, store):
    _, job, _ = yaml.safe_load_all((DEPLOY / "cronjob.yaml").read_text())
    pauses = [min(10 * 2**retry, 360) for retry in range(job["spec"]["jobTemplate"]["spec"]["backoffLimit"])]
    assert sum(pauses) > LEASE_SECONDS
    (container,) = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    result = shell(*here(container["command"]), **night)
    assert result.returncode == 0, result.stderr
    assert select(store, "SELECT DISTINCT status FROM entries") == [("ok",)]


def test_the_slurm_script_with_a_stand_in_for_srun(mirror, store, tmp_path):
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
