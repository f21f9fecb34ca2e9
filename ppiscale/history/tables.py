"""What each run did. Unlike the other tables, these depend on the order in which a store was built."""

from ppiscale.store.declare import DOUBLE, ENTRY_ID, INT, TEXT, TEXTS, TIMESTAMP, Column, Table

RUN_ID = Column("run_id", TEXT, "When the run started, in UTC, as in `2027-01-06T02:30:00.125Z`.")

RUNS = Table(
    "runs",
    "published run",
    (
        RUN_ID,
        Column("number", INT, "1 for the store's first run."),
        Column("finished", TIMESTAMP, "When it was published, in UTC."),
        Column("seconds", DOUBLE, "Wall-clock time up to publication.", "s"),
        Column("sources", TEXTS, "The SOURCE arguments, made absolute; none for `ppiscale forget`."),
        Column("version", TEXT, "The version of ppiscale."),
        Column("versions", TEXT, "JSON: the versions of the algorithms and of the main libraries."),
        Column("parameters", TEXT, "JSON: every option of the job, and every threshold."),
        Column("n_inputs", INT, "Entries found in the sources."),
        Column("n_passed_over", INT, "Other files there: older versions, other formats, no coordinates."),
        Column("n_new", INT, "Entries that the store did not hold."),
        Column("n_changed", INT, "Entries measured again."),
        Column("n_removed", INT, "Entries dropped."),
        Column("n_failed", INT, "New or changed entries that failed."),
        Column("n_skipped", INT, "New or changed entries that were skipped."),
        Column("n_entries", INT, "Entries in the store afterwards."),
        Column("n_flags", INT, "Flagged assemblies in the store afterwards."),
        Column("n_resumed_batches", INT, "Batches taken over from interrupted attempts."),
        Column("n_moved", INT, "Entries whose file was found at another path, and not measured again."),
        Column("n_stale", INT, "Stale entries in the store afterwards."),
        Column(
            "setting_changes",
            TEXTS,
            "The settings that this run changed, as in `thresholds.flag: 0.6 -> 0.3`.",
        ),
    ),
)

ENTRY_CHANGES = Table(
    "entry_changes",
    "entry that a run measured, followed or dropped",
    (
        RUN_ID,
        ENTRY_ID,
        Column("change", TEXT, "`new`, `changed`, `moved` or `removed`."),
        Column("status", TEXT, "The entry's status after the run; NULL once removed."),
        Column("message", TEXT, "Why it was skipped or failed."),
    ),
)

FLAG_CHANGES = Table(
    "flag_changes",
    "flag that a run raised, changed or resolved",
    (
        RUN_ID,
        ENTRY_ID,
        Column("assembly_id", TEXT, "The deposited assembly's id."),
        Column(
            "change", TEXT, "`new`, `changed` (another kind or reason) or `resolved` (no longer flagged)."
        ),
        Column("kind", TEXT, "The flag's kind; for a resolved flag, its last."),
        Column("reason", TEXT, "The flag's reason; for a resolved flag, its last."),
        Column("suspicion", DOUBLE, "The flag's suspicion; for a resolved flag, its last on record."),
        Column(
            "cause",
            TEXT,
            "`added` or `removed` (the entry), `annotation` (its deposited assemblies changed), `settings` "
            "(a setting, a model or ppiscale did), `file` (the rest of its file did) or `relatives` (other "
            "entries or the alignments did).",
        ),
    ),
)
