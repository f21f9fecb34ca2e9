"""What SQL concludes from the measurements."""

from dataclasses import replace
from pathlib import Path

from ppiscale.stages.geometry.tables.columns import (
    ASSEMBLY_ID,
    CANDIDATE_ID,
    INTERFACE_ID,
    STOICHIOMETRY,
    SUBUNITS,
    SYMMETRY,
    TYPE_ID,
)
from ppiscale.stages.relatives.tables import OTHER_FORMS
from ppiscale.store.declare import BOOL, DOUBLE, ENTRY_ID, INT, TEXT, Column, Table, View

SQL = Path(__file__).parent / "sql"

PAPER_FEATURES = ("sum_b", "avg_sum_b", "avg_no_b", "avg_sum_b_no_b", "area", "avg_area")

P_BIOLOGICAL = Column("p_biological", DOUBLE, "Probability that it is biological, from the structure alone.")
LOG_ODDS = Column("log_odds", DOUBLE, "The same as natural log-odds.")
SUSPICION = Column("suspicion", DOUBLE, "Probability that it is wrong; NULL where it cannot be judged.")
KIND = Column(
    "kind",
    TEXT,
    "The likeliest fault: `crystal_contact`, `missed_interface`, `other_interface`, `disconnected`, `clash` "
    "or `disagrees_with_relatives`.",
)
REASON = Column("reason", TEXT, "The evidence in one sentence, or why it cannot be judged.")
SUGGESTION = (
    Column("suggested_candidate_id", INT, "The likeliest candidate that differs from it."),
    Column("suggested", TEXT, "That candidate's stoichiometry and point group."),
    Column("weakest_interface_id", INT, "The interface on which it hangs most doubtfully."),
    Column("omitted_interface_id", INT, "The likeliest biological interface that it leaves out."),
)

INTERFACE_FEATURES = View(
    "interface_features",
    "interface, with the inputs of `p_biological`",
    (
        ENTRY_ID,
        INTERFACE_ID,
        TYPE_ID,
        Column("alternatives", BOOL, "The chains take each other's place."),
        Column("lacks_side_chains", BOOL, "One side has none."),
        Column("fully_buried_atoms", DOUBLE, "`n_fully_buried_atoms` per buried atom."),
        Column("core_residues", DOUBLE, "`n_core_residues` per buried atom."),
        Column("hydrogen_bonds", DOUBLE, "`n_hydrogen_bonds` per buried atom."),
        Column("like_charges", DOUBLE, "`n_like_charges` per buried atom."),
        Column("side_chain_contacts", DOUBLE, "`n_side_chain_contacts` per buried atom."),
        Column("apolar_share", DOUBLE, "As in `interfaces`."),
        Column("surface_apolar_share", DOUBLE, "As in `interfaces`."),
        Column("terminal_share", DOUBLE, "As in `interfaces`."),
        Column("aliphatic_share", DOUBLE, "Share of the area from Cys, Ile, Leu, Met and Val."),
        Column("aromatic_share", DOUBLE, "Share of the area from Phe, Trp and Tyr."),
        Column("acidic_share", DOUBLE, "Share of the area from Asp and Glu."),
        Column("arginine_share", DOUBLE, "Share of the area from Arg."),
        Column("log_chain_length", DOUBLE, "ln(`shorter_chain`)."),
        Column("log_extension", DOUBLE, "ln(`extension`)."),
        Column("b_contrast", DOUBLE, "`buried_b` - `surface_b`; NULL without B-factors."),
        Column("small_area", DOUBLE, "ln(`area`), up to 400 Å²."),
        Column("lattice_area", DOUBLE, "ln(`area`), from 400 Å² up; NULL for two chains with no header."),
        Column("lattice_chain_length", DOUBLE, "`log_chain_length`; NULL for two chains with no header."),
        Column("lattice_extension", DOUBLE, "`log_extension`; NULL for two chains with no header."),
        Column("outside_lattice", DOUBLE, "1 if the entry has no lattice."),
        Column("lopsided", DOUBLE, "1 if it is open or not `symmetric`; 0.5 between different proteins."),
        Column("joins_proteins", DOUBLE, "As in `interfaces`."),
        Column("conservation", DOUBLE, "`core_conservation_z`; NULL without an alignment."),
    ),
    SQL,
)

