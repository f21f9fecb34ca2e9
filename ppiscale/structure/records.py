"""A parsed file, the same for every format: what its header states, and its atom records as columns."""

from dataclasses import dataclass, fields
from typing import Self

import gemmi
import numpy as np

from ppiscale.structure.model import Metadata

type Generator = tuple[list[str], np.ndarray]  # chain names, and the (n, 4, 4) transforms that copy them


@dataclass(frozen=True)
class Records:
    """One row for each atom record, in the file's order. Names are words, as `scanning` defines them."""

    xyz: np.ndarray  # (n, 3)
    b: np.ndarray
    occupancy: np.ndarray
    tensor: np.ndarray  # (n, 6) U11, U22, U33, U12, U13, U23, or 0; (n, 0) unless they are needed
    name: np.ndarray
    symbol: np.ndarray  # of the element, which may be missing or wrong
    altloc: np.ndarray
    residue_name: np.ndarray
    number: np.ndarray  # a word, because it may be hybrid-36 or overflow
    icode: np.ndarray
    chain: np.ndarray  # the author's id; 0 where it is blank
    label: np.ndarray  # `label_asym_id`, or the legacy segment id
    label_seq: np.ndarray  # a word; 0 in legacy files
    hetero: np.ndarray  # bool
    part: np.ndarray  # rises at each TER and each section
    section: np.ndarray  # rises at each model, END record and data block

    def __len__(self) -> int:
        return len(self.b)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def joined(cls, pieces: list[Self]) -> Self:
        if len(pieces) == 1:
            return pieces[0]
        return cls(*(np.concatenate([getattr(p, column.name) for p in pieces]) for column in fields(cls)))


@dataclass(frozen=True)
class Declared:
    """What a header says of one polymer."""

    sequence: list[str]  # component ids; may be empty
    kind: str | None  # protein, dna or rna
    description: str | None
    uniprot_id: str | None


@dataclass(frozen=True)
class Claim:
    """A biological assembly as the header states it."""

    id: str
    details: str | None
    by_author: bool
    by_software: bool
    software: str | None
    evidence: tuple[str, ...]
    n_polymers: int | None
    generators: list[Generator]
    problem: str | None = None


@dataclass(frozen=True)
class Header:
    """Molecules are named by label in mmCIF, and by author chain in the legacy format."""

    legacy: bool
    metadata: Metadata
    stated: gemmi.Structure  # without atoms: the cell, the space group and strict NCS
    polymers: dict[str, Declared]
    non_polymers: set[str]
    claims: list[Claim]
    crystal_unit: np.ndarray | None  # (n, 4, 4): the copies of the file that make the asymmetric unit
    as_released: bool  # the archive wrote this text, and no program has rewritten it
    predicted: bool
    residual_b: bool  # it says that the B column holds only what is left after TLS refinement


@dataclass(frozen=True)
class Parsed:
    header: Header
    records: Records
    has_models: bool  # sections are numbered models, and not merely set one after another


def changes(*columns: np.ndarray) -> np.ndarray:
    """True for the first row, and for each that differs from the row before in any column."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The indices of several ranges, one range after another."""
    return np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
