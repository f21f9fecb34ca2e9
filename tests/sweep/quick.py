"""Whole runs in a tenth of the time: tiny files, batches done in this process, and the first stage alone.

The store's `flags` are its assemblies, which spares the planning of the verdicts' SQL.
"""

import gzip
import itertools
import os
import pickle
from contextlib import contextmanager
from pathlib import Path

import pytest
from building import atom_line
from click.testing import CliRunner

from ppiscale.catalogue import connection
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.cli import main
from ppiscale.engine import batch, steps
from ppiscale.engine.cluster import Cluster
from ppiscale.history import tables as history
from ppiscale.stages.geometry import measure
from ppiscale.stages.geometry.tables import GEOMETRY_TABLES
from ppiscale.store.catalogue import Catalogue
from ppiscale.store.declare import DOUBLE, ENTRY_ID, TEXT, Column, View
from ppiscale.sweep import forget, repair, run

FLAGS = View(
    "flags",
    "assembly",
    (
        ENTRY_ID,
        *(Column(name, TEXT, "") for name in ("assembly_id", "kind", "reason")),
        Column("suspicion", DOUBLE, ""),
    ),
    folder=Path(__file__).parent,
)
HEADER = """\
REVDAT   1   01-JAN-{revision:02} 1ABC    0
REMARK 350 BIOMOLECULE: 1
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A
REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000
REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000
"""
_clock = itertools.count(1_700_000_000)


def put(path, length, revision=1):
    """A structure of one chain, known by its `length`; None gives an empty file."""
    atoms = (atom_line(n, "CA", "ALA", "A", n, (3.8 * n, 0, 0)) for n in range(1, (length or 0) + 1))
    text = (HEADER.format(revision=revision) + "".join(atoms) + "TER\nEND\n").encode()
    return write(path, b"" if length is None else text)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text) if text and path.suffix == ".gz" else text)
    os.utime(path, (next(_clock),) * 2)
    return path


def rows(store, sql):
    return [tuple(row.values()) for row in connection.open_snapshot(store).query(sql).to_pylist()]


def held(store):
    """Each entry's path and the length of its chain."""
    found = rows(store, "SELECT entry_id, source, n_residues FROM entries LEFT JOIN chains USING (entry_id)")
    return {key: (Path(source), length) for key, source, length in found}


def command(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def _map_here(cluster, function, tasks):
    while task := tasks(1):
        label, (pickled, _) = task
        yield label, pickle.loads(pickled).run({}, lambda key: None)


@contextmanager
def quick_runs():
    """Yields the list to which each measured file's name is added."""
    declared = (*GEOMETRY_TABLES, history.RUNS, history.ENTRY_CHANGES, history.FLAG_CHANGES, FLAGS)
    catalogue, measured = Catalogue(declared, CATALOGUE.fill_slot, CATALOGUE.thresholds), []

    def counting(data, name, parameters, measure_entry=measure.measure_entry):
        measured.append(name)
        return measure_entry(data, name, parameters)

    with pytest.MonkeyPatch.context() as patch:
        for module in connection, repair, run:
            patch.setattr(module, "CATALOGUE", catalogue)
        for module in forget, run:
            patch.setattr(module, "STAGES", module.STAGES[:1])
        patch.setattr(Cluster, "map", _map_here)
        patch.setattr(batch, "_set_up", lambda setup: None)
        patch.setattr(steps, "LARGEST_BATCH", 2)
        patch.setattr(measure, "measure_entry", counting)
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield measured
