"""The cost of the main job against gemmi merely reading the same files, and against BioJava.

    python benchmarks/speed.py MIRROR [--mmcif] [--biojava PROGRAM] [--large FILE...]

CPU time is summed over every process of `ppiscale run --workers 1`. Start-up is the cost of the same run
on a few of the files, and is taken off. PROGRAM takes .cif.gz files and prints `cpu_seconds N` to stderr.
"""

import argparse
import contextlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import gemmi
import psutil
import pyarrow as pa
from gauge import measure_command

import ppiscale
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE, TABLES, VIEWS
from ppiscale.stages.geometry.measure import GeometryParameters, measure_entry, warm_up

START_UP_FILES, BIOJAVA_FILES, REPEATS = 8, 40, 3
MANY_INTERFACES = 1_000_000


def cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(REPEATS))


def read_seconds(files: Sequence[Path]) -> float:
    return cpu_seconds(lambda: [len(gemmi.read_structure(str(file))) for file in files])


def run_seconds(sources: Sequence[Path], store: Path) -> float:
    """Sampled from outside, because the driver does not wait for its workers' children."""
    command = [
        sys.executable,
        "-m",
        "ppiscale",
        "run",
        *sources,
        "--store",
        store,
        "--workers=1",
        "--sequences=",
    ]
    driver, used = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), {}
    while driver.poll() is None:
        with contextlib.suppress(psutil.Error):
            for process in (driver, *driver.children(recursive=True)):
                used[process.pid] = sum(process.cpu_times()[:2])
        time.sleep(0.02)
    if driver.returncode:
        sys.exit("ppiscale run failed")
    return sum(used.values())


def sweep(sources: Sequence[Path], files: list[Path], scratch: Path) -> float:
    few = files[:: len(files) // START_UP_FILES][:START_UP_FILES]
    rest = [file for file in files if file not in few]
    turns = [  # in turns, because a shared host's speed drifts
        (
            run_seconds(sources, scratch / f"whole{n}"),
            run_seconds(few, scratch / f"few{n}"),
            read_seconds(rest),
        )
        for n in range(REPEATS)
    ]
    whole, start_up, reading = map(min, zip(*turns, strict=True))
    n, ratio = len(rest), (whole - start_up) / reading
    print(f"gemmi.read_structure: {1e3 * reading / n:.1f} ms an entry")
    print(f"ppiscale run: {1e3 * (whole - start_up) / n:.1f} ms an entry, {ratio:.2f} times gemmi")
    print(f"start-up: {start_up:.1f} s of CPU")
    cost = measure_command("run", *sources, "--store", scratch / "memory", "--workers=2", "--sequences=")
    print(f"two workers: {cost.seconds:.1f} s in all; the larger peaks at {max(cost.worker_mb):.0f} MB")
    return ratio


def against_biojava(program: str, files: list[Path], our_ratio: float) -> None:
    mmcif = [file for file in files if file.name.endswith(".cif.gz")]
    sample = mmcif[:: max(1, len(mmcif) // BIOJAVA_FILES)]
    log = subprocess.run([program, *sample], capture_output=True, text=True, check=True).stderr
    seconds = float(re.findall(r"cpu_seconds ([\d.]+)", log)[-1])
    ratio = seconds / read_seconds(sample)
    print(f"BioJava: {seconds / len(sample):.2f} s an entry, {ratio:.0f} times gemmi")
    print(f"BioJava takes {ratio / our_ratio:.0f} times as long as ppiscale")


def one_large_file(file: Path) -> None:
    data, reading = file.read_bytes(), read_seconds([file])

    def to_tables() -> list[pa.Table]:
        rows = measure_entry(data, file.name, GeometryParameters())
        return [TABLES[name].to_arrow({"entry": columns}) for name, columns in rows.items()]

    measuring, judging = cpu_seconds(to_tables), cpu_seconds(lambda: ppiscale.audit(file))
    print(
        f"{file.name}: read {reading:.3f} s; measured {measuring:.3f} s ({measuring / reading:.1f} times); "
        f"ppiscale.audit {judging:.3f} s ({judging / reading:.1f} times)"
    )


def judge_again(store: Path) -> None:
    """The store's rows, copied under new ids up to a million interfaces."""
    needed = CATALOGUE.upstream("flags")
    with ppiscale.open_store(store) as connection:
        copies = 1 + MANY_INTERFACES // connection.sql("SELECT count(*) FROM interfaces").fetchall()[0][0]
        tables = {
            name: connection.sql(
                f"SELECT t.* REPLACE (entry_id || '-' || range AS entry_id) FROM {name} t, range({copies})"
            ).to_arrow_table()
            for name in needed
            if name in TABLES
        }
    start = time.perf_counter()
    for view in (*(name for name in needed if name in VIEWS and VIEWS[name].cached), "flags"):
        with connect_in_memory(tables, views=[view]) as connection:
            tables[view] = connection.table(view).to_arrow_table()
    print(f"judging {len(tables['interfaces']):,} interfaces again: {time.perf_counter() - start:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("--mmcif", action="store_true", help="leave out the files in the legacy format")
    parser.add_argument("--biojava")
    parser.add_argument("--large", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()
    pattern = "**/*.cif.gz" if arguments.mmcif else "**/*.gz"
    files = sorted(arguments.mirror.glob(pattern))
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        ratio = sweep(
            [arguments.mirror / pattern if arguments.mmcif else arguments.mirror], files, Path(scratch)
        )
        judge_again(Path(scratch) / "memory")
    for command in (["--help"], ["show", files[0]]):
        seconds = statistics.median(measure_command(*command).seconds for _ in range(5))
        print(f"ppiscale {command[0]}: {seconds:.2f} s")
    for file in arguments.large:
        one_large_file(file)
    if arguments.biojava:
        against_biojava(arguments.biojava, files, ratio)


if __name__ == "__main__":
    main()
