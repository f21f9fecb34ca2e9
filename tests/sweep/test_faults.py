"""After each disturbance the store is whole, and the next run ends with the tables of an undisturbed one."""

import gzip
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from sweep.harness import (
    DaskCluster,
    assert_lets_no_stranger_in,
    assert_one_line_error,
    contents,
    finish,
    ppiscale,
    select,
    start,
    wait_until,
)

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.engine import batch
from ppiscale.errors import PpiscaleError
from ppiscale.stages.geometry import stage as geometry_stage
from ppiscale.store.journal import pending_receipts
from ppiscale.sweep.repair import repair
from ppiscale.sweep.run import run

RUN_KILLS = [
    "journal:1",
    "journal:-2",
    "parts/keys:1",
    "parts/assembly_scores:-1",
    "parts/runs:1",
    "manifest:1",
]
PUBLISHED_KILLS = ["manifest:-1", "delete journal:2"]
COMPACTION_KILLS = ["parts/interfaces:-1", "manifest:1", "manifest:-1", "delete parts:3"]


def hold(file):
    gate = file.with_name(f".gate-{file.name}")
    gate.touch()
    return gate


def test_sigkill_at_twelve_points(sweep, scheduler, mirror, tmp_path, from_scratch):
    yesterday = tmp_path / "yesterday"
    sweep(mirror, store=yesterday)
    files = sorted(mirror.glob("mmCIF/*/*"))
    files[0].unlink()
    for file in files[1:8]:
        shutil.copy(files[-1], file)
    old, new = contents(yesterday), from_scratch(mirror)

    for point in RUN_KILLS + PUBLISHED_KILLS:
        store = shutil.copytree(yesterday, tmp_path / f"run {point.replace('/', ' ')}")
        killed = ppiscale("run", mirror, "--store", store, "--scheduler", scheduler, KILL_AT=point)
        assert killed.returncode == -signal.SIGKILL, (point, killed.stderr)
        assert contents(store) == (old if point in RUN_KILLS else new), point
        finished = {path.name for path in store.glob("parts/interfaces/*")}
        n_receipts = len(pending_receipts(open_snapshot(store)))
        summary = sweep(mirror, store=store)
        assert contents(store) == new, point
        assert summary.run["n_resumed_batches"] == n_receipts
        assert select(store, "SELECT sum(n_changed), sum(n_removed) FROM runs") == [(7, 1)], point
        if not point.startswith("journal"):  # every batch had finished, so none is done again
            assert {path.name for path in store.glob("parts/interfaces/*")} == finished, point

    for point in COMPACTION_KILLS:
        copy = shutil.copytree(store, tmp_path / f"compact {point.replace('/', ' ')}")
        killed = ppiscale("compact", "--store", copy, "--keep-hours", 0, KILL_AT=point)
        assert killed.returncode == -signal.SIGKILL, (point, killed.stderr)
        assert contents(copy) == new, point
    assert ppiscale("compact", "--store", copy, "--keep-hours", 0).returncode == 0
    assert contents(copy) == new
    assert {str(path.relative_to(copy)) for path in copy.glob("parts/*/*")} == open_snapshot(
        copy
    ).manifest.files()


def test_finished_batches_survive_compaction_and_a_changed_file(
    sweep, scheduler, mirror, store, from_scratch
):
    sweep(mirror / "pdb")
    ppiscale("run", mirror, "--store", store, "--scheduler", scheduler, KILL_AT="journal:-3")
    assert ppiscale("compact", "--store", store, "--keep-hours", 0).returncode == 0
    shutil.copy(mirror / "mmCIF/gb/1gbt.cif.gz", mirror / "mmCIF/a8/1a8o.cif.gz")
    (mirror / "mmCIF/a7/1a7g.cif.gz").unlink()
    assert sweep(mirror).run["n_resumed_batches"] == 3
    assert contents(store) == from_scratch(mirror)


def test_a_killed_worker_then_a_killed_scheduler(sweep, mirror, store, tmp_path, from_scratch):
    expected = from_scratch(mirror)
    gate = hold(mirror / "mmCIF/zh/4zhl.cif.gz")
    with DaskCluster(tmp_path) as cluster:
        running = start("run", mirror, "--store", store, "--scheduler", cluster.file)
        worker = psutil.Process(int(wait_until(gate.read_text))).parent()
        assert worker.pid in [process.pid for process in cluster.workers]
        second = ppiscale("run", mirror, "--store", store)
        assert_one_line_error(second, f"locked by another writer .process {running.pid}")
        assert second.returncode == 75
        worker.kill()
        gate.unlink()
        assert finish(running).returncode == 0
        assert contents(store) == expected

        gate.touch()
        running = start("run", mirror, "--store", tmp_path / "other", "--scheduler", cluster.file)
        wait_until(gate.read_text)
        cluster.scheduler.kill()
        assert_one_line_error(finish(running), "lost the Dask scheduler")
        gate.unlink()
    assert sweep(mirror, store=tmp_path / "other").run["n_resumed_batches"] > 0
    assert contents(tmp_path / "other") == expected


