"""What the geometry stage measures in one file."""

from ppiscale.stages.geometry.tables.assemblies import ASSEMBLIES, CANDIDATE_PARTS, CANDIDATES
from ppiscale.stages.geometry.tables.entries import CHAINS, ENTRIES
from ppiscale.stages.geometry.tables.interfaces import INTERFACE_CONTACTS, INTERFACE_RESIDUES, INTERFACES
from ppiscale.stages.geometry.tables.molecules import LIGAND_BRIDGES, NUCLEIC_INTERFACES

GEOMETRY_TABLES = (
    ENTRIES,
    CHAINS,
    INTERFACES,
    INTERFACE_RESIDUES,
    INTERFACE_CONTACTS,
    ASSEMBLIES,
    CANDIDATES,
    CANDIDATE_PARTS,
    NUCLEIC_INTERFACES,
    LIGAND_BRIDGES,
)
