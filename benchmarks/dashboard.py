"""Times every page of `ppiscale dashboard` over HTTP: idle, during a run, and while a snapshot loads.

    python benchmarks/dashboard.py STORE SOURCE

STORE is a large store (see big_store.py); the benchmark works on a hard-linked copy beside it. SOURCE
holds entries for the run to add. Each request asks for another entry, word or value, so that no answer
comes from a cache.
"""

import argparse
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil

from ppiscale import open_store

PPISCALE = [sys.executable, "-m", "ppiscale"]
WORDS = ["kinase", "superoxide dismutase", "crystal", "P0", "regulator", "1ab", "structure of"]
SECONDS = {"idle": 15, "during a run": 25, "while a snapshot loads": 8}


class Visitor:
    def __init__(self, address: str, flags: list[tuple[str, str]]) -> None:
        self.address, self.flags, self.random = address, flags, random.Random(0)
        self.times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def browse(self, phase: str, goes_on: Callable[[], bool] = lambda: True) -> None:
        end = time.monotonic() + SECONDS[phase]
        while time.monotonic() < end and goes_on():
            self.visit_every_page(phase)

    def visit_every_page(self, phase: str) -> None:
        def get(name: str, path: str, form: dict[str, str] | None = None) -> str:
            started = time.perf_counter()
            with urlopen(self.address + path, form and urlencode(form).encode()) as response:
                text = response.read().decode()
            self.times[name][phase].append(time.perf_counter() - started)
            assert 'id="problem"' not in text, path
            return text

        entry, assembly = self.random.choice(self.flags)
        get("overview", "/")
        get("flags, any page", f"/flags?page={self.random.randint(1, len(self.flags) // 50 + 1)}")
        get("flags, filtered", f"/flags?determined_by=author&year={self.random.randint(2000, 2018)}")
        get("search", "/flags?" + urlencode({"q": self.random.choice(WORDS), "status": "any"}))
        page = get("entry", f"/entry/{entry}?assembly={assembly}")
        get("coordinates for 3D", f"/entry/{entry}/assembly.cif?id={assembly}")
        annotation = re.findall(r'name="annotation" value="(\w+)"', page)[0]
        decision = {"assembly": assembly, "annotation": annotation, "decision": "dismissed"}
        get("review, with the page after it", f"/entry/{entry}", decision)
        get("thresholds", f"/thresholds?flag={self.random.random()}&area={self.random.randint(100, 2000)}")
        get("SQL, one entry's interfaces", "/sql", {"sql": f"FROM interfaces WHERE entry_id = '{entry}'"})


def measure(store: Path, source: Path) -> None:
    with open_store(store, views=["flags"]) as connection:
        flags = connection.execute("SELECT entry_id, assembly_id FROM flags").fetchall()
        ((n_entries,),) = connection.execute("SELECT count(*) FROM entries").fetchall()
    started = time.monotonic()
    command = [*PPISCALE, "dashboard", "--store", store, "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        assert server.stdout
        visitor = Visitor(re.findall(r"(http://\S+)/", server.stdout.readline())[0], flags)
        print(f"{n_entries:,} entries, {len(flags):,} flags")
        print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f}")
        print(f"ready after {time.monotonic() - started:.1f} s")
        visitor.browse("idle")

        command = [*PPISCALE, "run", source, "--store", store]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as run:
            visitor.browse("during a run", lambda: run.poll() is None)
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
            elif run.returncode:
                raise SystemExit("the run failed")

        manifest = store / "manifest.json"  # replaced, because the original shares its inode
        (store / "republished").write_bytes(manifest.read_bytes() + b" ")
        (store / "republished").replace(manifest)
        visitor.browse("while a snapshot loads")
        print(f"memory {psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB")
    finally:
        server.terminate()
    print(f"{'median / slowest, s':32}" + "".join(f"{phase:>26}" for phase in SECONDS))
    for name, phases in visitor.times.items():
        cells = (f"{statistics.median(t):.2f} / {max(t):.2f} (n={len(t)})" for t in phases.values())
        print(f"{name:32}" + "".join(f"{cell:>26}" for cell in cells))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("source", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.store.absolute().parent) as folder:
        copy = Path(folder, "store")
        shutil.copytree(args.store, copy, copy_function=os.link, ignore=shutil.ignore_patterns("lock"))
        measure(copy, args.source)
