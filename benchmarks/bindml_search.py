"""CPU time and homologs found by MMseqs2 and by pyhmmer's phmmer.

python benchmarks/bindml_search.py DATABASE.fasta FOLDER_OF_ALIGNMENTS

The queries are the first rows of some of the alignments. Needs `mmseqs` on PATH.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from ppiscale.bindml.alignment import read_alignment
from ppiscale.stages.bindml.mmseqs import kept_index
from ppiscale.stages.bindml.search import search

KEPT = 100


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("alignments", type=Path)
    parser.add_argument("--queries", type=int, default=100)
    args = parser.parse_args()
    files = np.random.default_rng(0).permutation(sorted(args.alignments.iterdir()))[: args.queries]
    queries = [read_alignment(file.read_bytes(), file.name).to_fasta().split()[1] for file in files]

    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        start = cpu_seconds()
        index = kept_index(args.database)
        size = index.stat().st_size if index else 0
        print(f"MMseqs2 index, once: {cpu_seconds() - start:.0f} s, {size / 1e9:.1f} GB")
        start = cpu_seconds()
        ours = search(queries, args.database, KEPT)
        each = (cpu_seconds() - start) / len(queries)
    print(f"MMseqs2: {each:.3f} s a query, over {len(queries)}")

    os.environ["PATH"], few = "", queries[:10]
    start = cpu_seconds()
    theirs = [len(found) for found in search(few, args.database, KEPT)]
    slower = (cpu_seconds() - start) / len(few)
    print(f"phmmer: {slower:.2f} s a query, over {len(few)}: {slower / each:.0f} times as long")
    print(f"sequences, up to {KEPT}: MMseqs2 {list(map(len, ours[:10]))}, phmmer {theirs}")


if __name__ == "__main__":
    main()
