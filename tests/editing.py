"""Edits of a legacy file's atom lines, and a description of a structure that such edits must not change."""

import gzip
from functools import cache

import numpy as np
from building import as_pdb, example, example_path

from ppiscale.structure.read import read_structure


def text_of(pdb_id):
    return gzip.decompress(example_path(pdb_id).read_bytes()).decode()


@cache
def atom_lines(pdb_id):
    """The first model in one conformation, without header or TER."""
    structure = example(pdb_id)
    del structure[1:]
    structure.remove_alternative_conformations()
    structure.remove_hydrogens()
    return tuple(line for line in as_pdb(structure).decode().splitlines() if line[:4] in ("ATOM", "HETA"))


def chain_lines(pdb_id, chain):
    return [line for line in atom_lines(pdb_id) if line[21] == chain and line.startswith("ATOM")]


def put(line, column, text):
    """Overwrite from a column, counted from 1 as the format does."""
    return line[: column - 1] + text + line[column - 1 + len(text) :]


def number(line):
    return int(line[22:26])


def moved(lines, shift):
    return [
        put(line, 31, "".join(f"{float(line[30 + 8 * i : 38 + 8 * i]) + shift[i]:8.3f}" for i in range(3)))
        for line in lines
    ]


def read(lines, name="x.pdb"):
    return read_structure((lines if isinstance(lines, str) else "\n".join(lines)).encode(), name)


def proteins(structure):
    """What is measured of each chain, whatever its name and numbers."""
    atoms = structure.atoms
    return [
        (
            structure.residues.code[chain.residues].tolist(),
            np.column_stack([atoms.xyz, atoms.radius, atoms.traits, atoms.element])[chain.atoms].tobytes(),
        )
        for chain in structure.chains
    ]


def ids(structure):
    return [chain.id for chain in structure.chains]
