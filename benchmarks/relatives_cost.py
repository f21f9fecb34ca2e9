"""The relatives stage's CPU time, on a mirror and on made-up families, and its consistency with labels.

python benchmarks/relatives_cost.py MIRROR [--labels FOLDER] [--sizes 2200 22000]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.engine.steps import Run
from ppiscale.stages.relatives.sequences import ranked_sequences
from ppiscale.sweep import job
from ppiscale.sweep.run import run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from relatives import archive, consistency


def processes() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def metered(name: str, stage: Callable[..., None], costs: dict[str, float]) -> Callable[..., None]:
    """The stage, recording the CPU seconds of the driver and its workers, and their summed peak memory."""

    def run_stage(*arguments: object) -> None:
        start = archive.cpu_seconds()
        stage(*arguments)
        costs[name] = archive.cpu_seconds() - start
        workers = sum(process.memory_info().rss for process in processes()[1:])
        costs["gigabytes"] = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1e3 + workers) / 1e9

    return run_stage


def on_mirror(mirror: Path, store: Path, labels: Path | None) -> None:
    costs: dict[str, float] = {}
    job.STAGES[:] = [stage._replace(run=metered(stage.name, stage.run, costs)) for stage in job.STAGES]
    n_entries = run(mirror, store=store, sequences="", quiet=True).run["n_entries"]
    print(
        f"{n_entries} entries: geometry {costs['geometry']:.1f} s, relatives {costs['relatives']:.1f} s "
        f"({1e3 * costs['relatives'] / n_entries:.1f} ms an entry, "
        f"{costs['relatives'] / costs['geometry']:.2f} of geometry)"
    )
    run(mirror, store=store, sequences="", quiet=True)
    print(f"a night with no change: relatives {costs['relatives']:.2f} s")
    if labels:
        for name, count in consistency.figures(store, labels).items():
            print(f"  {name}: {count}")


def against_mmseqs(store: Path, folder: Path) -> None:
    """How many of the homologous pairs that MMseqs2 finds in the store's sequences share a family."""
    query, families = open_snapshot(store).query, defaultdict(set)
    for row in query("FROM sequence_domains").to_pylist():
        families[row["sequence_id"]].add(row["family_id"])
    (folder / "all.fasta").write_text(
        "".join(f">{key}\n{text}\n" for key, text in ranked_sequences(query).items())
    )
    search = "easy-search all.fasta all.fasta hits.tsv tmp -k 5 -a -c 0.7 --threads 1 -v 1"
    start = archive.cpu_seconds()
    fields = ["--format-output", "query,target,nident,mismatch"]
    subprocess.run(["mmseqs", *search.split(), *fields], cwd=folder, check=True)
    print(f"MMseqs2's search alone: {archive.cpu_seconds() - start:.1f} s")
    hits = [line.split() for line in (folder / "hits.tsv").read_text().splitlines()]
    for low, high in (0.25, 0.3), (0.3, 0.35), (0.35, 1):
        together = [
            bool(families[one] & families[two])
            for one, two, equal, unequal in hits
            if one < two and low < int(equal) / (int(equal) + int(unequal)) <= high
        ]
        print(
            f"  pairs of {low:.0%} to {high:.0%} identity in one family: {sum(together)} of {len(together)}"
        )


def on_families(sizes: list[int], folder: Path) -> None:
    costs: dict[str, float] = {}

    def stage(state: Run, parameters: object) -> None:
        state.cluster.threads()  # a real run's cluster is up before this stage
        metered("relatives", archive.RUN_STAGE, costs)(state, parameters)

    for size in sizes:
        entries = archive.family(np.random.default_rng(0), size, length=250, n_contacts=7)
        archive.sweep(folder / str(size), entries, stage=stage)
        print(f"one family of {size} entries: {costs['relatives']:.1f} s, {costs['gigabytes']:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("--labels", type=Path, help="holds dimers.csv and assemblies.csv")
    parser.add_argument("--sizes", type=int, nargs="*", default=[2200, 22000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ppiscale-") as scratch:
        on_mirror(args.mirror, Path(scratch, "mirror"), args.labels)
        against_mmseqs(Path(scratch, "mirror"), Path(scratch))
        on_families(args.sizes, Path(scratch))
