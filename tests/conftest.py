import fcntl
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

import ppiscale

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@contextmanager
def alone(path):
    """Keeps parallel test processes from making the same thing at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def unpacked(shared):
    """A function from `mirror`, `dimers` or `bindml` to that set's folder, unpacked once per checkout."""

    def unpack(name):
        cache = ROOT / ".cache" / "data"
        done = cache / f"{name}.done"
        with alone(done):
            if not done.exists():
                subprocess.run([sys.executable, shared / "unpack.py", cache, name], check=True)
                done.touch()
        return cache / name

    return unpack


@pytest.fixture(scope="session")
def swept_mirror(unpacked, tmp_path_factory):
    """A store of the 765-entry mirror, which all tests share and none may change."""
    base = tmp_path_factory.getbasetemp()
    store = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "swept-mirror"
    with alone(store):
        if not (store / "manifest.json").exists():
            ppiscale.run(unpacked("mirror"), store=store, sequences="", quiet=True)
    return store


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"
