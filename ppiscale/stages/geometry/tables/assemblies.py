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
        Column(
            "pieces",
            INT,
            "Number of groups of subunits that touch neither directly nor through nucleic acid.",
        ),
        Column("closed", BOOL, "No ring or shell has a gap: the operators on each chain form a whole group."),
        Column(
            "off_lattice_operator", TEXT, "The crystal's operator that one of its own nearly is, but is not."
        ),
        Column("interface_ids", INTS, "The interfaces inside it."),
        Column("cuts", pa.list_(INTS), "Sets of types; it falls apart unless one type of each set holds."),
        Column(
            "omitted_type_ids", INTS, "Sizeable types that touch its chains and close, but are not in it."
        ),
        Column(
            "unfinished_type_ids",
            INTS,
            "Sizeable types in it that close, but also lead to chains outside it.",
        ),
        Column("nucleic_interface_ids", INTS, "The nucleic interfaces inside it."),
        Column("omitted_nucleic_ids", INTS, "Nucleic interfaces that hold, but lead to chains outside it."),
        Column(
            "nucleic_packing_id", INT, "A nucleic interface that is packing, yet alone joins some subunits."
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
        Column("interface_ids", INTS, "The interfaces of which a copy lies inside a part."),
        Column("term_ids", INTS, "The candidates within it that enter its probability."),
        Column("term_weights", INTS, "Their inclusion-exclusion (Möbius) weights."),
    ),
)

CANDIDATE_PARTS = Table(
    "candidate_parts",
    "closed assembly within a candidate; a candidate's parts hold every chain of the file",
    (
        ENTRY_ID,
        CANDIDATE_ID,
        Column("part_id", INT, "Rank of the part in its candidate by subunits; 1 is the largest."),
        *COMPLEX,
        Column("type_ids", INTS, "The types of the interfaces inside it."),
        Column(
            "assembly_ids", TEXTS, "The deposited assemblies that have the same protein chains, so joined."
        ),
    ),
)
