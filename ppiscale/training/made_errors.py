"""Wrong annotations with known answers: a confirmed entry is made to declare its asymmetric unit."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppiscale.catalogue.declared import TABLES
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.mirror.read import read_file
from ppiscale.stages.geometry.measure import measure_structure
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Assembly, Structure
from ppiscale.structure.read import read_structure

MADE_SUFFIX = " as its asymmetric unit"


def declare_asymmetric_units(tables: Mapping[str, pa.Table], entries: Collection[str]) -> dict[str, pa.Table]:
    """The tables of those `entries` that declare anything else, measured again under new ids."""
    rows = tables["entries"].filter(pc.field("status") == "ok").select(["entry_id", "source", "n_chains"])
    declared = defaultdict(list)
    for row in tables["assemblies"].select(["entry_id", "chains", "transforms"]).to_pylist():
        moved = np.reshape(row["transforms"], (-1, 12)) - np.eye(4)[:3].ravel()
        declared[row["entry_id"]].append(len(row["chains"]) if np.allclose(moved, 0, atol=1e-3) else None)
    measured: dict[str, dict[str, Columns]] = defaultdict(dict)
    for row in rows.to_pylist():
        if row["entry_id"] in entries and declared[row["entry_id"]] != [row["n_chains"]]:
            structure = read_structure(read_file(row["source"]), row["source"])
            structure = replace(structure, assemblies=[_whole_file(structure)])
            for name, columns in measure_structure(structure, GeometryParameters()).items():
                if name in tables:
                    measured[name][row["entry_id"] + MADE_SUFFIX] = columns
    return {name: TABLES[name].to_arrow(by_entry) for name, by_entry in measured.items()}


def _whole_file(structure: Structure) -> Assembly:
    n_chains, n_others = len(structure.chains), len(structure.others.molecules)
    return Assembly(
        id="1",
        details=None,
        by_author=True,
        by_software=False,
        software=None,
        evidence=(),
        chains=np.arange(n_chains, dtype=np.int32),
        transforms=np.tile(np.eye(4), (n_chains, 1, 1)),
        other_molecules=np.arange(n_others, dtype=np.int32),
        other_transforms=np.tile(np.eye(4), (n_others, 1, 1)),
        n_other_polymers=sum(molecule.kind in ("dna", "rna") for molecule in structure.others.molecules),
    )
