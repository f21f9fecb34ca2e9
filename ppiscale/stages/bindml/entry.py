"""A worker's part of the BindML+ stage: read one entry again and score its chains."""

from dataclasses import dataclass

from ppiscale.bindml.alignment import read_alignment
from ppiscale.bindml.fitted import BindmlModels, load_matrices
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import Prediction
from ppiscale.bindml.scores import score_columns
from ppiscale.errors import ReadError
from ppiscale.mirror.read import read_file
from ppiscale.stages.bindml.rows import chain_summary, evolution_rows, predict_chains, residue_rows
from ppiscale.stages.bindml.tables import BINDML_CHAINS, BINDML_RESIDUES, INTERFACE_EVOLUTION
from ppiscale.stages.geometry import measure
from ppiscale.store.declare import Columns, TableRows
from ppiscale.structure.read import read_structure


@dataclass(frozen=True)
class EntryTask:
    source: str
    chains: Columns  # with the status and message that a chain keeps unless it is scored
    alignments: dict[str, str]  # aligned FASTA by sequence id
    interfaces: Columns
    interface_residues: Columns


def warm_up() -> None:
    measure.warm_up()
    score_columns(read_alignment(b">a\nAC\n>b\nAD\n>c\nCD", "warm-up").codes, load_matrices("refitted"))


def score_entry(task: EntryTask, models: BindmlModels, parameters: BindmlParameters) -> TableRows:
    structure = read_structure(read_file(task.source), task.source.rpartition("/")[2])
    sequences = {measure.sequence_id(chain.sequence): chain.sequence for chain in structure.chains}
    if sequences.keys() != set(task.chains["sequence_id"]):
        raise ReadError(f"{task.source} has changed since its interfaces were measured")
    alignments = {sequences[key]: read_alignment(text.encode(), key) for key, text in task.alignments.items()}
    results = predict_chains(structure, alignments, models, parameters)
    chains = [dict(zip(task.chains, row, strict=True)) for row in zip(*task.chains.values(), strict=True)]
    for row in chains:
        if row["chain"] in results:
            row |= chain_summary(results[row["chain"]])
        row["stale"] = row["stale"] and row["status"] == "ok"
        if row["stale"]:
            row["message"] = "its alignment's file is missing or can no longer be used"
    scored = {chain: result for chain, result in results.items() if isinstance(result, Prediction)}
    return {
        BINDML_CHAINS.name: {
            name: [row.get(name) for row in chains] for name in BINDML_CHAINS.schema.names[1:]
        },
        BINDML_RESIDUES.name: residue_rows(structure, scored),
        INTERFACE_EVOLUTION.name: evolution_rows(
            scored, task.interfaces, task.interface_residues, models.known_type
        ),
    }


def failed_rows(task: EntryTask, message: str) -> TableRows:
    chains = task.chains["chain"]
    rows = {"chain": chains, "status": ["failed"] * len(chains), "message": [message] * len(chains)}
    return {BINDML_CHAINS.name: rows | {"stale": [False] * len(chains)}}
