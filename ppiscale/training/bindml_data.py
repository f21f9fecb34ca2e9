"""The labelled chains of BindML+, read once with their surfaces, alignments and interfaces."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ppiscale.bindml.alignment import Alignment, map_onto, read_alignments, thin
from ppiscale.bindml.counting import count_pairs, neighbour_pairs
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import MIN_SURFACE, why_unscored
from ppiscale.bindml.surface import Surface, find_surface, touching_residues
from ppiscale.errors import PpiscaleError
from ppiscale.mirror.read import read_file
from ppiscale.stages.bindml.rows import atom_areas, find_chain, largest_interface
from ppiscale.stages.geometry.measure import GeometryParameters, measure_structure
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Chain, Structure
from ppiscale.structure.read import read_structure
from ppiscale.training.bindml_labels import CURATED, OLIGOMERS, Claim, read_claims
from ppiscale.training.bindml_search import find_alignments, join_families, related_pairs

MIN_CONTACTS, MIN_BENCHMARK_SEQUENCES = 5, 30
SEQUENCES_COUNTED = 300


@dataclass
class Example:
    claim: Claim
    chain: Chain
    surface: Surface
    binds: np.ndarray  # for each surface residue
    n_contacts: int
    hetero: bool  # it binds another protein
    interface_id: int | None = None  # its largest interface with a partner, where its type is known
    family: str = ""
    n_homologs: int = 1  # among the examples, itself included
    alignment: Alignment | None = None
    n_file_sequences: int = 0
    counts: np.ndarray = field(default_factory=lambda: np.zeros((2, 20, 20)))  # at the interface, and outside

    @property
    def name(self) -> str:
        return f"{self.claim.pdb_id.upper()}-{self.chain.id}"

    @property
    def complex_id(self) -> str:
        return str(self.claim.file)

    @property
    def label(self) -> str:
        return self.claim.label

    @property
    def usable(self) -> bool:
        """It has a real interface, and is no antibody."""
        has_site = self.n_contacts >= MIN_CONTACTS and 0 < int(self.binds.sum()) < len(self.binds)
        return has_site and not self.claim.antibody

    @property
    def trains_site(self) -> bool:
        return self.usable and len(self.surface) >= MIN_SURFACE and not self.chain.lacks_side_chains

    @property
    def in_benchmark(self) -> bool:
        return self.usable and self.n_file_sequences >= MIN_BENCHMARK_SEQUENCES

    @property
    def deep_codes(self) -> np.ndarray | None:
        """Its alignment, if a prediction would use that."""
        if self.alignment is None or why_unscored(self.surface, self.alignment.codes, BindmlParameters()):
            return None
        return self.alignment.codes


@dataclass(frozen=True)
class Dataset:
    examples: list[Example] = field(default_factory=list)
    interfaces: dict[str, Columns] = field(default_factory=dict)  # each complex's rows of `interfaces`
    interface_residues: dict[str, Columns] = field(default_factory=dict)
    monomers: list[Path] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # why, for each label of the archive's that is unusable

    def curated(self) -> list[Example]:
        """The chains that fit the paper's method, in the families that their own file gives."""
        chosen = (example for example in self.examples if example.claim.source == CURATED)
        return [replace(example, family=example.claim.families[0]) for example in chosen]


def load_dataset(
    labels: Path,
    data: Path,
    parameters: BindmlParameters,
    sequences: Path | None = None,
    work: Path | None = None,
) -> Dataset:
    """A fault in the curated labels stops it; an archive entry that does not fit its label is left out."""
    claims = read_claims(labels, data)
    if sequences is None and any(claim.source != CURATED for claim in claims.bound):
        raise PpiscaleError(f"{labels}: the archive's chains have no alignments; give --sequences FASTA")
    claims_of = defaultdict(list)
    for claim in claims.bound:
        claims_of[claim.file].append(claim)
    dataset, seen = Dataset(monomers=claims.monomers), set()
    for own in claims_of.values():
        try:
            examples = _read_complex(own, dataset, parameters)
        except PpiscaleError as error:
            if own[0].source == CURATED:
                raise
            dataset.left_out.append(str(error))
            continue
        dataset.examples.extend(
            one for one in examples if one.claim.source != OLIGOMERS or one.chain.sequence not in seen
        )
        seen |= {one.chain.sequence for one in examples}
    if sequences is not None:
        wanting = [one for one in dataset.examples if one.claim.source != CURATED and one.usable]
        found = find_alignments(
            {one.chain.sequence for one in wanting}, sequences, parameters.max_sequences, work
        )
        for example in wanting:
            example.alignment = found[example.chain.sequence]
    _assign_families(dataset.examples)
    return dataset


