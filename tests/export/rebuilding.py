"""Checks an annotated file with gemmi and biotite, for the tests and for benchmarks/annotate.py."""

import gzip
import io
import warnings

import gemmi
import numpy as np
from biotite.structure.io import pdb, pdbx
from scipy.spatial import KDTree

import ppiscale
from ppiscale.export.annotate import annotated


def text_of(path):
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix == ".gz" else data


def built_by_gemmi(path):
    """Each assembly's atoms."""
    structure = gemmi.read_structure(str(path))
    how = gemmi.HowToNameCopiedChain.AddNumber
    models = (gemmi.make_assembly(assembly, structure[0], how) for assembly in structure.assemblies)
    return [np.array([site.atom.pos.tolist() for site in model.all()]) for model in models]


def built_by_biotite(path):
    text = io.StringIO(text_of(path).decode("latin-1"))
    module, file = (pdbx, pdbx.CIFFile.read(text)) if ".cif" in path.name else (pdb, pdb.PDBFile.read(text))
    with warnings.catch_warnings(action="ignore"):
        return [module.get_assembly(file, key, 1, altloc="all").coord for key in module.list_assemblies(file)]


def stored_parts(result, candidate_id):
    """Each part's Cα and P atoms, from the tables' transforms and gemmi's reading of the input."""
    model = gemmi.read_structure(result.source)[0]
    backbones = {}
    for chain in model:
        atoms = (atom for residue in chain if residue.het_flag == "A" for atom in residue)
        backbones[chain.name] = [[*atom.pos.tolist(), 1] for atom in atoms if atom.name in ("CA", "P")]
    parts = []
    for row in result.tables["candidate_parts"].to_pylist():
        if row["candidate_id"] == candidate_id:
            moves = np.reshape(row["transforms"] + row["nucleic_transforms"], (-1, 3, 4))
            copies = zip(row["chains"] + row["nucleic_chains"], moves, strict=True)
            parts.append(np.concatenate([np.reshape(backbones.get(c, []), (-1, 4)) @ m.T for c, m in copies]))
    return parts


def uncovered(path):
    """The file's chains (label ids in mmCIF) that no assembly names."""
    structure = gemmi.read_structure(str(path))
    rules = [rule for assembly in structure.assemblies for rule in assembly.generators]
    if ".cif" in path.name:
        present = {residue.subchain for chain in structure[0] for residue in chain}
    else:
        present = {chain.name for chain in structure[0]}
    return present - {name for rule in rules for name in (*rule.chains, *rule.subchains)}


def faults(result, out):
    """Annotate to `out`, and say what is wrong with the file."""
    out.write_bytes(annotated(result, out.name).data)
    found = [f"{name} is in no assembly" for name in sorted(uncovered(out))]
    by_gemmi, by_biotite = built_by_gemmi(out), built_by_biotite(out)
    if [len(atoms) for atoms in by_gemmi] != [len(atoms) for atoms in by_biotite]:
        found.append("gemmi and biotite build different numbers of atoms")
    expected = stored_parts(result, result.verdict.candidate_id)
    for library, built in (("gemmi", by_gemmi), ("biotite", by_biotite)):
        if len(built) != len(expected) or any(
            KDTree(atoms).query(backbone)[0].max(initial=0) > 0.02
            for atoms, backbone in zip(built, expected, strict=True)
        ):
            found.append(f"{library} builds another assembly")
    again = ppiscale.audit(out)
    meant = [part.stoichiometry for part in result.parts_of(result.verdict.candidate_id)]
    if [row.stoichiometry for row in again.assemblies] != meant:
        found.append("ppiscale reads another assembly")
    if again.verdict.flagged or any(row.flagged for row in again.assemblies):
        found.append(f"still flagged: {again.verdict.advice}")
    return found
