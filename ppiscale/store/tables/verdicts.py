"""The final verdicts: an entry's own evidence together with its relatives'."""

from ppiscale.store.declare import BOOL, DOUBLE, ENTRY_ID, TEXT, Column, View
from ppiscale.store.tables.geometry import ASSEMBLY_ID, STOICHIOMETRY, SUBUNITS
from ppiscale.store.tables.judged import KIND, REASON, SUGGESTION, SUSPICION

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
)

FLAGS = View(
    "flags",
    "flagged assembly, the most suspicious first",
    (*ASSEMBLY_VERDICTS.columns, Column("title", TEXT, "The entry's title.")),
)
