"""BindML+ for one chain of one file, with no cluster and no store."""

import gzip
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ppiscale.bindml.alignment import Alignment, map_onto, read_alignments, thin
from ppiscale.bindml.colouring import colour
from ppiscale.bindml.fitted import BindmlModels, load_models
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.plot import plot_scores
from ppiscale.bindml.predict import MIN_SURFACE, Prediction
from ppiscale.bindml.site import Site, find_site
from ppiscale.bindml.surface import find_surface
from ppiscale.bindml.threads import one_blas_thread
from ppiscale.errors import PpiscaleError
from ppiscale.mirror.read import read_file
from ppiscale.models.logistic import LogisticModel
from ppiscale.stages.bindml.database import database_fingerprint
from ppiscale.stages.bindml.rows import (
    atom_areas,
    chain_summary,
    evolution_rows,
    find_chain,
    largest_interface,
    predict_chains,
    residue_rows,
)
from ppiscale.stages.bindml.search import search
from ppiscale.stages.bindml.tables import BINDML_RESIDUES
from ppiscale.store.declare import Record
from ppiscale.structure.model import Chain, Structure
from ppiscale.structure.read import parse, read_structure

WITH_ALIGNMENT, STRUCTURE_ALONE = "structure and alignment", "structure alone"


@dataclass(frozen=True)
class ChainReport:
    summary: Record  # as in `bindml_chains`, with `basis` and the ten features of the paper's site
    patches: list[Record]  # the best first: `patch`, `residues`, `mean_p_site` and `expected_binding`
    residues: list[Record]  # as in `bindml_residues`; what needs an alignment is None without one
    interfaces: list[Record]  # the largest with each partner, as in `interface_evolution`, with `p_permanent`
    source: str
    structure: Structure = field(repr=False)
    chain: Chain = field(repr=False)
    site: Site | None = field(repr=False)  # None if the chain is too small for any score
    prediction: Prediction | None = field(repr=False)  # None without a deep enough alignment

    def write_structure(self, path: str | Path, score: str = "p_site") -> None:
        """Write mmCIF or PDB, by the file's suffix, with `score` in the B column."""
        site, path = self._scored(path), Path(path)
        columns = (self.prediction or site).residue_columns()
        if score not in columns:
            cause = self.summary["message"] or "there is no such score"
            raise PpiscaleError(f"{path}: not written, as the chain has no {score}: {cause}")
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if suffix not in (".cif", ".mmcif", ".pdb", ".ent"):
            raise PpiscaleError(f"{path}: name the file *.cif or *.pdb")
        if path.exists() and Path(self.source).exists() and path.samefile(self.source):
            raise PpiscaleError(f"{path}: this is the input, whose B-factors would be lost")
        model = parse(read_file(self.source), self.source)
        values = np.nan_to_num(columns[score].astype(float))
        colour(model, self.chain, self.structure.residues, site.surface.residues, values)
        try:
            text = model.make_mmcif_document().as_string() if "cif" in suffix else model.make_pdb_string()
            path.write_bytes(gzip.compress(text.encode()) if path.suffix.lower() == ".gz" else text.encode())
        except (OSError, RuntimeError) as error:
            raise PpiscaleError(f"{path}: cannot be written ({error})") from error

    def write_plot(self, path: str | Path) -> None:
        site = self._scored(path)
        numbers = np.array([f"{row['seq_num']}{row['icode']}" for row in self.residues])
        title = f"{Path(self.source).name}, chain {self.chain.id}, from the {self.summary['basis']}"
        figure = plot_scores(site, self.prediction, numbers, title)
        try:
            figure.savefig(path, dpi=150)
        except (OSError, ValueError) as error:
            raise PpiscaleError(f"{path}: cannot be written ({error})") from error

    def _scored(self, path: str | Path) -> Site:
        if self.site is None:
            raise PpiscaleError(f"{path}: not written, as the chain has no scores: {self.summary['message']}")
        return self.site


