"""How likely interfaces and candidate assemblies are."""

from ppiscale.stages.geometry.tables.columns import (
    CANDIDATE_ID,
    INTERFACE_ID,
    STOICHIOMETRY,
    SUBUNITS,
    SYMMETRY,
    TYPE_ID,
)
from ppiscale.store.declare import BOOL, DOUBLE, ENTRY_ID, INT, TEXT, Column, View
from ppiscale.verdicts.tables.features import SQL

PAPER_FEATURES = ("sum_b", "avg_sum_b", "avg_no_b", "avg_sum_b_no_b", "area", "avg_area")

P_BIOLOGICAL = Column(
    "p_biological",
    DOUBLE,
    (
        "Probability that it lies inside the biological assembly, from its entry alone. "
        "Equal for the copies of a type."
    ),
)
LOG_ODDS = Column("log_odds", DOUBLE, "The same as natural log-odds.")
NO_CALL_REASON = Column("no_call_reason", TEXT, "Why `p_biological` is NULL; NULL where it is not.")

PAIR_SCORES = View(
    "pair_scores",
    "interface, judged from its two chains alone",
    (ENTRY_ID, INTERFACE_ID, TYPE_ID, Column("log_odds", DOUBLE, "An input of `type_features`.")),
    SQL,
    cached=True,
)

INTERFACE_SCORES = View(
    "interface_scores",
    "interface",
    (ENTRY_ID, INTERFACE_ID, TYPE_ID, LOG_ODDS, P_BIOLOGICAL, NO_CALL_REASON),
    SQL,
    cached=True,
)

TYPE_SCORES = View(
    "type_scores",
    "interface type",
    (
        ENTRY_ID,
        TYPE_ID,
        Column("p_alone", DOUBLE, "From its copies' `pair_scores`, before its surroundings count."),
        Column("p_biological", DOUBLE, "As in `interface_calls`, but never NULL; it ranks the candidates."),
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
        NO_CALL_REASON,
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
        Column("probability", DOUBLE, "Probability among the entry's candidates; NULL for a model."),
        Column(
            "interface_chance", DOUBLE, "The same before its totals and symmetry count; gives `p_biological`."
        ),
    ),
    SQL,
    main=True,
    cached=True,
)
