"""Times every page of `ppiscale dashboard` over HTTP: idle, during a run, and while a snapshot loads.

    python benchmarks/dashboard.py STORE [SOURCE]

STORE is a large store (see big_store.py); the benchmark works on a hard-linked copy beside it. SOURCE
holds entries for the run to add. Each request asks for another entry, word or value, so that no answer
comes from a cache. Without SOURCE there is no run, and the times are the CPU seconds of all the server's
threads and children, which hold on a busy machine too.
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
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil

from ppiscale import open_store

PPISCALE = [sys.executable, "-m", "ppiscale"]
WORDS = ["kinase", "superoxide dismutase", "crystal", "P0", "regulator", "1ab", "structure of"]
SECONDS = {"idle": 15, "during a run": 25, "while a snapshot loads": 8}
ROUNDS = 7  # at least


class Visitor:
    def __init__(self, address: str, flags: list[tuple[str, str]], clock: Callable[[], float]) -> None:
        self.clock = clock
        self.address, self.flags, self.random = address, flags, random.Random(0)
        self.times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def browse(self, phase: str, goes_on: Callable[[], bool] = lambda: True) -> None:
        end = time.monotonic() + SECONDS[phase]
        while goes_on() and (time.monotonic() < end or len(self.times["overview"][phase]) < ROUNDS):
            self.visit_every_page(phase)

    def visit_every_page(self, phase: str) -> None:
        def get(name: str, path: str, form: dict[str, str] | None = None) -> str:
            started = self.clock()
            with urlopen(self.address + path, form and urlencode(form).encode()) as response:
                text = response.read().decode()
            self.times[name][phase].append(self.clock() - started)
            assert 'id="problem"' not in text, path
            return text

        entry, assembly = self.random.choice(self.flags)
        year, sort = self.random.randint(2000, 2018), self.random.choice(["resolution", "-year", "kind"])
        some_ids = ", ".join(entry for entry, _ in self.random.sample(self.flags, 10))
        get("overview", "/")
        get("a run's new flags", f"/?run=1&list=new&offset={self.random.randrange(len(self.flags))}")
        get("queue, any page", f"/flags?after={entry}")
        get(
            "queue, filtered and sorted",
            f"/flags?determined_by=author&year_from={year}&sort={sort}&after={entry}",
        )
        get("search for words", "/flags?" + urlencode({"q": self.random.choice(WORDS), "status": "any"}))
        get("search for ten ids", "/flags?" + urlencode({"q": some_ids, "status": "any"}))
        page = get("entry", f"/entry/{entry}?assembly={assembly}")
        get("coordinates for 3D", f"/entry/{entry}/assembly.cif?id={assembly}")
        form = dict(re.findall(r'name="(assembly|shown|decisions_seen)" value="(\w+)"', page))
        get("review, with the page after it", f"/entry/{entry}", form | {"decision": "dismissed"})
        get("next open entry, with its page", f"/flags/next?from={entry}")
        get("thresholds", f"/thresholds?flag={self.random.random()}&area={self.random.randint(100, 2000)}")
        get("SQL, one entry's interfaces", "/sql", {"sql": f"FROM interfaces WHERE entry_id = '{entry}'"})


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children()))


def disturb(visitor: Visitor, store: Path, source: Path) -> None:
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


def measure(store: Path, source: Path | None) -> None:
    with open_store(store, views=["flags"]) as connection:
        flags = connection.execute("SELECT entry_id, assembly_id FROM flags").fetchall()
        ((n_entries,),) = connection.execute("SELECT count(*) FROM entries").fetchall()
    started = time.monotonic()
    command = [*PPISCALE, "dashboard", "--store", store, "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        assert server.stdout
        process = psutil.Process(server.pid)
        clock = time.perf_counter if source else partial(cpu_seconds, process)
        visitor = Visitor(re.findall(r"(http://\S+)/", server.stdout.readline())[0], flags, clock)
        print(f"{n_entries:,} entries, {len(flags):,} flags")
        print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f}")
        print(f"ready after {time.monotonic() - started:.1f} s, {cpu_seconds(process):.1f} s of CPU")
        visitor.browse("idle")
        if source:
            disturb(visitor, store, source)
        print(f"memory {process.memory_info().rss / 1e6:.0f} MB")
    finally:
        server.terminate()
    print(f"{'median / slowest, s':32}" + "".join(f"{phase:>26}" for phase in visitor.times["overview"]))
    for name, phases in visitor.times.items():
        cells = (f"{statistics.median(t):.2f} / {max(t):.2f} (n={len(t)})" for t in phases.values())
        print(f"{name:32}" + "".join(f"{cell:>26}" for cell in cells))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("source", type=Path, nargs="?")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.store.absolute().parent) as folder:
        copy = Path(folder, "store")
        shutil.copytree(args.store, copy, copy_function=os.link, ignore=shutil.ignore_patterns("lock"))
        measure(copy, args.source)
