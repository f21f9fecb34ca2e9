"""What BindML+ finds: alignments, scores of surface residues, and their summaries by chain and interface."""

from pathlib import Path

from ppiscale.stages.geometry.tables.columns import CHAIN, ICODE, INTERFACE_ID, SEQ_NUM, SEQUENCE_ID
from ppiscale.store.declare import BOOL, DOUBLE, ENTRY_ID, FLOAT, INT, INTS, TEXT, Column, Table, View

SQL = Path(__file__).parent / "sql"

ALIGNMENT_COLUMNS = (
    SEQUENCE_ID,
    Column("source", TEXT, "The alignment file, or the database that was searched."),
    Column("problem", TEXT, "Why there is no alignment; NULL where there is one."),
    Column("n_sequences", INT, "Distinct sequences kept, the chain's own included."),
    Column("digest", TEXT, "Hash of `fasta`."),
    Column(
        "fasta", TEXT, "Aligned FASTA with one column for each residue of the sequence, which comes first."
    ),
)
STALE_FILE = Column("stale", BOOL, "Its file has since left `--msas`, or can no longer be used.")
GIVEN_ALIGNMENTS = Table(
    "given_alignments", "distinct sequence that a file in `--msas` matches", (*ALIGNMENT_COLUMNS, STALE_FILE)
)
FOUND_ALIGNMENTS = Table("found_alignments", "distinct sequence searched in `--sequences`", ALIGNMENT_COLUMNS)

ALIGNMENT_FILES = Table(
    "alignment_files",
    "file in `--msas`",
    (
        Column("path", TEXT, "Path or URL of the file."),
        Column("problem", TEXT, "Why it is no alignment; NULL where it is one."),
        Column("n_sequences", INT, "Sequences in the file."),
        Column(
            "query_words", INTS, "A sample of the first sequence's six-letter words, for matching chains."
        ),
        Column("other_words", INTS, "The same of the other sequences; empty for A3M."),
    ),
)

BINDML_CHAINS = Table(
    "bindml_chains",
    "protein chain",
    (
        ENTRY_ID,
        CHAIN,
        Column(
            "status", TEXT, "`ok`, `no_alignment`, `bad_alignment`, `too_shallow`, `too_small` or `failed`."
        ),
        Column("message", TEXT, "Why the chain has no scores, or stale ones."),
        Column(
            "stale", BOOL, "These are its last good scores: its structure or alignment is now unreadable."
        ),
        Column("n_sequences", INT, "Distinct sequences in its alignment."),
        Column("n_surface_residues", INT, "Residues that are over 10% accessible in the chain alone."),
        Column("n_site_residues", INT, "Residues in the paper's predicted site."),
        Column(
            "p_permanent",
            DOUBLE,
            "The paper's model on the predicted site, from this chain alone. It measures no better than "
            "chance; prefer `interface_permanence`.",
        ),
    ),
)

BINDML_RESIDUES = Table(
    "bindml_residues",
    "surface residue of a chain with a deep enough alignment",
    (
        ENTRY_ID,
        CHAIN,
        SEQ_NUM,
        ICODE,
        Column("residue_name", TEXT, "The residue's component id."),
        Column("position", INT, "1-based place in `chains.sequence`."),
        Column("exposure", FLOAT, "Accessible area in the chain alone, over that in Gly-X-Gly."),
        Column("n_sequences", INT, "Sequences of the alignment that have this position."),
        Column("conservation", FLOAT, "How slowly the position evolves, as a Z-score over the surface."),
        Column("dl", FLOAT, "dL: the patch's log-likelihood under NPERM, less that under PERM."),
        Column("dl_z", FLOAT, "dL as a Z-score over the chain's surface; lower is more like a binding site."),
        Column("dl_transient_z", FLOAT, "The same with NTRAN and TRAN."),
        Column("tl", FLOAT, "tL: the patch's log-likelihood under PERM, less that under TRAN."),
        Column("tl_z", FLOAT, "tL as a Z-score over the chain's surface; higher is more permanent."),
        Column("p_site", FLOAT, "Probability that the residue binds a protein."),
        Column("patch", INT, "The rank of its compact patch of high `p_site`, 1 to 3; NULL outside those."),
        Column("in_site", BOOL, "In the paper's predicted site: `dl_z` is at or below the site threshold."),
        Column("in_min_patch", BOOL, "In the patch of that site with the lowest mean `tl_z`."),
        Column("in_max_patch", BOOL, "In the patch of that site with the highest mean `tl_z`."),
    ),
    main=True,
)

