"""The verdicts on deposited assemblies and on entries."""

from dataclasses import replace

from ppiscale.stages.geometry.tables.columns import (
    ASSEMBLY_ID,
    CANDIDATE_ID,
    STOICHIOMETRY,
    SUBUNITS,
)
from ppiscale.stages.relatives.tables import OTHER_FORMS
from ppiscale.store.declare import BOOL, DOUBLE, ENTRY_ID, INT, INTS, TEXT, TEXTS, Column, Table, View
from ppiscale.verdicts.tables.features import SQL

SUSPICION = Column("suspicion", DOUBLE, "Probability that it is wrong; NULL where it cannot be judged.")
KIND = Column(
    "kind",
    TEXT,
    "The likeliest fault: `crystal_contact`, `missed_interface`, `other_interface`, `disconnected`, `clash`, "
    "`incomplete` or `disagrees_with_relatives`.",
)
REASON = Column("reason", TEXT, "The evidence in one sentence, or why it cannot be judged.")
SUGGESTION = (
    Column(
        "suggested_candidate_id",
        INT,
        "The recommended candidate or, if it is a part of that, the next likeliest.",
    ),
    Column("suggested", TEXT, "Stoichiometry and point group of that candidate's part with its chains."),
    Column("weakest_interface_id", INT, "The interface on which it hangs most doubtfully."),
    Column("omitted_interface_id", INT, "The likeliest biological interface that it leaves out."),
)

CHOICES = (
    Column("best_candidate_id", INT, "The likeliest candidate that has it as a part."),
    Column("replacement_candidate_id", INT, "The likeliest that has no deposited assembly as a part."),
    Column("defect", TEXT, "`clash`, `disconnected` or `incomplete`, if one of those rules it out."),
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
        Column(
            "doubt",
            DOUBLE,
            "Log-odds that it is wrong, from the structure alone: before the depositor's word counts.",
        ),
        Column("clashing_interface_id", INT, "An interface where its chains run through each other."),
        *SUGGESTION,
        *CHOICES,
        Column("abstention", TEXT, "Why it cannot be judged; NULL where it can."),
        Column("is_likeliest", BOOL, "It is a part of the likeliest candidate."),
        Column("is_asymmetric_unit", BOOL, "The entry has one protein, and it is just the file's chains."),
        Column("outside_candidates", BOOL, "No candidate has it as a part."),
        Column("experiments", TEXTS, "The experiments that the entry cites for it."),
        Column("cites_experiment", BOOL, "There is one."),
        Column("has_lattice", BOOL, "The entry is a crystal with a usable cell."),
        Column("is_free", BOOL, "It was observed outside any crystal, as by cryo-EM or NMR."),
        Column("is_shell", BOOL, "It is a whole icosahedral shell."),
        Column("is_filament", BOOL, "It is a stretch of a helical filament."),
    ),
    SQL,
    cached=True,
)

ASSEMBLY_OPTIONS = View(
    "assembly_options",
    "deposited biological assembly and candidate that could be recommended for its entry",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        CANDIDATE_ID,
        KIND,
        SUGGESTION[1],
        Column("deposited_ids", TEXTS, "The candidate's parts with its chains that the entry already has."),
        Column("new_parts", TEXTS, "The others, in words."),
        Column("objection", TEXT, "What speaks against the assembly and for the candidate."),
        Column("suggestion", TEXT, "What the candidate puts in its place."),
    ),
    SQL,
    cached=True,
)

ASSEMBLY_SCORES = View(
    "assembly_scores",
    "deposited biological assembly, judged from its own entry alone",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        SUBUNITS,
        STOICHIOMETRY,
        SUSPICION,
        KIND,
        REASON,
        *SUGGESTION,
        *CHOICES,
        Column("candidate_ids", INTS, "As in `assemblies`."),
        Column("citation", TEXT, "A sentence on the experiments cited for it, or an empty string."),
    ),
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

ENTRY_VERDICTS = View(
    "entry_verdicts",
    "entry",
    (
        ENTRY_ID,
        Column("flagged", BOOL, "One of its assemblies is flagged."),
        Column("suspicion", DOUBLE, "That of its most suspicious assembly; NULL where none can be judged."),
        Column("advice", TEXT, "What to do about it, in one sentence."),
        Column("kind", TEXT, "The `kind` of its most suspicious flag; NULL without a flag."),
        Column("likeliest_fault", TEXT, "The `kind` of its most suspicious assembly, flagged or not."),
        Column("candidate_id", INT, "The recommended candidate, which `ppiscale annotate` writes."),
        Column("keep_assembly_ids", TEXTS, "The deposited assemblies that can stay."),
        Column("drop_assembly_ids", TEXTS, "Those that the advice drops or replaces."),
    ),
    SQL,
    main=True,
)
