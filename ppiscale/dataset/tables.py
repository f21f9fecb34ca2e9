"""The files of a training set."""

from ppiscale.store.declare import BOOL, DATE, DOUBLE, ENTRY_ID, INT, TEXT, Column, Table

INTERFACE_ID = Column("interface_id", INT, "The largest copy of the interface in its entry.")
SPLIT = Column("split", TEXT, "`train`, `validation` or `test`.")
KIND = Column("kind", TEXT, "`homomer`, `heteromer`, `peptide` or `antibody`.")


def _both_sides(name: str, meaning: str) -> tuple[Column, Column]:
    return Column(f"{name}1", TEXT, meaning), Column(f"{name}2", TEXT, "The same for side 2.")


INDEX = Table(
    "index",
    "interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        SPLIT,
        Column("cluster_id", TEXT, "Equal for one interface across entries."),
        KIND,
        Column("biological", BOOL, "The label: false for the crystal contacts of `--negatives`."),
        Column("representative", BOOL, "The best of its cluster."),
        *_both_sides("sequence", "Side 1's whole sequence."),
        *_both_sides("chain", "Side 1's author id."),
        Column("operator", TEXT, "The symmetry operator on chain 2."),
        Column("p_biological", DOUBLE, "Probability that it is biological, from the entry alone."),
        Column("p_permanent", DOUBLE, "Probability that it is permanent; NULL without alignments."),
        Column("area", DOUBLE, "Buried area per side, in Å²."),
        Column("annotated", BOOL, "A deposited assembly has it."),
        Column("n_crystal_forms", INT, "Crystal forms that show it."),
        Column("n_related_forms", INT, "Crystal forms that could."),
        Column("n_annotating_forms", INT, "Crystal forms that have it in an assembly."),
        Column(
            "review", TEXT, "`confirmed`, `allowed` or `rejected` by a curator's decision; NULL without one."
        ),
        Column("method", TEXT, "Experimental method."),
        Column("resolution", DOUBLE, "In Å."),
        Column("released", DATE, "Date of first release."),
        *_both_sides("unbound_entry_id", "An entry with side 1's protein on its own; NULL if there is none."),
        *_both_sides("unbound_chain", "That protein's chain there."),
        Column("matched_entry_id", TEXT, "For a crystal contact, the biological interface that it matches."),
        Column("matched_interface_id", INT, "That interface's id."),
        Column("spoilt", BOOL, "It keeps an earlier set's split, but new entries connect it with another."),
        Column("file", TEXT, "Its coordinates, relative to the index; NULL without `--coordinates`."),
        Column("file_problem", TEXT, "Why its coordinates could not be written."),
    ),
)

LEFT_OUT = Table(
    "left_out",
    "interface that passes the filters, but is in no split",
    (ENTRY_ID, INTERFACE_ID, KIND, Column("reason", TEXT, "Why.")),
)

ASSIGNMENTS = Table(
    "assignments",
    "sequence of this set or an earlier one, whose split later sets keep",
    (Column("sequence", TEXT, "One-letter sequence."), SPLIT),
)
