"""The BindML+ stage: get an alignment for each distinct sequence, then score the entries that have one."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from ppiscale.bindml.fitted import load_models, model_files
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.engine.steps import Run, digest
from ppiscale.stages.bindml.entry import EntryTask, failed_rows, score_entry, warm_up
from ppiscale.stages.bindml.homologs import update_found_alignments
from ppiscale.stages.bindml.msas import update_given_alignments
from ppiscale.stages.bindml.tables import BINDML_CHAINS, BINDML_TABLES, INTERFACE_EVOLUTION
from ppiscale.store.declare import Columns

BINDML_VERSION = 2
ENTRIES_AT_ONCE = 2000  # whose alignments the driver holds; each such window is one scan of the alignments
SECONDS_PER_SEQUENCE = {"chain": 0.04, "patch": 2.0}
TURN_ON = (
    "BindML+ is off. To predict binding sites, add --sequences FASTA (`ppiscale fetch swissprot` downloads "
    "one) or --msas DIR."
)

# Each chain with the status that it keeps unless it is scored.
CHAINS_SQL = """
SELECT entry_id, chain, sequence_id, digest, n_sequences, alignments.stale IS TRUE AS stale,
       CASE WHEN problem IS NULL THEN 'no_alignment' ELSE 'bad_alignment' END AS status,
       coalesce(problem, 'no alignment; give --sequences or --msas') AS message
FROM chains LEFT JOIN alignments USING (sequence_id)
"""


def run_stage(run: Run, parameters: BindmlParameters) -> None:
    job = run.job
    if job.msas is not None or job.sequences is not None:
        rows = run.query("SELECT DISTINCT sequence_id, sequence FROM chains")
        sequences = dict(zip(rows["sequence_id"].to_pylist(), rows["sequence"].to_pylist(), strict=True))
        if job.msas is not None:
            update_given_alignments(run, job.msas, sequences, parameters.max_sequences)
        if job.sequences is not None:
            update_found_alignments(run, Path(job.sequences).absolute(), sequences, parameters.max_sequences)
    _score_entries(run, parameters)
    _summarise(run)


def _score_entries(run: Run, parameters: BindmlParameters) -> None:
    with run.draft.models_folder() as folder:
        models = load_models(parameters.matrices, folder)
        scoring = digest(parameters, [path.read_bytes() for path in model_files(parameters.matrices, folder)])
    aligned = run.query(
        f"SELECT entry_id, count(DISTINCT digest) AS n_aligned, "
        f"coalesce(string_agg(coalesce(digest, message) || stale, ' ' ORDER BY chain), '') AS inputs "
        f"FROM ({CHAINS_SQL}) GROUP BY entry_id"
    )
    keys, counts, inputs = (aligned[name].to_pylist() for name in ("entry_id", "n_aligned", "inputs"))
    geometry, n_aligned = run.stamps("geometry"), dict(zip(keys, counts, strict=True))
    unreadable = _entries(run, "entries WHERE status = 'failed'")
    scored = _entries(run, "bindml_chains WHERE status = 'ok'")
    wanted = {
        key: f"{geometry[key]} {text} {n_aligned[key] and (scoring, key in unreadable)}"
        for key, text in zip(keys, inputs, strict=True)
    }
    with run.step("bindml", BINDML_TABLES, BINDML_VERSION, wanted) as step:
        step.keep(held := unreadable.intersection(scored, step.stale))
        to_do = [key for key in step.stale if key not in held]
        if unaligned := [key for key in to_do if not n_aligned[key]]:
            nothing = "NULL AS n_surface_residues, NULL AS n_site_residues, NULL AS p_permanent"
            rows = run.query(f"SELECT *, {nothing} FROM ({CHAINS_SQL}) ORDER BY entry_id, chain", unaligned)
            step.write({BINDML_CHAINS.name: rows}, unaligned)
        to_score = [key for key in to_do if n_aligned[key]]
        step.compute(
            partial(score_entry, models=models, parameters=parameters),
            EntryLoader(run, to_score).load,
            failed=failed_rows,
            seconds=lambda key: n_aligned[key] * SECONDS_PER_SEQUENCE[parameters.trees],
            setup=warm_up,
            keys=to_score,
            keep=scored,
        )
    causes = {key: failure.message for key, failure in step.kept.items()}
    _mark_stale(run, causes | dict.fromkeys(held, "the entry can no longer be read"))
    # A file that can be read may have been measured anew, and its interfaces renumbered.
    if readable := [key for key, failure in step.kept.items() if failure.kind != "read"]:
        run.draft.replace(INTERFACE_EVOLUTION, readable, INTERFACE_EVOLUTION.schema.empty_table())


def _entries(run: Run, rows: str) -> set[str]:
    return set(run.query(f"SELECT DISTINCT entry_id FROM {rows}")["entry_id"].to_pylist())


def _mark_stale(run: Run, causes: Mapping[str, str]) -> None:
    if causes:
        rows = run.query(
            "SELECT c.* REPLACE (status = 'ok' AS stale, if(status = 'ok', cause, message) AS message) "
            "FROM bindml_chains c JOIN causes USING (entry_id) ORDER BY entry_id, chain",
            list(causes),
            {"causes": pa.table({"entry_id": list(causes), "cause": list(causes.values())})},
        )
        run.draft.replace(BINDML_CHAINS, list(causes), rows)


class EntryLoader:
    """Reads what the workers need from the store, ahead of the batches, which come in the keys' order."""

    def __init__(self, run: Run, keys: Sequence[str]) -> None:
        self.run, self.keys = run, keys
        self.tasks: dict[str, EntryTask] = {}

    def load(self, batch: list[str]) -> dict[str, EntryTask]:
        if not self.tasks.keys() >= set(batch):
            start = self.keys.index(batch[0])
            self.tasks = self._read(self.keys[start : start + max(ENTRIES_AT_ONCE, len(batch))])
        return {key: self.tasks[key] for key in batch}

    def _read(self, keys: Sequence[str]) -> dict[str, EntryTask]:
        def by_entry(sql: str) -> dict[str, Columns]:
            return _split_by_entry(self.run.query(f"{sql} ORDER BY ALL", keys))

        sources = by_entry("SELECT entry_id, source FROM entries")
        chains = by_entry(CHAINS_SQL)
        interfaces = by_entry("SELECT entry_id, interface_id, chain1, chain2 FROM interfaces")
        residues = by_entry(
            "SELECT entry_id, interface_id, side, position, buried_area, free_area FROM interface_residues"
        )
        kept = self.run.query(
            "SELECT sequence_id, fasta FROM alignments SEMI JOIN chains USING (sequence_id)",
            keys,
        )
        fasta = dict(zip(kept["sequence_id"].to_pylist(), kept["fasta"].to_pylist(), strict=True))
        return {
            key: EntryTask(
                sources[key]["source"][0],
                chains[key],
                {own: fasta[own] for own in chains[key]["sequence_id"] if fasta.get(own)},
                interfaces.get(key, {}),
                residues.get(key, {}),
            )
            for key in keys
        }


