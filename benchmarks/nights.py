"""Times nights and look-ups on the archive-sized store of big_store.py, which it first brings up to date.

    python benchmarks/nights.py MIRROR FOLDER

The nights run on a copy of the store, and the 500 changed files are put back afterwards.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from gauge import measure_command

from ppiscale.catalogue.connection import open_for_query

N_CHANGED = 500


def median_seconds(action: Callable[[int], None]) -> float:
    def once(number: int) -> float:
        started = time.perf_counter()
        action(number)
        return time.perf_counter() - started

    return statistics.median(once(number) for number in range(5))


def time_reads(store: Path, ids: list[str]) -> None:
    one = "entry_id = pdb_id('{}')"
    queries = {
        "one entry's verdicts": f"FROM assembly_verdicts WHERE {one}",
        "one entry's interfaces": f"FROM interfaces WHERE {one}",
        "one entry's residues": f"FROM interface_residues WHERE {one}",
        "all flags": "FROM flags",
    }
    for name, sql in queries.items():

        def in_python(number: int, sql: str = sql) -> None:
            with open_for_query(store, text := sql.format(ids[number]), None, None) as connection:
                assert len(connection.sql(text).to_arrow_table()) or "WHERE" in sql

        def in_shell(number: int, sql: str = sql) -> None:
            command = ["query", "--store", store, "--format", "csv", sql.format(ids[number])]
            subprocess.run(
                [sys.executable, "-m", "ppiscale", *command], stdout=subprocess.DEVNULL, check=True
            )

        print(
            f"{name}: {median_seconds(in_python):.2f} s to open and query; "
            f"command {median_seconds(in_shell):.2f} s"
        )


def main(source: Path, folder: Path) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("big_store.py"), source, folder], check=True)
    mirror, store, aside = folder / "mirror", folder / "nights-store", folder / "aside"
    shutil.rmtree(store, ignore_errors=True)
    shutil.copytree(folder / "store", store, ignore=shutil.ignore_patterns("lock"), copy_function=os.link)
    night = ("run", mirror, "--store", store, "--workers", 2, "--sequences", "")

    def report(name: str, *arguments: object) -> None:
        cost = measure_command(*arguments)
        print(f"{name}: {cost.seconds:.1f} s, driver {cost.driver_mb:.0f} MB")

    report("night with no change", *night)
    files = random.Random(0).sample(sorted(mirror.glob("mmCIF/*/*")), N_CHANGED)
    aside.mkdir(exist_ok=True)
    try:
        for file in files:
            file.rename(aside / file.name)
        for file, other in zip(files, files[::-1], strict=True):
            shutil.copyfile(aside / other.name, file)
        report(f"night with {N_CHANGED} changed entries", *night)
    finally:
        for file in aside.iterdir():
            file.replace(mirror / "mmCIF" / file.name[1:3] / file.name)
    status = subprocess.check_output(
        [sys.executable, "-m", "ppiscale", "status", "--store", store, "--format", "json"]
    )
    assert json.loads(status)["last_run"]["n_changed"] == N_CHANGED
    time_reads(
        store, [file.name[:4] for file in random.Random(1).sample(sorted(mirror.glob("mmCIF/ab/*")), 5)]
    )
    report("compaction", "compact", "--store", store, "--keep-hours", 0)
    shutil.rmtree(store)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