def predict_site(
    path: str | Path,
    chain: str | None = None,
    msa: str | Path | None = None,
    sequences: str | Path | None = None,
    partners: Sequence[str] = (),
    parameters: BindmlParameters | None = None,
    models_dir: str | Path | None = None,
) -> ChainReport:
    """Score a chain with its alignment, `msa`, or with its homologs in the FASTA file `sequences`.

    With neither, or with too few homologs, `p_site` comes from the structure alone, and `basis` says so.
    """
    source, parameters = str(path), parameters or BindmlParameters()
    models = load_models(parameters.matrices, models_dir)
    structure = read_structure(read_file(source), source)
    own = find_chain(structure, chain, source)
    others = [find_chain(structure, partner, source).id for partner in partners]
    alignment = _alignment(own.sequence, msa, sequences, parameters.max_sequences)
    with one_blas_thread():
        results = predict_chains(structure, {own.sequence: alignment}, models, parameters, {own.id, *others})
        scored = {key: result for key, result in results.items() if isinstance(result, Prediction)}
        prediction = scored.get(own.id)
        site = prediction.site if prediction else _from_structure(structure, own, models)
        interfaces = (
            _interfaces(source, structure, own.id, others, scored, models.known_type, models_dir)
            if others
            else []
        )
    summary = {
        "chain": own.id,
        "basis": WITH_ALIGNMENT if prediction else site and STRUCTURE_ALONE,
        "n_sequences": alignment and len(alignment),
        "n_surface_residues": site and len(site.surface),
        "p_permanent": None,
    } | chain_summary(results[own.id])
    if prediction is not None:
        summary["features"] = prediction.extremes and prediction.extremes.features
    residues = _residues(structure, own, prediction or site) if site else []
    return ChainReport(
        summary, _patches(residues), residues, interfaces, source, structure, own, site, prediction
    )


def _from_structure(structure: Structure, chain: Chain, models: BindmlModels) -> Site | None:
    surface = find_surface(structure, chain, atom_areas(structure))
    return find_site(surface, None, models.site) if len(surface) >= MIN_SURFACE else None


def _residues(structure: Structure, chain: Chain, scores: Prediction | Site) -> list[Record]:
    columns = residue_rows(structure, {chain.id: scores})
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    empty = dict.fromkeys(BINDML_RESIDUES.schema.names[1:])
    return [empty | dict(zip(columns, row, strict=True)) for row in rows]


def _patches(residues: list[Record]) -> list[Record]:
    patches = []
    for rank in sorted({row["patch"] for row in residues} - {None}):
        members = [row for row in residues if row["patch"] == rank]
        expected = sum(row["p_site"] for row in members)
        patches.append(
            {
                "patch": rank,
                "residues": [f"{row['seq_num']}{row['icode']}" for row in members],
                "mean_p_site": expected / len(members),
                "expected_binding": expected,
            }
        )
    return patches


def _alignment(
    sequence: str, msa: str | Path | None, database: str | Path | None, max_sequences: int
) -> Alignment | None:
    if msa is not None and database is not None:
        raise PpiscaleError("give either --msa FILE or --sequences FASTA, not both")
    if msa is not None:
        whole = read_alignments(read_file(str(msa)), str(msa))
        return thin(map_onto(whole, sequence, str(msa)), max_sequences)
    if database is not None:
        database_fingerprint(Path(database))
        threads = min(os.process_cpu_count() or 1, 8)
        return search([sequence], Path(database), max_sequences, threads)[0]
    return None


def _interfaces(
    source: str,
    structure: Structure,
    chain: str,
    partners: list[str],
    scored: dict[str, Prediction],
    known_type: LogisticModel,
    models_dir: str | Path | None,
) -> list[Record]:
    # Imported here, so that a prediction without partners needs neither DuckDB nor the lattice search.
    from ppiscale.catalogue.connection import connect_in_memory
    from ppiscale.catalogue.declared import TABLES
    from ppiscale.stages.geometry.measure import GeometryParameters, measure_structure

    geometry = measure_structure(structure, GeometryParameters())
    interfaces = geometry["interfaces"]
    rows = {
        "interfaces": interfaces,
        "interface_evolution": evolution_rows(scored, interfaces, geometry["interface_residues"], known_type),
    }
    tables = {name: TABLES[name].to_arrow({"": columns}) for name, columns in rows.items()}
    with connect_in_memory(tables, models_dir=models_dir, views=["interface_permanence"]) as connection:
        found = connection.sql(
            "SELECT interface_id, chain1, chain2, operator, area, p_permanent, "
            "e.* EXCLUDE (entry_id, interface_id) FROM interfaces "
            "JOIN interface_permanence USING (interface_id) "
            "LEFT JOIN interface_evolution e USING (interface_id)"
        ).to_arrow_table()
    by_id = {row["interface_id"]: row for row in found.to_pylist()}
    numbers = {partner: largest_interface(interfaces, chain, [partner]) for partner in partners}
    if apart := [partner for partner, number in numbers.items() if number is None]:
        raise PpiscaleError(f"{source}: chains {chain} and {apart[0]} have no interface")
    return [by_id[number] for number in numbers.values()]
