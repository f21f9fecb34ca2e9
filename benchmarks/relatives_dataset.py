"""Times `ppiscale dataset`, and checks its splits with MMseqs2, which has no part in making them.

python benchmarks/relatives_dataset.py STORE [OPTIONS OF ppiscale dataset]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from relatives.leaks import leaking_rows

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="ppiscale-") as scratch:
        started, command = (
            time.perf_counter(),
            [sys.executable, "-m", "ppiscale", "dataset", "--out", scratch],
        )
        subprocess.run([*command, "--store", *sys.argv[1:]], check=True)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        print(f"{time.perf_counter() - started:.1f} s, {cpu:.1f} CPU s")
        rows = pq.read_table(Path(scratch, "index.parquet")).to_pylist()
        clusters = {row["cluster_id"]: row["split"] for row in rows if row["biological"]}
        leaking = leaking_rows(rows, Path(scratch))
        for split in "validation", "test":
            share = list(clusters.values()).count(split) / len(clusters)
            n_leaking, n_rows = (sum(row["split"] == split for row in some) for some in (leaking, rows))
            print(f"{split}: {share:.1%} of the clusters; {n_leaking} of {n_rows} have a relative elsewhere")
