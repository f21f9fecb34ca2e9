"""What the relatives stage learns by comparing entries. docs/relatives.md explains it."""

from pathlib import Path

from ppiscale.stages.geometry.tables.columns import CHAIN, INTERFACE_ID, SEQUENCE_ID, TYPE_ID
from ppiscale.store.declare import BOOL, ENTRY_ID, FLOAT, INT, INTS, TEXT, TEXTS, Column, Table, View

SQL = Path(__file__).parent / "sql"

FAMILY_ID = Column(
    "family_id",
    TEXT,
    "A family of domains, named by its first: `sequence_id`, or `sequence_id:first_position`.",
)
DOMAIN = (
    Column("first_position", INT, "The domain's first 1-based place in the sequence."),
    Column("last_position", INT, "Its last."),
    FAMILY_ID,
    Column("protein_id", TEXT, "Equal for this domain in constructs and mutants of one protein."),
)
SIDES = (
    Column(
        "family_id1", TEXT, "The family of the domain that makes most contacts on side 1; NULL for a peptide."
    ),
    Column("family_id2", TEXT, "The same for side 2."),
)
CRYSTAL_FORM = Column("crystal_form", TEXT, "Named by its lowest `entry_id`; NULL without a lattice.")
ANNOTATED_AS = Column("annotated_as", TEXT, "Its deposited assemblies, as in `A2 (C2)`; NULL without any.")
SUPPORT = (
    Column("cluster_id", TEXT, "Equal for one interface across entries: `entry_id:type_id` of its exemplar."),
    Column("n_crystal_forms", INT, "Crystal forms that show it, the entry's own included."),
    Column("n_related_forms", INT, "Crystal forms that hold the touching domains' families, and so could."),
    Column("n_annotating_forms", INT, "Forms that show it and where most entries have it in an assembly."),
    Column("annotated", BOOL, "An assembly of this entry has its type; NULL without assemblies."),
)
OTHER_FORMS = (
    Column("other_forms", INT, "Crystal forms, other than the entry's, that could show it."),
    Column("other_showing", INT, "Those that show it."),
    Column("other_annotating", INT, "Those that annotate it."),
    Column("other_same_protein", INT, "Those of `other_forms` that hold the very proteins of both sides."),
)

SEQUENCE_CANDIDATES = Table(
    "sequence_candidates",
    "sequence, with its likeliest homologs among the longer ones",
    (
        SEQUENCE_ID,
        Column("candidate_ids", TEXTS, "Their `sequence_id`, the best first."),
        Column("scores", INTS, "For each, the BLOSUM62 score of the best stretch without gaps."),
    ),
)

SEQUENCE_LINKS = Table(
    "sequence_links",
    "candidate that an alignment confirms as a homolog, in whole or in part",
    (
        SEQUENCE_ID,
        Column("homolog_id", TEXT, "The homolog's `sequence_id`."),
        Column("identity", FLOAT, "Share of the aligned residues that are equal."),
        Column("blocks", INTS, "For each stretch without gaps: 0-based start in each sequence, and length."),
    ),
)

SEQUENCE_DOMAINS = Table("sequence_domains", "domain of a sequence", (SEQUENCE_ID, *DOMAIN))

FAMILY_ENTRIES = Table(
    "family_entries",
    "family and entry that holds it",
    (
        FAMILY_ID,
        ENTRY_ID,
        Column("protein_ids", TEXTS, "The `protein_id` of its domains of the family."),
        CRYSTAL_FORM,
        ANNOTATED_AS,
    ),
)

FAMILY_INTERFACES = Table(
    "family_interfaces",
    "interface type, under the lower `family_id` of its two sides",
    (FAMILY_ID, ENTRY_ID, TYPE_ID, *SUPPORT, *OTHER_FORMS, *SIDES),
)

INTERFACE_SUPPORT = Table(
    "interface_support",
    "interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        TYPE_ID,
        *SUPPORT,
        Column("no_support_reason", TEXT, "Why the counts are NULL; NULL where they are not."),
    ),
    main=True,
)


RELATIVES_TABLES = (
    SEQUENCE_CANDIDATES,
    SEQUENCE_LINKS,
    SEQUENCE_DOMAINS,
    FAMILY_ENTRIES,
    FAMILY_INTERFACES,
    INTERFACE_SUPPORT,
)

CHAIN_FAMILIES = View(
    "chain_families",
    "domain of a chain; a peptide has one row, without a family",
    (ENTRY_ID, CHAIN, SEQUENCE_ID, *DOMAIN),
    SQL,
)

RELATIVES = View(
    "relatives",
    "entry and other entry with a family in common; always filter it by `entry_id`",
    (
        ENTRY_ID,
        Column("relative_id", TEXT, "The other entry."),
        Column("same_protein", BOOL, "They share a protein, not only a family."),
        CRYSTAL_FORM,
        Column("same_crystal_form", BOOL, "The relative is the entry's own crystal form again."),
        ANNOTATED_AS,
        Column("shared_type_ids", INTS, "The entry's interface types that the relative shows too."),
        Column("annotated_type_ids", INTS, "Those that the relative has in an assembly."),
        Column("title", TEXT, "The relative's title."),
        Column("space_group", TEXT, "The relative's space group."),
    ),
    SQL,
)
