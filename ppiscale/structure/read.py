"""Read a structure file: bytes to a parsed file, to classified residues, to arrays."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gemmi
import numpy as np
from isal.igzip_lib import IsalError

from ppiscale.errors import StructureError
from ppiscale.names import ASSEMBLY_FILE_ENDING
from ppiscale.structure.arrays import other_arrays, protein_arrays
from ppiscale.structure.b_factors import no_b_reason
from ppiscale.structure.classify import Classified, classify
from ppiscale.structure.crystal import read_crystal
from ppiscale.structure.deposited import build_assemblies
from ppiscale.structure.model import Crystal, Structure
from ppiscale.structure.objects import as_gemmi
from ppiscale.structure.parse import decompress, parse_file
from ppiscale.structure.records import Header, Records
from ppiscale.structure.residues import find_residues
from ppiscale.structure.sections import split_models

__all__ = ["decompress", "parse", "read_structure", "read_whole", "warm_up"]

EXPANDED_ASSEMBLY_NAME = re.compile(rf"{ASSEMBLY_FILE_ENDING}$", re.IGNORECASE)
MAX_COORDINATE = 1e5  # Å
UNREADABLE: Any = (RuntimeError, ValueError, IndexError, KeyError, OSError, IsalError)


def read_structure(data: bytes, name: str) -> Structure:
    """Read mmCIF, BinaryCIF, mmJSON or legacy PDB, gzipped or not. `name` serves for messages.

    Keeps the heavy atoms of the first model, in the first conformation of each residue.
    """
    with _naming_the_file(name):
        header, models = _models(data, name)
        return _structure(header, classify(find_residues(models[0]), header), len(models), name)


def read_whole(data: bytes, name: str) -> tuple[Structure, gemmi.Structure]:
    """The arrays, and every atom of every model as gemmi's objects.

    There a chain's or molecule's `id` names its chain, and its `label_id` its subchain.
    """
    with _naming_the_file(name):
        header, models = _models(data, name, whole=True)
        classified = [classify(find_residues(model), header) for model in models]
        return _structure(header, classified[0], len(models), name), as_gemmi(header, classified)


def parse(data: bytes, name: str) -> gemmi.Structure:
    return read_whole(data, name)[1]


def warm_up() -> None:
    """Compile or load the kernels of both formats."""
    tags = "label_atom_id label_comp_id label_seq_id Cartn_x Cartn_y Cartn_z".replace(" ", "\n_atom_site.")
    read_structure(f"data_x\nloop_\n_atom_site.{tags}\nO HOH 1 0 0 0\nO HOH 2 3 0 0\n".encode(), "warm-up")


@contextmanager
def _naming_the_file(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise StructureError(f"{name}: the gzip stream is truncated") from error
    except UNREADABLE as error:
        raise StructureError(
            f"{name}: cannot be read as a structure: {' '.join(str(error).split())}"
        ) from error


def _models(data: bytes, name: str, whole: bool = False) -> tuple[Header, list[Records]]:
    parsed = parse_file(data, whole)
    if not np.abs(parsed.records.xyz).max() < MAX_COORDINATE:
        row = np.argmin(np.abs(parsed.records.xyz).max(axis=1) < MAX_COORDINATE)
        raise ValueError(
            f"a coordinate of atom {row + 1} is missing, out of its columns, "
            f"or beyond the limit of {MAX_COORDINATE:,.0f} Å"
        )
    return parsed.header, split_models(parsed, expanded=bool(EXPANDED_ASSEMBLY_NAME.search(name)))


def _structure(header: Header, classified: Classified, n_models: int, name: str) -> Structure:
    atoms, residues, chains, proteins = protein_arrays(classified)
    others, rest = other_arrays(classified, max((chain.entity for chain in chains), default=0))
    crystal: Crystal | str
    if EXPANDED_ASSEMBLY_NAME.search(name):
        crystal, assemblies = "the file is an expanded assembly", []
    else:
        crystal = (
            "the structure is a predicted model" if header.predicted else read_crystal(header, atoms, chains)
        )
        names = [member.stated_name for member in proteins + rest]
        assemblies = build_assemblies(header, names, len(proteins), len(classified.polymers))
    table = classified.table
    return Structure(
        metadata=header.metadata,
        atoms=atoms,
        residues=residues,
        chains=chains,
        others=others,
        waters=table.records.xyz.take(table.head[classified.waters], axis=0),
        crystal=crystal if isinstance(crystal, Crystal) else None,
        assemblies=assemblies,
        n_models=n_models,
        no_lattice_reason=crystal if isinstance(crystal, str) else None,
        no_b_reason=no_b_reason(
            header, table.records, atoms, residues, has_lattice=isinstance(crystal, Crystal)
        ),
    )
