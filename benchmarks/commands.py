"""Times every view and every reading command on stores of any size, and the commands on unusual inputs.

    python benchmarks/commands.py STORE... [--large FILE]

FILE's chains are joined into one of 2,000 residues, for `show` and for `bindml` on made-up alignments.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import gemmi
import numpy as np
from gauge import measure_command

from ppiscale.catalogue.connection import open_for_query
from ppiscale.catalogue.declared import TABLES, VIEWS
from ppiscale.structure.model import AMINO_ACIDS
from ppiscale.structure.read import read_structure

EXAMPLE = Path(__file__).parents[1] / "examples/mirror/pdb/hs/pdb3hsy.ent.gz"


def report(name: str, *arguments: object) -> None:
    cost = measure_command(*arguments)
    print(f"  {name}: {cost.seconds:.2f} s, {cost.driver_mb:.0f} MB", flush=True)


def query_seconds(store: Path, sql: str) -> float:
    start = time.perf_counter()
    with open_for_query(store, sql, None, None) as connection:
        connection.sql(sql).to_arrow_table()
    return time.perf_counter() - start


def time_store(store: Path, scratch: Path) -> None:
    with open_for_query(
        store, sql := "SELECT count(*), max(entry_id) FROM entries", None, None
    ) as connection:
        ((n_entries, entry),) = connection.sql(sql).fetchall()
    print(f"{n_entries:,} entries")
    by_entry = [name for name, table in (TABLES | VIEWS).items() if table.key == "entry_id"]
    looked_up = {name: query_seconds(store, f"FROM {name} WHERE entry_id = '{entry}'") for name in by_entry}
    scanned = {
        name: query_seconds(store, f"SELECT max(hash(v)) FROM {name} v")
        for name in VIEWS
        if name != "relatives"
    }
    for title, seconds in (("one entry", looked_up), ("a whole view", scanned)):
        slowest = sorted(seconds, key=seconds.__getitem__)[:-4:-1]
        worst = ", ".join(f"{name} {seconds[name]:.2f} s" for name in slowest)
        print(f"  {title}: median {np.median(list(seconds.values())):.2f} s; {worst}")
    report("status", "status", "--store", store)
    report("changes", "changes", "--store", store)
    report("report", "report", "--store", store, "--out", scratch / "report.html")
    report("export", "export", entry, "--store", store, "--interface", 1, "--out", scratch / "export")
    report("show --store", "show", EXAMPLE, "--store", store)


def write_long_chain(source: Path, out: Path) -> None:
    structure = gemmi.read_structure(str(source))
    structure.setup_entities()
    peptides = (
        c.get_polymer() for c in structure[0] if c.get_polymer().check_polymer_type().name == "PeptideL"
    )
    chain = gemmi.Chain("A")
    for number, residue in zip(range(1, 2001), (r for polymer in peptides for r in polymer), strict=False):
        residue.seqid, residue.subchain = gemmi.SeqId(number, " "), ""
        chain.add_residue(residue)
    joined = gemmi.Structure()
    joined.add_model(gemmi.Model(1)).add_chain(chain)
    joined.write_pdb(str(out))


def write_alignment(structure: Path, depth: int, out: Path) -> None:
    query = np.frombuffer(read_structure(structure.read_bytes(), "").chains[0].sequence.encode(), np.uint8)
    random, letters = np.random.default_rng(0), np.frombuffer(AMINO_ACIDS.encode(), np.uint8)
    with out.open("wb") as file:
        for number in range(depth):
            changed = random.random(len(query)) < random.uniform(0.1, 0.6) * (number > 0)
            file.write(
                b">%d\n%s\n"
                % (number, np.where(changed, random.choice(letters, len(query)), query).tobytes())
            )


def time_unusual(large: Path, scratch: Path) -> None:
    print("single files")
    write_long_chain(large, long_chain := scratch / "long.pdb")
    report(f"show {large.name}", "show", large)
    report("show, 2,000 residues", "show", long_chain)
    for structure, depth in ((EXAMPLE, 500), (EXAMPLE, 50_000), (long_chain, 500), (long_chain, 50_000)):
        write_alignment(structure, depth, alignment := scratch / "made-up.fasta")
        report(
            f"bindml {structure.name}, {depth:,} sequences",
            "bindml",
            structure,
            "--chain",
            "A",
            "--msa",
            alignment,
        )
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(scratch / "numba")):
        report("show, compiling its kernels", "show", EXAMPLE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path, nargs="*")
    parser.add_argument("--large", type=Path)
    arguments = parser.parse_args()
    for store in arguments.stores:
        with tempfile.TemporaryDirectory() as folder:
            time_store(store, Path(folder))
    if arguments.large:
        with tempfile.TemporaryDirectory() as folder:
            time_unusual(arguments.large, Path(folder))
