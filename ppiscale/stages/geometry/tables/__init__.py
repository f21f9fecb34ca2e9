"""What the geometry stage measures in one file."""

from ppiscale.stages.geometry.tables.assemblies import ASSEMBLIES, CANDIDATES
from ppiscale.stages.geometry.tables.entries import CHAINS, ENTRIES
from ppiscale.stages.geometry.tables.interfaces import INTERFACE_CONTACTS, INTERFACE_RESIDUES, INTERFACES

GEOMETRY_TABLES = (
    ENTRIES,
    CHAINS,
    INTERFACES,
    INTERFACE_RESIDUES,
    INTERFACE_CONTACTS,
    ASSEMBLIES,
    CANDIDATES,
)