INTERFACE_SCORES = View(
    "interface_scores",
    "interface",
    (ENTRY_ID, INTERFACE_ID, TYPE_ID, LOG_ODDS, P_BIOLOGICAL),
    SQL,
    cached=True,
)

TYPE_SCORES = View(
    "type_scores",
    "interface type",
    (
        ENTRY_ID,
        TYPE_ID,
        Column("p_alone", DOUBLE, "From the mean log-odds of its copies."),
        Column("p_biological", DOUBLE, "The same with avidity and disulfides counted; assemblies use this."),
        LOG_ODDS,
    ),
    SQL,
    cached=True,
)

INTERFACE_CALLS = View(
    "interface_calls",
    "interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        P_BIOLOGICAL,
        Column("biological", BOOL, "`p_biological` reaches the threshold `biological`."),
        Column(
            "p_permanent", DOUBLE, "Probability that, if biological, it is permanent rather than transient."
        ),
        *(
            Column(f"by_{name}", BOOL, f"Biological by `{name}` alone, against the threshold of that name.")
            for name in PAPER_FEATURES
        ),
    ),
    SQL,
    main=True,
)

PREDICTED_ASSEMBLIES = View(
    "predicted_assemblies",
    "candidate assembly",
    (
        ENTRY_ID,
        Column("rank", INT, "1 is the likeliest."),
        CANDIDATE_ID,
        SUBUNITS,
        STOICHIOMETRY,
        SYMMETRY,
        Column("probability", DOUBLE, "Probability among the entry's candidates."),
    ),
    SQL,
    main=True,
    cached=True,
)

ASSEMBLY_EVIDENCE = View(
    "assembly_evidence",
    "deposited biological assembly, with the inputs of `suspicion`",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        Column("p_holds", DOUBLE, "Probability that its weakest cut has a biological interface; 1 if none."),
        Column("p_omits", DOUBLE, "Probability that the true assembly has an interface that it leaves out."),
        Column("p_predicted", DOUBLE, "Summed probability of the candidates that have it as a part."),
        Column("doubt", DOUBLE, "Log-odds that it fails to hold or omits something, before calibration."),
        Column("clashing_interface_id", INT, "An interface where its chains run through each other."),
        *SUGGESTION,
    ),
    SQL,
    cached=True,
)

ASSEMBLY_SCORES = View(
    "assembly_scores",
    "deposited biological assembly, judged from its own entry alone",
    (ENTRY_ID, ASSEMBLY_ID, SUBUNITS, STOICHIOMETRY, SUSPICION, KIND, REASON, *SUGGESTION),
    SQL,
    cached=True,
)


def _evidence(prefix: str, meaning: str) -> tuple[Column, ...]:
    counts = (replace(column, name=f"{prefix}_{column.name}") for column in OTHER_FORMS)
    return Column(f"{prefix}_type_id", INT, meaning), *counts


ASSEMBLY_SUPPORT = Table(
    "assembly_support",
    "deposited biological assembly on which other crystal forms bear",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        *_evidence("held", "Of the interface types that hold it together, the one that recurs least."),
        *_evidence("omitted", "Of the types that it leaves out, the one that other forms annotate most."),
        Column("complete", BOOL, "Other forms bear on every cut of it and every type that it leaves out."),
    ),
)

RELATIVES_EVIDENCE = {ASSEMBLY_SUPPORT: SQL / "assembly_support.sql"}
"""What the relatives stage stores for each entry, so that a verdict needs one look-up and no other entry."""

ASSEMBLY_VERDICTS = View(
    "assembly_verdicts",
    "deposited biological assembly",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        SUSPICION,
        Column("flagged", BOOL, "`suspicion` reaches the threshold `flag`."),
        KIND,
        REASON,
        SUBUNITS,
        STOICHIOMETRY,
        *SUGGESTION,
        Column("own_suspicion", DOUBLE, "`suspicion` from the entry alone, before its relatives count."),
        Column(
            "relatives_verdict", TEXT, "`agree` or `disagree`; NULL where other crystal forms leave it open."
        ),
        Column("relatives_reason", TEXT, "What the other crystal forms show; NULL where there are none."),
    ),
    SQL,
    main=True,
)

FLAGS = View(
    "flags",
    "flagged assembly, the most suspicious first",
    (*ASSEMBLY_VERDICTS.columns, Column("title", TEXT, "The entry's title.")),
    SQL,
    main=True,
)
