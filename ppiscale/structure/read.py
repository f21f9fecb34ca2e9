"""Read a structure file into plain arrays."""

import re
from dataclasses import dataclass

import gemmi
import numpy as np

from ppiscale.errors import StructureError
from ppiscale.structure import header
from ppiscale.structure.chemistry import describe_atoms, lacks_side_chains, residue_codes, residue_letter
from ppiscale.structure.crystal import read_crystal
from ppiscale.structure.deposited import contents_of, read_assemblies
from ppiscale.structure.ligands import trailing_ligands
from ppiscale.structure.model import Atoms, Chain, Crystal, Metadata, Residues, Structure
from ppiscale.structure.others import read_others
from ppiscale.structure.parse import (
    EXPANDED_ASSEMBLY_NAME,
    Parsed,
    parse,
    parse_with_header,
    rename_repeated_chains,
    split_chains,
)
from ppiscale.structure.sequences import merge_copies

__all__ = ["parse", "read_structure", "read_whole"]

MAX_COORDINATE = 1e5  # Å
WITHOUT_ALTLOC = gemmi.Selection("/*/*/*/*:")
MAX_REPEATED_ATOMS = 30  # a few residues, as in old files with unmarked microheterogeneity
PEPTIDES = (gemmi.PolymerType.PeptideL, gemmi.PolymerType.PeptideD)


@dataclass
class _Protein:
    """One protein chain as gemmi gives it."""

    id: str
    label_id: str
    entity_id: str
    residues: list[gemmi.Residue]
    letters: str
    sequence: str
    positions: np.ndarray | None  # None where the file gives no sequence that fits


def read_structure(data: bytes, name: str) -> Structure:
    """Read mmCIF, BinaryCIF, mmJSON or legacy PDB, gzipped or not.

    Keeps the first model, the first conformer of each residue, and the heavy atoms of proteins.
    """
    parsed = parse_with_header(data, name)
    try:
        return _convert(parsed, expanded=bool(EXPANDED_ASSEMBLY_NAME.search(name)))
    except (RuntimeError, ValueError) as error:
        raise StructureError(f"{name}: cannot be read as a structure: {error}") from error


def read_whole(data: bytes, name: str) -> tuple[Structure, gemmi.Structure]:
    """The arrays, and every atom as gemmi's objects, in which each `label_id` names a subchain."""
    whole = parse(data, name)
    if EXPANDED_ASSEMBLY_NAME.search(name) and len(whole) > 1:
        _join_models(whole)
        del whole[1:]
    whole.assign_label_seq_id(False)
    return read_structure(data, name), whole


def _convert(parsed: Parsed, expanded: bool) -> Structure:
    structure = parsed.structure
    metadata = header.read_metadata(parsed)
    if joined := expanded and len(structure) > 1 and "NMR" not in (metadata.method or ""):
        _join_models(structure)
    n_models = 1 if joined else len(structure)
    del structure[1:]
    structure.remove_hydrogens()
    everything = structure.clone()
    structure.remove_ligands_and_waters()
    _keep_one_conformer(structure)
    structure.assign_label_seq_id(False)
    proteins, _ = _split_polymers(parsed)
    atoms, residues = _arrays(structure, proteins)
    chains = _chains(parsed, proteins, residues)

    others, waters = read_others(everything, chains)
    predicted = header.is_predicted(parsed, metadata)
    crystal: Crystal | str
    if expanded or predicted:
        crystal = "the file is an expanded assembly" if expanded else "the structure is a predicted model"
    else:
        crystal = read_crystal(structure, metadata.method, atoms, chains)
    has_lattice = isinstance(crystal, Crystal)
    return Structure(
        metadata,
        atoms,
        residues,
        chains,
        others,
        waters,
        crystal if isinstance(crystal, Crystal) else None,
        [] if expanded else read_assemblies(parsed, contents_of(parsed, chains, others.molecules)),
        n_models=n_models,
        no_lattice_reason=crystal if isinstance(crystal, str) else None,
        no_b_reason=_no_b_reason(parsed, metadata, atoms, residues, predicted, has_lattice),
    )


def _keep_one_conformer(structure: gemmi.Structure) -> None:
    """gemmi takes any repeated residue number for an alternative, which would silently drop whole chains."""
    model = structure[0]
    split_chains(model, lambda residue: residue.subchain)
    without_altloc = model.count_atom_sites(WITHOUT_ALTLOC)
    structure.remove_alternative_conformations()
    if (lost := without_altloc - model.count_atom_sites(WITHOUT_ALTLOC)) > MAX_REPEATED_ATOMS:
        raise ValueError(
            f"{lost} atoms repeat a residue number within their chain; give each chain its own id"
        )


def _join_models(structure: gemmi.Structure) -> None:
    """A legacy biounit file holds each copy as a model."""
    for index in range(1, len(structure)):
        for chain in structure[index]:
            structure[0].add_chain(chain)
    rename_repeated_chains(structure[0])


