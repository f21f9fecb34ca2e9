"""The labelled chains of BindML+, read once with their surfaces, alignments and interfaces."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ppiscale.bindml.alignment import Alignment, map_onto, read_alignments, thin
from ppiscale.bindml.counting import count_pairs, neighbour_pairs
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.surface import Surface, find_surface, touching_residues
from ppiscale.errors import PpiscaleError
from ppiscale.interfaces.surface import residue_areas
from ppiscale.mirror.read import read_file
from ppiscale.models.labels import Labels, read_labels
from ppiscale.stages.bindml.rows import find_chain, largest_interface
from ppiscale.stages.geometry.measure import GeometryParameters, measure_structure
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Chain, Structure
from ppiscale.structure.read import read_structure

REQUIRED = ("structure_file", "chain", "partner_chains", "msa_file", "label", "family")
LABELS = ("permanent", "transient", "intermediate", "unknown")
MIN_CONTACTS, MIN_BENCHMARK_SEQUENCES = 5, 30
SEQUENCES_COUNTED = 300


@dataclass
class Example:
    """One row of the labels."""

    name: str  # as in 4MDH-A
    complex_id: str
    chain: str
    label: str
    kd: float  # molar; NaN where unknown
    family: str
    surface: Surface
    binds: np.ndarray  # for each surface residue
    n_contacts: int
    interface_id: int | None  # its largest interface with a partner
    usable: bool  # it has a real interface, and is no antibody, whose site evolves within one animal
    alignment: Alignment | None = None
    n_file_sequences: int = 0
    counts: np.ndarray = field(default_factory=lambda: np.zeros((2, 20, 20)))  # at the interface, and outside

    @property
    def in_benchmark(self) -> bool:
        return self.usable and self.n_file_sequences >= MIN_BENCHMARK_SEQUENCES


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]
    interfaces: dict[str, Columns]  # each complex's rows of `interfaces`
    interface_residues: dict[str, Columns]


def load_dataset(labels_path: Path, data: Path, parameters: BindmlParameters) -> Dataset:
    """Paths in the labels start from `data`."""
    labels = read_labels(labels_path, REQUIRED)
    rows_of = defaultdict(list)
    for row, file in zip(_rows(labels), labels.texts("structure_file"), strict=True):
        rows_of[file].append(row)
    dataset = Dataset([], {}, {})
    for file, rows in rows_of.items():
        structure = read_structure(read_file(str(data / file)), file)
        geometry = measure_structure(structure, GeometryParameters())
        dataset.interfaces[file] = geometry.get("interfaces", {})
        dataset.interface_residues[file] = geometry.get("interface_residues", {})
        areas = residue_areas(structure)
        for row in rows:
            try:
                example = _example(row, file, structure, areas, dataset.interfaces[file])
                if row.msa_file:
                    sequence = find_chain(structure, row.chain, file).sequence
                    _add_alignment(example, data / row.msa_file, sequence, parameters)
            except PpiscaleError as error:
                raise PpiscaleError(f"{labels_path}, line {row.line}: {error}") from error
            dataset.examples.append(example)
    return dataset


@dataclass(frozen=True)
class _Row:
    line: int
    chain: str
    partners: str
    msa_file: str
    label: str
    family: str
    kd: float
    antibody: bool


def _rows(labels: Labels) -> list[_Row]:
    columns = (
        labels.lines,
        labels.texts("chain"),
        labels.texts("partner_chains", ""),
        labels.texts("msa_file", ""),
        labels.choices("label", {label: label for label in LABELS}, "unknown"),
        labels.texts("family"),
        labels.numbers("kd_molar", np.nan),
        labels.booleans("antibody", False),
    )
    rows = [_Row(*values) for values in zip(*columns, strict=True)]
    family_of: dict[str, str] = {}
    for row, file in zip(rows, labels.texts("structure_file"), strict=True):
        if row.kd <= 0 or row.kd > 1:
            raise PpiscaleError(
                f"{labels.path}, line {row.line}: kd_molar must be between 0 and 1, not {row.kd:g}"
            )
        if family_of.setdefault(file, row.family) != row.family:
            raise PpiscaleError(f"{labels.path}, line {row.line}: the chains of {file} must share one family")
    return rows


def _example(row: _Row, file: str, structure: Structure, areas: np.ndarray, interfaces: Columns) -> Example:
    chain, partners = find_chain(structure, row.chain, file), _partners(structure, row.partners, file)
    surface = find_surface(structure, chain, areas)
    contacts = touching_residues(structure, chain, partners) if partners else np.empty(0, int)
    binds = np.isin(surface.residues, contacts)
    return Example(
        name=f"{Path(file).name.partition('.')[0].upper()}-{chain.id}",
        complex_id=file,
        chain=chain.id,
        label=row.label,
        kd=row.kd,
        family=row.family,
        surface=surface,
        binds=binds,
        n_contacts=len(contacts),
        interface_id=largest_interface(interfaces, chain.id, [partner.id for partner in partners]),
        usable=not row.antibody and len(contacts) >= MIN_CONTACTS and 0 < int(binds.sum()) < len(binds),
    )


def _partners(structure: Structure, text: str, file: str) -> list[Chain]:
    """`B`, `HL` for two one-letter chains, or ids with separators, as in `AA BB`."""
    ids = re.findall(r"[^\s,;+]+", text)
    if len(ids) == 1 and all(chain.id != ids[0] for chain in structure.chains):
        ids = list(ids[0])
    return [find_chain(structure, chain_id, file) for chain_id in ids]


def _add_alignment(example: Example, path: Path, sequence: str, parameters: BindmlParameters) -> None:
    whole = map_onto(read_alignments(read_file(str(path)), str(path)), sequence, str(path))
    example.alignment, example.n_file_sequences = thin(whole, parameters.max_sequences), len(whole)
    if example.usable:
        codes = thin(whole, SEQUENCES_COUNTED).codes
        pairs, columns = neighbour_pairs(codes), example.surface.columns
        parts = (columns[example.binds], columns[~example.binds])
        example.counts = np.array([count_pairs(codes[:, part], pairs) for part in parts])
