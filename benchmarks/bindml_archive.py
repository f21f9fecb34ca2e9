"""The CPU time of the workers' share of BindML+ on part of a mirror, scaled to the archive by atoms.

python benchmarks/bindml_archive.py MIRROR DATABASE.fasta
"""

import argparse
import os
from pathlib import Path

from ppiscale.bindml.fitted import load_models
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.stages.bindml.entry import EntryTask, score_entry, warm_up
from ppiscale.stages.bindml.mmseqs import kept_index
from ppiscale.stages.bindml.search import search
from ppiscale.stages.bindml.tables import BINDML_TABLES
from ppiscale.stages.geometry.measure import GeometryParameters, measure_entry

ARCHIVE_ATOMS = 265_000 * 11_000


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("database", type=Path)
    parser.add_argument("--every", type=int, default=3, help="take every nth file")
    args = parser.parse_args()
    files = sorted(args.mirror.rglob("*.gz"))[:: args.every]
    measured = {file: measure_entry(file.read_bytes(), file.name, GeometryParameters()) for file in files}
    entries = {file: rows for file, rows in measured.items() if "chains" in rows}
    atoms = sum(rows["entries"]["n_atoms"][0] for rows in entries.values())
    sequences = {}
    for rows in entries.values():
        sequences.update(zip(rows["chains"]["sequence_id"], rows["chains"]["sequence"], strict=True))
    parameters, models = BindmlParameters(), load_models("refitted")
    kept_index(args.database)
    warm_up()

    start = cpu_seconds()
    found = search(list(sequences.values()), args.database, parameters.max_sequences)
    fasta = {key: alignment.to_fasta() for key, alignment in zip(sequences, found, strict=True)}
    searched = cpu_seconds()
    for file, rows in entries.items():
        chains = {name: rows["chains"][name] for name in ("chain", "sequence_id")}
        own = {key: fasta[key] for key in chains["sequence_id"]}
        task = EntryTask(str(file), chains, own, rows["interfaces"], rows["interface_residues"])
        scored = score_entry(task, models, parameters)
        for table in BINDML_TABLES:
            table.to_arrow({file.name: scored[table.name]})
    print(f"{len(entries)} entries, {atoms:,} atoms, {len(sequences)} distinct sequences")
    for name, seconds in (("search", searched - start), ("scoring", cpu_seconds() - searched)):
        print(f"{name}: {seconds:.1f} s; the archive: {seconds * ARCHIVE_ATOMS / atoms / 3600:.1f} CPU hours")


if __name__ == "__main__":
    main()
