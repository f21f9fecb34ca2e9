"""Builds an archive-sized mirror and store by replicating real entries, and leaves them in a folder.

    python benchmarks/big_store.py MIRROR FOLDER [--entries 265000]

FOLDER/mirror holds hard links and FOLDER/store the results. Only the measuring is replaced by copying
rows: listing, judging, history and publication are those of `ppiscale run`. A second call redoes only
what a changed ppiscale has made stale.
"""

import argparse
import itertools
import resource
import shutil
import string
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.engine.steps import Step
from ppiscale.store.compact import clean_up, compact
from ppiscale.store.draft import open_draft
from ppiscale.sweep.run import run

ENTRIES_PER_PART = 1000


def link_mirror(seeds: list[Path], mirror: Path, n_entries: int) -> None:
    """The divided layout, with made-up ids that cycle through the seeds."""
    symbols = string.digits + string.ascii_lowercase
    ids = ("".join(letters) for letters in itertools.product("123456789", symbols, symbols, symbols))
    for pdb_id, seed in zip(itertools.islice(ids, n_entries), itertools.cycle(seeds)):
        tree, name = ("mmCIF", f"{pdb_id}.cif.gz") if ".cif" in seed.name else ("pdb", f"pdb{pdb_id}.ent.gz")
        (folder := mirror / tree / pdb_id[1:3]).mkdir(parents=True, exist_ok=True)
        (folder / name).hardlink_to(seed)


def build(source: Path, folder: Path, n_entries: int) -> None:
    folder = folder.absolute()
    if not (folder / "seeds").exists():
        shutil.copytree(source, folder / "seeds")
    run(folder / "seeds", store=folder / "seed-store", sequences="")
    seed_store = open_snapshot(folder / "seed-store")
    seeds = seed_store.query("SELECT entry_id, source FROM entries ORDER BY 1").to_pylist()
    if not (folder / "mirror").exists():
        link_mirror([Path(seed["source"]) for seed in seeds], folder / "mirror.new", n_entries)
        (folder / "mirror.new").rename(folder / "mirror")
    seed_of_inode = {Path(seed["source"]).stat().st_ino: seed["entry_id"] for seed in seeds}
    compute = Step.compute

    def copy_rows(step: Step, *arguments: Any, **options: Any) -> None:
        if step.name != "geometry":
            return compute(step, *arguments, **options)
        originals = {
            table.name: seed_store.query(f"FROM {table.name} ORDER BY entry_id") for table in step.tables
        }
        places = {name: _places(rows) for name, rows in originals.items()}
        for start in range(0, len(step.stale), ENTRIES_PER_PART):
            files = options["payloads"](step.stale[start : start + ENTRIES_PER_PART])
            chosen = [seed_of_inode[Path(file.path).stat().st_ino] for file in files.values()]
            copies = {}
            for name, rows in originals.items():
                groups = [places[name].get(seed, np.empty(0, int)) for seed in chosen]
                keys = pa.array(list(files)).take(np.repeat(np.arange(len(files)), [len(g) for g in groups]))
                copies[name] = (
                    rows.drop_columns("entry_id").take(np.concatenate(groups)).add_column(0, "entry_id", keys)
                )
            paths = pa.array([file.path for file in files.values()])
            copies["entries"] = copies["entries"].drop_columns("source").append_column("source", paths)
            step.write(copies, files)

    with mock.patch.object(Step, "compute", copy_rows):
        run(folder / "mirror", store=folder / "store", sequences="", keep_hours=0)
    with open_draft(folder / "store", CATALOGUE) as draft:
        compact(draft)
        clean_up(draft, keep_hours=0)


def _places(rows: pa.Table) -> dict[str, np.ndarray]:
    counts = rows["entry_id"].value_counts().to_pylist()
    ends = itertools.accumulate(item["counts"] for item in counts)
    return {
        item["values"]: np.arange(end - item["counts"], end) for item, end in zip(counts, ends, strict=True)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--entries", type=int, default=265_000)
    args = parser.parse_args()
    started = time.monotonic()
    build(args.mirror, args.folder, args.entries)
    tables = open_snapshot(args.folder / "store").manifest.tables
    for name, layers in sorted(tables.items()):
        parts = [part for layer in layers for part in layer.parts]
        rows, size = sum(part.rows for part in parts), sum(part.bytes for part in parts)
        print(f"{name:24}{rows:>13,} rows{size / 1e6:>9,.1f} MB{len(parts):>5} parts")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"built in {time.monotonic() - started:.0f} s; peak memory {peak:.0f} MB")