def _split_polymers(parsed: Parsed) -> tuple[list[_Protein], list[str]]:
    """List the proteins and name the nucleic acids, leaving only the proteins' atoms in the structure."""
    structure = parsed.structure
    entity_of = {subchain: entity for entity in structure.entities for subchain in entity.subchains}
    sequences: dict[str, str] = {}
    proteins: list[_Protein] = []
    nucleic_acids, taken = [], set()
    for chain in structure[0]:
        unwanted, start = [], 0
        for span in chain.subchains():
            entity = entity_of.get(span.subchain_id())
            kind = entity.polymer_type if entity else gemmi.PolymerType.Unknown
            if kind in (gemmi.PolymerType.Unknown, gemmi.PolymerType.Other):
                kind = span.check_polymer_type()
            stop = start + len(span)
            if kind in PEPTIDES:
                key = entity.name if entity else ""
                if key not in sequences:
                    listed = entity.full_sequence if entity else []
                    sequences[key] = "".join([residue_letter(name.partition(",")[0]) for name in listed])
                chain_id = chain.name if chain.name not in taken else f"{chain.name}-{span.subchain_id()}"
                taken.add(chain_id)
                for ligand in trailing_ligands(span, entity):
                    del ligand[:]
                proteins.append(_protein(chain_id, span, key, sequences[key]))
            else:
                unwanted.append(range(start, stop))
                if kind not in (gemmi.PolymerType.SaccharideD, gemmi.PolymerType.SaccharideL):
                    nucleic_acids.append(chain.name if parsed.block is None else span.subchain_id())
            start = stop
        for indices in unwanted:
            for index in indices:
                del chain[index][:]
    proteins = [protein for protein in proteins if protein.residues]
    unplaced = [protein for protein in proteins if protein.positions is None]
    for protein, placed in zip(unplaced, merge_copies([p.letters for p in unplaced]), strict=True):
        protein.sequence, protein.positions = placed
    return proteins, nucleic_acids


def _protein(chain_id: str, span: gemmi.ResidueSpan, entity_id: str, sequence: str) -> _Protein:
    residues = list(filter(len, span))
    letters = "".join([residue_letter(residue.name) for residue in residues])
    positions = np.array([residue.label_seq or 0 for residue in residues], np.int32)
    fits = len(residues) and positions.min() >= 1 and positions.max() <= len(sequence)
    return _Protein(
        chain_id, span.subchain_id(), entity_id, residues, letters, sequence, positions if fits else None
    )


def _arrays(structure: gemmi.Structure, proteins: list[_Protein]) -> tuple[Atoms, Residues]:
    sizes = np.array([len(residue) for protein in proteins for residue in protein.residues], np.int32)
    first_atom = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
    flat = gemmi.FlatStructure(structure)
    flat.strings_as_numbers = False
    xyz = np.array(flat.pos).reshape(-1, 3)
    if not np.abs(xyz).max(initial=0) < MAX_COORDINATE:
        raise ValueError(f"a coordinate is missing, or beyond the limit of {MAX_COORDINATE:,.0f} Å")
    heads = first_atom[:-1]
    icodes = flat.icodes[heads]
    residues = Residues(
        name=np.asarray(flat.residue_names)[heads],
        code=residue_codes("".join(protein.letters for protein in proteins)),
        seq_num=flat.resnums[heads],
        icode=np.where(icodes == ord(" "), 0, icodes).astype(np.uint8).view("S1"),
        position=np.concatenate(
            [np.empty(0, np.int32), *(p.positions for p in proteins if p.positions is not None)]
        ),
        first_atom=first_atom,
    )
    residue = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    names = np.array(flat.atom_names)
    radius, traits = describe_atoms(residues.code[residue], names, flat.elements)
    return Atoms(
        xyz, np.array(flat.b_iso), np.array(flat.occ), names, radius, traits, residue, np.array(flat.elements)
    ), residues


def _chains(parsed: Parsed, proteins: list[_Protein], residues: Residues) -> list[Chain]:
    """The chains in the order of their ids, so that no result depends on their order in the file."""
    descriptions, accessions = header.read_protein_names(parsed)
    stops = np.cumsum([len(protein.residues) for protein in proteins]).tolist()
    entities: dict[str, int] = {}
    chains = []
    for protein, stop in sorted(zip(proteins, stops, strict=True), key=lambda pair: pair[0].id):
        start = stop - len(protein.residues)
        first, last = int(residues.first_atom[start]), int(residues.first_atom[stop])
        key = protein.id if parsed.block is None else protein.entity_id
        chains.append(
            Chain(
                id=protein.id,
                label_id=protein.label_id,
                entity=entities.setdefault(protein.sequence, len(entities) + 1),
                sequence=protein.sequence,
                description=descriptions.get(key) or None,
                uniprot_id=accessions.get(key) or None,
                atoms=slice(first, last),
                residues=slice(start, stop),
                lacks_side_chains=lacks_side_chains(residues.code[start:stop], last - first),
            )
        )
    return chains


def _no_b_reason(
    parsed: Parsed, metadata: Metadata, atoms: Atoms, residues: Residues, predicted: bool, has_lattice: bool
) -> str | None:
    if predicted:
        return "a predicted model: the B column holds a confidence score such as pLDDT"
    if not np.isfinite(atoms.b).all() or not atoms.b.any():
        return "the B column is empty or zero"
    if atoms.b.min() == atoms.b.max():
        return "all B-factors are equal"
    if not has_lattice and re.search(r"NMR|SCATTERING", metadata.method or ""):
        return "the method does not measure B-factors"
    if header.has_residual_b(parsed):
        return "the B column holds only the residual after TLS refinement"
    # Grouped refinement also gives one value per residue, but those are real B-factors.
    if (
        metadata.method is None
        and not has_lattice
        and (atoms.b == atoms.b[residues.first_atom[atoms.residue]]).all()
    ):
        return "one value per residue and no experiment: probably pLDDT"
    return None
