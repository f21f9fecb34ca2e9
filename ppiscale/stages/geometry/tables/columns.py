"""Columns that several tables share."""

import pyarrow as pa

from ppiscale.store.declare import (
    FLOAT,
    INT,
    TEXT,
    TEXTS,
    Column,
)

INTERFACE_ID = Column("interface_id", INT, "Rank of the interface in its entry by area; 1 is the largest.")
ASSEMBLY_ID = Column("assembly_id", TEXT, "The deposited assembly's id.")
CANDIDATE_ID = Column(
    "candidate_id", INT, "The candidate's number in its entry; 1 joins only what nucleic acids hold."
)
CHAIN = Column("chain", TEXT, "The author's chain id.")
SEQ_NUM = Column("seq_num", INT, "The author's residue number.")
ICODE = Column("icode", TEXT, "Insertion code, or an empty string.")
SEQUENCE_ID = Column("sequence_id", TEXT, "Hash of the sequence, equal across entries.")
SUBUNITS = Column("subunits", INT, "Number of protein chains.")
STOICHIOMETRY = Column(
    "stoichiometry",
    TEXT,
    "Copies of each protein, the commonest first, then strands of nucleic acid: A2B2, A2+DNA2.",
)
SYMMETRY = Column("symmetry", TEXT, "Point group of the proteins: C1, C2, D3, T, O, I and so on.")
TYPE_ID = Column("type_id", INT, "The `interface_id` of the largest copy of this interface in the entry.")
COMPLEX = (
    SUBUNITS,
    STOICHIOMETRY,
    SYMMETRY,
    Column("chains", TEXTS, "For each subunit, the author id of the chain that it copies."),
    Column("transforms", pa.list_(FLOAT), "For each subunit, 12 numbers: three rows of rotation and shift."),
    Column(
        "operators", TEXTS, "For each subunit, the crystal's operator, as in `-x,y,-z+1`; NULL if none fits."
    ),
    Column(
        "nucleic_chains", TEXTS, "For each strand of nucleic acid, the author id of the chain that it copies."
    ),
    Column("nucleic_transforms", pa.list_(FLOAT), "As `transforms`, for each strand."),
    Column("nucleic_operators", TEXTS, "As `operators`, for each strand."),
    Column("buried_area", FLOAT, "Area buried on all sides, ligands and nucleic acids included.", "Å²"),
    Column("surface_area", FLOAT, "Accessible area of its molecules alone, less `buried_area`.", "Å²"),
    Column(
        "solvation_energy", FLOAT, "Solvation energy of assembling them; negative is favourable.", "kcal/mol"
    ),
)