def _read_complex(claims: list[Claim], dataset: Dataset, parameters: BindmlParameters) -> list[Example]:
    file = claims[0].file
    structure = read_structure(read_file(str(file)), str(file))
    areas, examples = atom_areas(structure), []
    is_typed = any(claim.label != "unknown" or not np.isnan(claim.kd) for claim in claims)
    if is_typed:
        geometry = measure_structure(structure, GeometryParameters())
        dataset.interfaces[str(file)] = geometry.get("interfaces", {})
        dataset.interface_residues[str(file)] = geometry.get("interface_residues", {})
    for claim in claims:
        try:
            chain, partners = (
                _in_assembly(structure, claim) if claim.assembly_id else _listed(structure, claim)
            )
            surface = find_surface(structure, chain, areas)
            contacts = touching_residues(structure, chain, partners)
            hetero = any(partner.sequence != chain.sequence for partner, _ in partners)
            example = Example(
                claim, chain, surface, np.isin(surface.residues, contacts), len(contacts), hetero
            )
            if is_typed:
                ids = [partner.id for partner, _ in partners]
                example.interface_id = largest_interface(dataset.interfaces[str(file)], chain.id, ids)
            if claim.msa_file:
                _add_alignment(example, str(claim.msa_file), parameters)
        except PpiscaleError as error:
            raise PpiscaleError(f"{claim.where}: {error}") from error
        examples.append(example)
    return examples


def _listed(structure: Structure, claim: Claim) -> tuple[Chain, list[tuple[Chain, np.ndarray]]]:
    """Partners are written `B`, `HL` for two one-letter chains, or with separators, as in `AA BB`."""
    ids = re.findall(r"[^\s,;+]+", claim.partners)
    if len(ids) == 1 and all(chain.id != ids[0] for chain in structure.chains):
        ids = list(ids[0])
    chain, *partners = (find_chain(structure, one, claim.file.name) for one in (claim.chain, *ids))
    return chain, [(partner, np.eye(4)) for partner in partners]


def _in_assembly(structure: Structure, claim: Claim) -> tuple[Chain, list[tuple[Chain, np.ndarray]]]:
    for assembly in structure.assemblies:
        if assembly.id == claim.assembly_id and len(assembly.chains) > 1:
            chain, *others = (structure.chains[index] for index in assembly.chains)
            moves = np.linalg.inv(assembly.transforms[0]) @ assembly.transforms[1:]
            return chain, list(zip(others, moves, strict=True))
    raise PpiscaleError(f"{claim.file.name} has no oligomer as its assembly {claim.assembly_id}")


def _add_alignment(example: Example, path: str, parameters: BindmlParameters) -> None:
    whole = map_onto(read_alignments(read_file(path), path), example.chain.sequence, path)
    example.alignment, example.n_file_sequences = thin(whole, parameters.max_sequences), len(whole)
    if example.usable:
        codes = thin(whole, SEQUENCES_COUNTED).codes
        pairs, columns = neighbour_pairs(codes), example.surface.columns
        parts = (columns[example.binds], columns[~example.binds])
        example.counts = np.array([count_pairs(codes[:, part], pairs) for part in parts])


def _assign_families(examples: list[Example]) -> None:
    """Chains share a family if any label file says so, if they are in one complex, or if they align."""
    groups = [[*example.claim.families, example.complex_id] for example in examples]
    usable = [index for index, example in enumerate(examples) if example.usable]
    pairs = related_pairs([examples[index].chain.sequence for index in usable])
    for first, second in pairs.tolist():
        groups[usable[first]].append(f"like {second}")
        examples[usable[first]].n_homologs += first != second
    for example, family in zip(examples, join_families(groups).tolist(), strict=True):
        example.family = str(family)