def _split_by_entry(rows: pa.Table) -> dict[str, Columns]:
    """`rows` are sorted by entry. Complete numeric columns become arrays, and the others lists."""
    columns = {
        name: column.to_pylist() if column.null_count or column.type == pa.string() else column.to_numpy()
        for name, column in zip(rows.column_names[1:], rows.columns[1:], strict=True)
    }
    groups: dict[str, Columns] = {}
    start = 0
    for entry in rows["entry_id"].value_counts().to_pylist():
        stop = start + entry["counts"]
        groups[entry["values"]] = {name: values[start:stop] for name, values in columns.items()}
        start = stop
    return groups


def _summarise(run: Run) -> None:
    rows = run.query(
        "SELECT status, count(*) AS n FROM bindml_chains GROUP BY status ORDER BY n DESC, status"
    )
    counts = {row["status"]: row["n"] for row in rows.to_pylist()}
    scored = counts.pop("ok", 0)
    if stale := run.query("SELECT message FROM bindml_chains WHERE stale ORDER BY entry_id")["message"]:
        run.notes.append(f"{len(stale):,} chains keep their last BindML+ scores, marked stale: {stale[0]}")
    if run.job.msas is None and run.job.sequences is None:
        if not scored:
            run.notes.append(TURN_ON)
        elif "no_alignment" in counts:
            run.notes.append(
                "BindML+ used the store's alignments. For new sequences, add --sequences or --msas."
            )
        return
    others = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    total = scored + sum(counts.values())
    run.notes.append(
        f"BindML+ has scored {scored:,} of {total:,} chains" + (f" ({others})." if others else ".")
    )
