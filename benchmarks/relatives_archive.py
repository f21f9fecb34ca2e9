"""The relatives stage on an archive's worth of real, distinct sequences, which replicated entries lack.

    python benchmarks/relatives_archive.py FASTA [--scale 0.1] [--show FILE] [--store DIR]

Each made-up entry has one or two of FASTA's sequences, one of 1,000 cells and seven random interfaces.
`--show` also times `ppiscale show FILE --store` on the result.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from biotite.sequence.io.fasta import FastaFile

from ppiscale.relatives.parameters import RelativesParameters

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from relatives import archive

N_ENTRIES, N_SEQUENCES, N_NEW = 265_000, 170_000, 500
ENTRIES_PER_PART = 10_000


def made_up_entry(rng: np.random.Generator, sequences: list[str]) -> dict:
    chains = {name: sequences[rng.integers(len(sequences))] for name in "AB"[: rng.integers(1, 3)]}
    partners = (list(chains) * 7)[:7]
    lengths = np.array([[[len(chains["A"])], [len(chains[other])]] for other in partners])
    contacts = (rng.random((7, 2, 25)) * lengths).astype(int) + 1
    return archive.entry(chains, list(zip("A" * 7, partners, contacts, strict=True)), int(rng.integers(1000)))


def add_entries(store: str, numbers: range, sequences: list[str]) -> None:
    rng, tables = np.random.default_rng(numbers.start), archive.GEOMETRY_TABLES
    wanted = {f"e{number:06d}": "" for number in numbers}
    with (
        archive.one_run(store, workers=2) as run,
        run.step("geometry", tables, 1, wanted, removed=()) as step,
    ):
        for start in range(0, len(step.stale), ENTRIES_PER_PART):
            keys = step.stale[start : start + ENTRIES_PER_PART]
            step.write(archive.as_tables({key: made_up_entry(rng, sequences) for key in keys}), keys)


def time_stage(store: str) -> str:
    started, cpu = time.perf_counter(), archive.cpu_seconds()
    with archive.one_run(store, workers=2) as run:
        archive.RUN_STAGE(run, RelativesParameters())
        seconds, cpu = time.perf_counter() - started, archive.cpu_seconds() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        (counts,) = run.query(
            "SELECT (SELECT count(DISTINCT sequence_id) FROM chains) AS sequences, count(*) AS families, "
            "max(n) AS most_entries FROM (SELECT count(*) AS n FROM family_entries GROUP BY family_id)"
        ).to_pylist()
    return f"{seconds:.1f} s, {cpu:.1f} CPU s, driver {peak / 1e3:.0f} MB; {counts} {' '.join(run.notes)}"


def time_show(file: str, store: str) -> str:
    started, cpu = time.perf_counter(), archive.cpu_seconds()
    subprocess.run(
        [sys.executable, "-m", "ppiscale", "show", file, "--store", store], check=True, capture_output=True
    )
    return f"{time.perf_counter() - started:.1f} s, {archive.cpu_seconds() - cpu:.1f} CPU s"


def main(fasta: str, store: str, scale: float, file: str | None) -> None:
    sequences = sorted({text for _, text in FastaFile.read_iter(fasta) if 30 < len(text) < 900})
    np.random.default_rng(0).shuffle(sequences)
    n_entries = round(scale * N_ENTRIES)
    nights = {
        "first sweep": (range(n_entries), sequences[: round(scale * N_SEQUENCES)]),
        f"{N_NEW} new entries": (range(n_entries, n_entries + N_NEW), sequences[-N_NEW:]),
    }
    # A process for each task, so that the peak memory is the stage's own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, arguments in nights.items():
            pool.submit(add_entries, store, *arguments).result()
            print(f"{name}: {pool.submit(time_stage, store).result()}", flush=True)
    if file:
        time_show(file, store)  # compiles what it needs
        print(f"show --store: {time_show(file, store)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta")
    parser.add_argument("--scale", type=float, default=1, help="of 265,000 entries")
    parser.add_argument("--show", metavar="FILE")
    parser.add_argument("--store", help="keep the store here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ppiscale-") as scratch:
        main(args.fasta, args.store or scratch, args.scale, args.show)
