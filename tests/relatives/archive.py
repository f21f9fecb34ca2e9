"""Made-up entries as rows of the geometry tables, and the relatives stage run on them alone."""

from contextlib import contextmanager
from functools import partial

import numpy as np
import psutil

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.engine.cluster import Cluster
from ppiscale.engine.steps import Run, digest
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.geometry.measure import sequence_id
from ppiscale.stages.geometry.tables import GEOMETRY_TABLES
from ppiscale.stages.relatives import stage as relatives_stage
from ppiscale.store.draft import open_draft
from ppiscale.store.journal import Journal
from ppiscale.structure.model import AMINO_ACIDS
from ppiscale.sweep.job import make_job
from ppiscale.verdicts.tables import RELATIVES_EVIDENCE

LETTERS = np.array(list(AMINO_ACIDS))


def random_sequence(rng, length=150):
    return "".join(rng.choice(LETTERS, length))


def mutate(rng, sequence, share):
    letters = np.array(list(sequence))
    places = rng.choice(len(letters), round(share * len(letters)), replace=False)
    letters[places] = rng.choice(LETTERS, len(places))
    return "".join(letters)


def random_contacts(rng, length=150, n=40):
    """(2, n) 1-based positions."""
    return rng.integers(1, length + 1, (2, n))


def cell_of_form(number):
    """Orthorhombic cells, no two of the first thousand within 5%."""
    return [low * 1.15 ** int(digit) for low, digit in zip((20, 90, 400), f"{number:03d}", strict=True)] + [
        90.0
    ] * 3


def entry(sequences, interfaces, form=0, annotated=(1,)):
    """`sequences` by chain. An interface is (chain, chain, contacts). `form=None` has no lattice."""
    ids = list(range(1, len(interfaces) + 1))
    return {
        "entries": {
            "status": ["ok"],
            "space_group": [None if form is None else "P 21 21 21"],
            "cell": [None if form is None else cell_of_form(form)],
        },
        "chains": {
            "chain": list(sequences),
            "sequence": list(sequences.values()),
            "sequence_id": [sequence_id(sequence) for sequence in sequences.values()],
        },
        "interfaces": {
            "interface_id": ids,
            "type_id": ids,
            "chain1": [interface[0] for interface in interfaces],
            "chain2": [interface[1] for interface in interfaces],
            "in_lattice": [form is not None] * len(ids),
        },
        "interface_contacts": {
            "interface_id": ids,
            "positions1": [interface[2][0].tolist() for interface in interfaces],
            "positions2": [interface[2][1].tolist() for interface in interfaces],
        },
        "assemblies": {
            "assembly_id": ["1"],
            "stoichiometry": ["A2" if annotated else "A"],
            "symmetry": ["C2" if annotated else "C1"],
            "interface_ids": [list(annotated)],
            "cuts": [[[number] for number in annotated]],
            "omitted_type_ids": [[number for number in ids[:1] if number not in annotated]],
        },
    }


def family(rng, n_entries, length=150, entries_per_protein=4, n_contacts=2, name="e"):
    """Homologs up to 45% from one ancestor, each entry a point mutant. All have interface 1, and each
    protein's crystal form has contacts of its own."""
    ancestor, dimer = random_sequence(rng, length), random_contacts(rng, length, 80)
    entries = {}
    for number in range(n_entries):
        if number % entries_per_protein == 0:
            protein = mutate(rng, ancestor, rng.uniform(0, 0.45))
            contacts = [dimer, *(random_contacts(rng, length, 25) for _ in range(n_contacts))]
        chains, form = {"A": mutate(rng, protein, 0.01)}, number // entries_per_protein % 1000
        entries[f"{name}{number:05d}"] = entry(chains, [("A", "A", pairs) for pairs in contacts], form)
    return entries


def as_tables(entries):
    return {
        table.name: table.to_arrow({key: rows.get(table.name, {}) for key, rows in entries.items()})
        for table in GEOMETRY_TABLES
    }


@contextmanager
def one_run(store, workers, scheduler=None):
    """A run with no stages of its own, published when the block ends."""
    job = make_job(sources=["made up"], store=str(store), quiet=True)
    with open_draft(store, CATALOGUE) as draft, Cluster(workers, scheduler, 60) as cluster:
        yield Run(job, draft, Journal(draft, "job"), cluster)
        draft.manifest.run += 1
        draft.publish()


def cpu_seconds():
    """Of this process and all that it has started."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children(recursive=True)))


RUN_STAGE = partial(relatives_stage.run_stage, evidence=RELATIVES_EVIDENCE)


def sweep(store, entries, scheduler=None, stage=RUN_STAGE, **parameters):
    """Make `entries` the store's content, and bring the relatives' tables up to date."""
    with one_run(store, None if scheduler else 1, scheduler) as run:
        with run.step(
            "geometry", GEOMETRY_TABLES, 1, {key: digest(rows) for key, rows in entries.items()}
        ) as step:
            step.write(as_tables({key: entries[key] for key in step.stale}))
        stage(run, RelativesParameters(**parameters))
    return run