INTERFACE_EVOLUTION = Table(
    "interface_evolution",
    "interface with BindML+ scores on at least one side",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("n_scored_sides", INT, "Sides with scores, 1 or 2. The other columns are means over those."),
        Column("mean_dl_z", DOUBLE, "Mean `dl_z` of the interface's residues; lower is more like a site."),
        Column("mean_tl_z", DOUBLE, "Mean `tl_z` of the interface's residues; higher is more permanent."),
        Column("mean_p_site", DOUBLE, "Mean `p_site` of the interface's residues."),
        Column(
            "site_contrast",
            DOUBLE,
            "Mean log-odds of `p_site`, weighted by buried area, less their mean over the surface.",
        ),
        Column(
            "core_conservation",
            DOUBLE,
            "Mean `conservation` of the residues that lose half their area, less that of the surface outside "
            "the interface; higher means that the core is more conserved. NULL without such residues.",
        ),
        Column(
            "core_conservation_z", DOUBLE, "The same times the square root of the number of those residues."
        ),
        Column("p_permanent_tl", DOUBLE, "The paper's model on this interface, from tL alone."),
    ),
)

BINDML_TABLES = (BINDML_CHAINS, BINDML_RESIDUES, INTERFACE_EVOLUTION)

ALIGNMENTS = View(
    "alignments",
    "distinct sequence with a given or a found alignment",
    (
        *ALIGNMENT_COLUMNS,
        STALE_FILE,
        Column("program", TEXT, "`MMseqs2` or `pyhmmer` and its version; NULL for a file of the user's."),
    ),
    SQL,
)

PERMANENCE_FEATURES = View(
    "permanence_features",
    "interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("log_residues", DOUBLE, "ln of the residues that lose surface."),
        Column("root_close_contacts", DOUBLE, "Square root of the atom pairs within 4 Å."),
        Column("root_hydrogen_bonds", DOUBLE, "Square root of the hydrogen bonds."),
        Column("root_solvation_energy", DOUBLE, "Signed square root of the solvation energy."),
        Column("backbone_share", DOUBLE, "Share of the area that belongs to the backbone."),
        Column("remaining_share", DOUBLE, "Area that the buried atoms keep, over the area that they lose."),
        Column("aromatic_share", DOUBLE, "Share of the area that belongs to Phe, Trp and Tyr."),
        Column("charged_share", DOUBLE, "Share of the area that belongs to Arg, Asp, Glu and Lys."),
        Column("glycine_share", DOUBLE, "Share of the area that belongs to Gly."),
        Column("root_fully_buried_atoms", DOUBLE, "Square root of the atoms that lose all their surface."),
        *(
            Column(name, DOUBLE, "From `interfaces`.")
            for name in ("shape_complementarity", "flatness", "arm_share", "extension")
        ),
        Column("mean_tl_z", DOUBLE, "From `interface_evolution`; NULL without an alignment."),
    ),
    SQL,
)

INTERFACE_PERMANENCE = View(
    "interface_permanence",
    "interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column(
            "p_permanent",
            DOUBLE,
            "Probability that it is permanent rather than transient, if it is biological at all, at even "
            "odds. From size and chemistry, and from tL where there is an alignment.",
        ),
    ),
    SQL,
    cached=True,
)
