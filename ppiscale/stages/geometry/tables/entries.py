"""Entries and their protein chains."""

from ppiscale.stages.geometry.tables.columns import CHAIN, SEQUENCE_ID
from ppiscale.store.declare import (
    BOOL,
    DATE,
    DOUBLE,
    DOUBLES,
    ENTRY_ID,
    INT,
    TEXT,
    Column,
    Table,
)

ENTRIES = Table(
    "entries",
    "input entry",
    (
        ENTRY_ID,
        Column("source", TEXT, "Path or URL of the file."),
        Column("status", TEXT, "`ok`, `skipped` or `failed`."),
        Column("message", TEXT, "Why the entry was skipped, failed or is stale."),
        Column("title", TEXT, "The entry's title."),
        Column("method", TEXT, "Experimental method."),
        Column("resolution", DOUBLE, "Resolution.", "Å"),
        Column("deposited", DATE, "Date of deposition."),
        Column("released", DATE, "Date of first release."),
        Column("revised", DATE, "Date of the latest revision."),
        Column("space_group", TEXT, "Hermann-Mauguin symbol; NULL without a lattice."),
        Column("cell", DOUBLES, "a, b, c, alpha, beta and gamma; NULL without a lattice.", "Å, °"),
        Column("n_chains", INT, "Protein chains in the file."),
        Column("n_atoms", INT, "Heavy protein atoms analysed."),
        Column(
            "n_models", INT, "Models in the file, of which the first is analysed. A biounit's count as one."
        ),
        Column("no_lattice_reason", TEXT, "Why no lattice was searched; NULL where one was."),
        Column("no_b_reason", TEXT, "Why the B-factor features are NULL; NULL where they are not."),
        Column("search_cut_short", BOOL, "The search for candidate assemblies reached its bound."),
        Column(
            "stale",
            BOOL,
            "The entry has its last good results: its file now fails (`status` is `failed`), or they come "
            "from another version or other parameters (`status` is `ok`).",
        ),
        Column(
            "checksum", TEXT, "CRC-32 and length of the text that was measured, by which moves are followed."
        ),
    ),
    main=True,
)

CHAINS = Table(
    "chains",
    "protein chain in the file",
    (
        ENTRY_ID,
        CHAIN,
        Column("label_id", TEXT, "The chain's `label_asym_id`."),
        Column("entity", INT, "Equal for copies of one protein within the entry."),
        Column("description", TEXT, "The protein's name."),
        Column("uniprot_id", TEXT, "UniProt accession."),
        Column("sequence", TEXT, "One-letter sequence, with the residues that were not modelled."),
        SEQUENCE_ID,
        Column("lacks_side_chains", BOOL, "A Cα trace or a poly-alanine model."),
        Column("n_residues", INT, "Modelled residues."),
        Column("surface_area", DOUBLE, "Solvent-accessible area of the chain alone.", "Å²"),
    ),
    main=True,
)
