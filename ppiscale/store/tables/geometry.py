"""What the geometry stage measures in one file."""

from ppiscale.store.declare import (
    BOOL,
    DATE,
    DOUBLE,
    DOUBLES,
    ENTRY_ID,
    FLOAT,
    INT,
    INTS,
    TEXT,
    TEXTS,
    Column,
    Table,
)

INTERFACE_ID = Column("interface_id", INT, "Rank of the interface in its entry by area; 1 is the largest.")
ASSEMBLY_ID = Column("assembly_id", TEXT, "The deposited assembly's id.")
CANDIDATE_ID = Column("candidate_id", INT, "The candidate's number in its entry; 1 joins no chains.")
CHAIN = Column("chain", TEXT, "The author's chain id.")
SEQ_NUM = Column("seq_num", INT, "The author's residue number.")
ICODE = Column("icode", TEXT, "Insertion code, or an empty string.")
SEQUENCE_ID = Column("sequence_id", TEXT, "Hash of the sequence, equal across entries.")
SUBUNITS = Column("subunits", INT, "Number of protein chains.")
STOICHIOMETRY = Column("stoichiometry", TEXT, "Copies of each protein, the commonest first, as in A2B2.")
SYMMETRY = Column("symmetry", TEXT, "Point group: C1, C2, D3, T, O, I and so on.")

ENTRIES = Table(
    "entries",
    "input entry",
    (
        ENTRY_ID,
        Column("source", TEXT, "Path or URL of the file."),
        Column("status", TEXT, "`ok`, `skipped` or `failed`."),
        Column("message", TEXT, "Why the entry was skipped or failed."),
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
        Column("no_lattice_reason", TEXT, "Why no lattice was searched; NULL where one was."),
        Column("no_b_reason", TEXT, "Why the B-factor features are NULL; NULL where they are not."),
        Column("search_cut_short", BOOL, "The search for candidate assemblies reached its bound."),
    ),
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
        Column("n_residues", INT, "Modelled residues."),
        Column("surface_area", DOUBLE, "Solvent-accessible area of the chain alone.", "Å²"),
    ),
)

INTERFACES = Table(
    "interfaces",
    "unique protein-protein interface over 35 Å²",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("type_id", INT, "The `interface_id` of the largest copy of this interface in the entry."),
        Column("chain1", TEXT, "Author id of the chain that stays in place."),
        Column("chain2", TEXT, "Author id of the chain that `operator` moves."),
        Column("operator", TEXT, "The operator on chain 2, fractional in a lattice, as in `-x,y+1/2,-z`."),
        Column("transform", DOUBLES, "The same in Cartesian space: three rows of rotation and shift."),
        Column("area", DOUBLE, "Buried area per side (ΔASA).", "Å²"),
        Column("n_beta_contacts", INT, "β-contacts between the two sides."),
        Column("sum_b", DOUBLE, "ΣB: summed normalised B-factor of the interfacial atoms."),
        Column("avg_sum_b", DOUBLE, "avgΣB: ΣB / ln(residues of the shorter chain + 1)."),
        Column("no_b", INT, "No.B: interfacial atoms with a negative normalised B-factor."),
        Column("avg_no_b", DOUBLE, "avgNo.B: No.B / ln(residues of the shorter chain + 1)."),
        Column("avg_sum_b_no_b", DOUBLE, "avgΣB × avgNo.B / 100."),
        Column("avg_area", DOUBLE, "avgΔASA: area / ln(residues of the shorter chain + 1).", "Å²"),
    ),
)

INTERFACE_RESIDUES = Table(
    "interface_residues",
    "residue in an interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("side", INT, "1 for `chain1`, 2 for `chain2`."),
        SEQ_NUM,
        ICODE,
        Column("residue_name", TEXT, "The residue's component id."),
        Column("position", INT, "1-based place in `chains.sequence`."),
        Column("buried_area", FLOAT, "Area that the other side buries.", "Å²"),
        Column("free_area", FLOAT, "Accessible area in the chain alone.", "Å²"),
        Column("b_norm", FLOAT, "Mean normalised B-factor of its atoms, -1 to 1."),
    ),
)

INTERFACE_CONTACTS = Table(
    "interface_contacts",
    "interface type (its largest copy), with the residue pairs that have atoms within 5 Å",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("positions1", INTS, "For each pair, the place in chain 1's sequence."),
        Column("positions2", INTS, "For each pair, the place in chain 2's sequence."),
    ),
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
        SUBUNITS,
        STOICHIOMETRY,
        Column("chains", TEXTS, "Author ids of the protein chains that it copies."),
        Column("interface_ids", INTS, "The interfaces inside it."),
    ),
)

GEOMETRY_TABLES = (ENTRIES, CHAINS, INTERFACES, INTERFACE_RESIDUES, INTERFACE_CONTACTS, ASSEMBLIES)
