"""Deposited and candidate assemblies."""

import pyarrow as pa

from ppiscale.stages.geometry.tables.columns import (
    ASSEMBLY_ID,
    CANDIDATE_ID,
    COMPLEX,
)
from ppiscale.store.declare import (
    BOOL,
    ENTRY_ID,
    INT,
    INTS,
    TEXT,
    TEXTS,
    Column,
    Table,
)

ASSEMBLIES = Table(
    "assemblies",
    "deposited biological assembly",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        Column("details", TEXT, "The depositor's description."),
        Column("determined_by", TEXT, "`author`, `software`, `author and software` or `unknown`."),
        Column("software", TEXT, "The program that proposed it."),
        Column("evidence", TEXTS, "Experiments cited in its support."),
        *COMPLEX,
        Column("n_nucleic_acids", INT, "Number of nucleic acid chains."),
        Column("problem", TEXT, "Why it could not be built; NULL where it could."),
        Column(
            "contested", BOOL, "Another assembly of the entry claims another state for one of its proteins."
        ),
        Column("pieces", INT, "Number of groups of subunits that do not touch one another."),
        Column("interface_ids", INTS, "The interfaces inside it."),
        Column("cuts", pa.list_(INTS), "Sets of types; it falls apart unless one type of each set holds."),
        Column(
            "omitted_type_ids", INTS, "Sizeable types that touch its chains and close, but are not in it."
        ),
        Column("candidate_ids", INTS, "The candidates that have it as a part."),
    ),
    main=True,
)

CANDIDATES = Table(
    "candidates",
    "way to divide the lattice into closed assemblies, described by its largest part",
    (
        ENTRY_ID,
        CANDIDATE_ID,
        *COMPLEX,
        Column("uniform", BOOL, "All copies of a protein are in parts of one size."),
        Column("type_ids", INTS, "The interface types inside its parts."),
        Column("term_ids", INTS, "The candidates within it that enter its probability."),
        Column("term_weights", INTS, "Their inclusion-exclusion (Möbius) weights."),
    ),
)
