"""A structure as plain arrays. Lengths are in Å; a transform is a 4×4 matrix on column vectors."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
UNKNOWN_RESIDUE = len(AMINO_ACIDS)


@dataclass(frozen=True)
class Atoms:
    """Heavy atoms in one conformation, residue by residue."""

    xyz: np.ndarray  # (n, 3) float64
    b: np.ndarray  # (n,) float32
    occupancy: np.ndarray  # (n,) float32
    name: np.ndarray  # (n,) bytes
    radius: np.ndarray  # (n,) float32, united-atom
    traits: np.ndarray  # (n,) uint8, bits of `chemistry.Trait`
    residue: np.ndarray  # (n,) int32, index into `Residues`
    element: np.ndarray  # (n,) uint8, atomic number


@dataclass(frozen=True)
class Residues:
    """Modelled residues, molecule by molecule."""

    name: np.ndarray  # (m,) bytes
    code: np.ndarray  # (m,) uint8, index into AMINO_ACIDS (MSE is M), or UNKNOWN_RESIDUE
    seq_num: np.ndarray  # (m,) int32, the author's number
    icode: np.ndarray  # (m,) bytes, empty where there is none
    position: np.ndarray  # (m,) int32, 1-based place in its chain's sequence, or in its ligand
    first_atom: np.ndarray  # (m + 1,) int32


@dataclass(frozen=True)
class Chain:
    """One protein chain. `id` is the author's, and is unique within the structure."""

    id: str
    label_id: str
    entity: int  # equal for copies of one protein
    sequence: str  # with the residues that were not modelled; X where unknown
    description: str | None
    uniprot_id: str | None
    atoms: slice
    residues: slice
    lacks_side_chains: bool  # a Cα trace or a poly-alanine model


type MoleculeKind = Literal["dna", "rna", "ligand", "metal"]


@dataclass(frozen=True, slots=True)
class Molecule:
    """A nucleic-acid chain, a ligand or a lone metal ion. Its slices index the arrays of `Others`."""

    kind: MoleculeKind
    id: str  # the author's chain: a ligand shares it with a polymer, and no two polymers share one
    label_id: str  # unique among all chains and molecules
    name: str  # the component id of a ligand's first residue; empty for a nucleic acid
    sequence: str  # of a nucleic acid, with the residues that were not modelled; N where unknown
    entity: int  # equal for copies of one molecule, and never that of a protein
    atoms: slice
    residues: slice

    @property
    def is_nucleic(self) -> bool:
        return self.kind in ("dna", "rna")


@dataclass(frozen=True)
class Others:
    """Everything but protein and water. Nucleic acids come first, in the order of their ids."""

    atoms: Atoms
    residues: Residues  # `code` is UNKNOWN_RESIDUE throughout
    molecules: list[Molecule]


@dataclass(frozen=True)
class Crystal:
    space_group: str
    cell: tuple[float, float, float, float, float, float]
    to_fractional: np.ndarray  # (4, 4), from SCALE where that is not the standard frame
    operators: np.ndarray  # (k, 4, 4) on fractional coordinates, the identity first
    ncs: np.ndarray  # (c, 4, 4) Cartesian, the copies that complete the asymmetric unit, the identity first


@dataclass(frozen=True)
class Assembly:
    """A deposited biological assembly, as one transform for each copy of a chain or other molecule."""

    id: str
    details: str | None
    by_author: bool
    by_software: bool
    software: str | None
    evidence: tuple[str, ...]  # experiments that support it
    chains: np.ndarray  # (s,) int32, index into `Structure.chains`
    transforms: np.ndarray  # (s, 4, 4) Cartesian
    other_molecules: np.ndarray  # (o,) int32, index into `Others.molecules`
    other_transforms: np.ndarray  # (o, 4, 4) Cartesian
    n_other_polymers: int  # copies of nucleic acid chains
    problem: str | None = None  # why it could not be built


@dataclass(frozen=True)
class Metadata:
    title: str | None
    method: str | None
    resolution: float | None
    deposited: date | None
    released: date | None
    revised: date | None


@dataclass(frozen=True)
class Structure:
    metadata: Metadata
    atoms: Atoms  # protein only, like `residues` and `chains`
    residues: Residues
    chains: list[Chain]
    others: Others
    waters: np.ndarray  # (w, 3) float64
    crystal: Crystal | None
    assemblies: list[Assembly]
    n_models: int  # alternatives, of which the first is kept
    no_lattice_reason: str | None
    no_b_reason: str | None  # why the B column holds no usable B-factors