def test_a_bad_entry_takes_no_other_with_it(sweep, scheduler, mirror, store, tmp_path, from_scratch):
    expected = from_scratch(mirror)
    whole = (mirror / "mmCIF/a8/1a8o.cif.gz").read_bytes()
    water = b"HETATM    1  O   HOH A   1       0.000   0.000   0.000  1.00 10.00           O\n"
    cases = {
        "1a80.cif": (b"CRASH", "crashed its worker (Segmentation fault"),
        "1a81.cif": (b"HANGS", "timed out after 4 s"),
        "1a82.cif": (b"GROWS", "more than 0.7 GB"),
        "1a83.cif": (b"WRONG", "unexpected"),
        "empty.cif": (b"", "empty"),
        "cut.cif.gz": (whole[:5000], "truncated"),
        "letter.pdb.gz": (gzip.compress(b"Dear reader,\n"), "not a structure"),
        "huge.cif": (b"#" * 1_000_001, "limit (max_file_mb)"),
        os.fsdecode(b"caf\xe9.pdb"): (water, "no protein"),
    }
    for name, (data, _) in cases.items():
        (mirror / name).write_bytes(data)
    os.mkfifo(mirror / "pipe.pdb")
    (mirror / "link.pdb").symlink_to("nowhere")
    cases |= {"pipe.pdb": (None, "not a regular file"), "link.pdb": (None, "No such file")}
    (job := tmp_path / "job.toml").write_text("entry_timeout = 4\nentry_memory_gb = 0.7\nmax_file_mb = 1")
    result = ppiscale("run", mirror, "--store", store, "--scheduler", scheduler, "--config", job)
    assert result.returncode == 0 and "Failed (10)" in result.stdout, result.stderr

    rows = select(store, "SELECT source, status, message FROM entries WHERE status <> 'ok'")
    found = {Path(source).name: (status, message) for source, status, message in rows}
    assert len(found) == len(cases)
    for name, (_, cause) in cases.items():
        status, message = found[name.encode(errors="backslashreplace").decode()]
        assert status == ("skipped" if cause == "no protein" else "failed") and cause in message, name
    assert contents(store)["interface_residues"] == expected["interface_residues"]

    # Only the unreadable file is tried again, unless the operator asks.
    assert sweep(mirror, config=job).run["n_changed"] == 1
    assert sweep(mirror, config=job, retry_failed=True).run["n_changed"] == 5


def test_every_stage_recovers_from_lost_parts(sweep, mirror, store):
    sweep(mirror)
    whole, snapshot = contents(store), open_snapshot(store)
    lost = {
        name: snapshot.layers(name)[0].parts[0]
        for name in ("interfaces", "family_entries", "assembly_scores")
    }
    for part in lost.values():
        (store / part.path).unlink()
    assert len(repair(store).damage) == len(lost)
    first, last = lost["interfaces"].first, lost["interfaces"].last
    assert sweep(mirror).run["n_changed"] == sum(first <= row[0] <= last for row in whole["entries"])
    assert contents(store) == whole
    assert select(store, "SELECT DISTINCT number FROM flag_changes JOIN runs USING (run_id)") == [(1,)]


def test_workers_with_another_version_are_refused(sweep, mirror, monkeypatch):
    monkeypatch.setattr(batch, "VERSION", "0.0.1")
    with pytest.raises(PpiscaleError, match=r"and the driver 0\.0\.1"):
        sweep(mirror)


def test_a_passing_read_error_is_retried(tmp_path, monkeypatch):
    outcomes = [b"data", OSError(5, "Input/output error")]

    def read_bytes(path):
        if isinstance(outcome := outcomes.pop(), OSError):
            raise outcome
        return outcome

    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    assert geometry_stage.read_file(str(tmp_path / "file")) == b"data"


def test_a_source_that_workers_cannot_read_stops_the_run(sweep, mirror, store):
    sweep(mirror)
    before = contents(store)
    for file in list(mirror.rglob("*.gz")):
        file.unlink()
        file.symlink_to("unmounted")
    with pytest.raises(PpiscaleError, match="can no longer be read"):
        sweep(mirror)
    assert contents(store) == before


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk(sweep, mirror, small_disk, from_scratch):
    store = small_disk / "store"
    sweep(mirror / "pdb", store=store)
    before = contents(store)
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - 60_000))
    with pytest.raises(PpiscaleError, match="No space left on device"):
        sweep(mirror, store=store)
    assert contents(store) == before
    (small_disk / "ballast").unlink()
    sweep(mirror, store=store)
    assert contents(store) == from_scratch(mirror)


def test_a_cluster_without_a_key_would_let_a_stranger_in(scheduler):
    port = int(json.loads(Path(scheduler).read_text())["address"].rpartition(":")[2])
    with pytest.raises(AssertionError):
        assert_lets_no_stranger_in(port)


def test_a_local_cluster_lets_no_stranger_in_and_outlives_a_killed_process(
    mirror, store, tmp_path, from_scratch
):
    expected = from_scratch(mirror)
    gate = hold(mirror / "mmCIF/zh/4zhl.cif.gz")
    running = start("run", mirror, "--store", store, "--workers", 2)
    sandbox = psutil.Process(int(wait_until(gate.read_text)))
    family = [driver := psutil.Process(running.pid), *driver.children(recursive=True)]
    ports = {c.laddr for process in family for c in process.net_connections() if c.status == "LISTEN"}
    listening = {address.ip for address in ports}
    for address in ports:
        assert_lets_no_stranger_in(address.port)
    sandbox.kill()
    gate.unlink()
    result = finish(running)
    assert (result.returncode, result.stderr, listening) == (0, "", {"127.0.0.1"})
    assert not psutil.wait_procs(family, timeout=20)[1] or all(
        process.status() == psutil.STATUS_ZOMBIE for process in family if process.is_running()
    )
    run(mirror, store=tmp_path / "one worker", workers=1)
    assert contents(store) == contents(tmp_path / "one worker") == expected
