import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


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
        if not done.exists():
            subprocess.run([sys.executable, shared / "unpack.py", cache, name], check=True)
            done.touch()
        return cache / name

    return unpack


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"
