"""Scaling with workers, memory over a long run, and the largest entry.

    python benchmarks/scaling.py workers MIRROR    10,000 entries: two workers against one, and their memory
    python benchmarks/scaling.py giant FILE        4 million atoms, made of copies of FILE's protein chains

The relatives stage is off: replicated entries would make each family unnaturally large.
"""

import itertools
import shutil
import sys
import tempfile
from pathlib import Path

import gemmi
from big_store import link_mirror
from gauge import Cost, measure_command

from ppiscale.catalogue.connection import open_store

N_ENTRIES, REPEATS, GIANT_ATOMS = 10_000, 3, 4_000_000


def sweep(source: Path, workers: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        (job := Path(folder, "job.toml")).write_text(
            'store = "store"\nsequences = ""\nrelatives.enabled = false'
        )
        cost = measure_command("run", source, "--config", job, "--workers", workers)
        failed = open_store(Path(folder, "store")).sql("SELECT message FROM entries WHERE status = 'failed'")
        if messages := failed.fetchall():
            sys.exit(f"entries failed: {messages[0]}")
        return cost


def workers(source: Path, scratch: Path) -> None:
    seeds = sorted(shutil.copytree(source, scratch / "seeds").rglob("*.gz"))
    link_mirror(seeds, mirror := scratch / "mirror", N_ENTRIES)
    sweep(seeds[0], 1)  # compiles the kernels, if need be
    print(f"one entry: {sweep(seeds[0], 1).seconds:.1f} s")
    for _ in range(REPEATS):  # in turns, because a shared host's speed drifts
        one, two = sweep(mirror, 1), sweep(mirror, 2)
        print(
            f"{N_ENTRIES:,} entries: {one.seconds:.1f} s on one worker, {two.seconds:.1f} s on two: "
            f"{one.seconds / two.seconds:.2f} times as fast"
        )
    peaks = [max(two.worker_mb[: len(two.worker_mb) * quarter // 4]) for quarter in (1, 2, 3, 4)]
    print(f"driver {two.driver_mb:.0f} MB; the larger worker with its sandbox, by each quarter's end:")
    print(", ".join(f"{mb:.0f} MB" for mb in peaks))


def giant(source: Path, scratch: Path) -> None:
    model = gemmi.read_structure(str(source))[0]
    proteins = gemmi.Model(1)
    for chain in model:
        if chain.whole().check_polymer_type() == gemmi.PolymerType.PeptideL:
            proteins.add_chain(chain)
    whole = gemmi.Structure()
    whole.add_model(proteins)
    spacing = whole.calculate_box().get_size()
    n_copies = -(-GIANT_ATOMS // proteins.count_atom_sites())
    built = gemmi.Model(1)
    for cell in itertools.islice(itertools.product(range(20), repeat=3), n_copies):
        copy = proteins.clone()
        shift = gemmi.Vec3(*(step * size for step, size in zip(cell, spacing.tolist(), strict=True)))
        copy.transform_pos_and_adp(gemmi.Transform(gemmi.Mat33(), shift))
        for chain in copy:
            chain.name = str(len(built))
            built.add_chain(chain)
    whole[0] = built
    whole.setup_entities()
    whole.assign_subchains(force=True)
    whole.make_mmcif_document().write_file(str(path := scratch / "giant.cif"))
    size = f"{built.count_atom_sites():,} atoms in {len(built):,} chains, {path.stat().st_size / 1e6:.0f} MB"
    del whole, built
    cost = sweep(path, 1)
    print(f"{size}: {cost.seconds:.0f} s, worker with its sandbox {max(cost.worker_mb):.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"workers": workers, "giant": giant}[sys.argv[1]](Path(sys.argv[2]), Path(folder))
