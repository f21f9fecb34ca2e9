"""A file with its best assembly, or a chosen one, in place of the assemblies that it states."""

import gzip
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ppiscale.api.audit import audit
from ppiscale.api.geometry import Geometry
from ppiscale.api.results import Audit, Contents
from ppiscale.assemblies.complexes import Complex
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.files import refuse_input, write_bytes
from ppiscale.export.records.definition import Definition, Operator
from ppiscale.export.records.formats import LEGACY, format_named, text_in
from ppiscale.export.records.naming import NamingError, Placements, name_generators
from ppiscale.structure.model import Structure
from ppiscale.structure.read import read_structure

SAME_PLACE = 0.05  # Å


class Chosen(NamedTuple):
    complex: Complex
    contents: Contents
    deposited_ids: list[str]  # the file's assemblies that are this one


class Annotation(NamedTuple):
    data: bytes
    assemblies: list[Contents]  # as written
    converted: bool  # from another format, so that only what gemmi carries over is left of the header


def annotate(
    path: str | Path,
    out: str | Path,
    predicted: int | None = None,
    assemblies: Sequence[str] = (),
    thresholds: Mapping[str, float] | None = None,
    models_dir: str | Path | None = None,
    store: str | Path | None = None,
) -> Annotation:
    """Write the file to `out` with the recommended assemblies, or a `predicted` rank's, or deposited ones."""
    out = Path(out).expanduser()
    format_named(out.name)
    refuse_input(out, path)
    if predicted is not None and assemblies:
        raise PpiscaleError("choose a predicted assembly or deposited ones, not both")
    result = audit(path, thresholds, models_dir, store=store)
    ranked = {row.rank: row.candidate_id for row in result.predicted_assemblies}
    if predicted is not None and ranked and predicted not in ranked:
        raise PpiscaleError(
            f"{path} has no predicted assembly {predicted}: ranks run from 1 to {len(ranked)}"
        )
    written = annotated(result, out.name, ranked.get(predicted or 0), assemblies)
    write_bytes(out, written.data)
    return written


def annotated(
    result: Audit, name: str, candidate_id: int | None = None, assembly_ids: Sequence[str] = ()
) -> Annotation:
    """The audited file in the format that `name` ends in. By default it gets the recommended assemblies."""
    file_format, geometry = format_named(name), Geometry(result)
    try:
        chosen = _choose(
            geometry, candidate_id, [assembly_ids] if isinstance(assembly_ids, str) else assembly_ids
        )
        text, converted = text_in(file_format, result.data, result.source)
        placements = [_placements(geometry, choice.complex) for choice in chosen]
        generators = name_generators(geometry.structure, file_format.atoms(text), placements)
        authored = {assembly.id for assembly in geometry.structure.assemblies if assembly.by_author}
        definitions = [
            Definition(own, len(built.polymers), tuple(ids), not authored.isdisjoint(ids), *built.totals)
            for own, (built, _, ids) in zip(generators, chosen, strict=True)
        ]
        text = file_format.with_assemblies(text, definitions)
        _check(geometry, chosen, read_structure(text, "its annotated copy"))
    except NamingError as error:
        other = ".cif" if file_format is LEGACY else ".pdb"
        raise PpiscaleError(
            f"{result.source}: {error}. Give each chain an id of its own, or write a {other} file"
        ) from error
    except (PpiscaleError, RuntimeError, ValueError) as error:
        raise PpiscaleError(f"{result.source}: {one_line(error)}") from error
    data = gzip.compress(text, 6, mtime=0) if name.lower().endswith(".gz") else text
    return Annotation(data, [choice.contents for choice in chosen], converted)


def _choose(geometry: Geometry, candidate_id: int | None, assembly_ids: Sequence[str]) -> list[Chosen]:
    result = geometry.result
    if candidate_id is None and not assembly_ids and (verdict := result.verdict):
        candidate_id = verdict.candidate_id
        # An assembly that passes stays, even where no candidate has it, as with a piece of a fibre.
        if not verdict.flagged and not any(part.assembly_ids for part in result.parts_of(candidate_id or 0)):
            assembly_ids = [
                key for key in verdict.keep_assembly_ids or () if geometry.deposited[key].subunits
            ]
    chosen = [_deposited(geometry, key) for key in dict.fromkeys(assembly_ids)]
    if candidate_id is None:
        # The chains that those leave out are divided as in the likeliest prediction that has them as parts.
        candidate_id = max(
            (row.candidate_id for row in result.predicted_assemblies),
            key=lambda key: sum(
                not set(assembly_ids).isdisjoint(p.assembly_ids) for p in result.parts_of(key)
            ),
        )
    if not (parts := result.parts_of(candidate_id)):
        raise PpiscaleError(f"it has no candidate {candidate_id}")
    covered = {body for choice in chosen for body in choice.complex.polymers.tolist()}
    for part in parts:
        built = geometry.complex(part)
        if not covered.issuperset(built.polymers.tolist()):
            chosen.append(Chosen(built, part, part.assembly_ids))
    return chosen


def _deposited(geometry: Geometry, key: str) -> Chosen:
    stated = {row.assembly_id: row for row in geometry.result.assemblies}
    if key not in stated:
        raise PpiscaleError(f"it has no assembly {key!r}; it has {', '.join(stated) or 'none'}")
    if not len(geometry.deposited[key].polymers):
        raise PpiscaleError(f"assembly {key} cannot be built: {stated[key].reason}")
    return Chosen(geometry.deposited[key], stated[key], [key])


def _placements(geometry: Geometry, built: Complex) -> Placements:
    placements: Placements = {}
    for molecule, transform, triplet in geometry.copies(built):
        placements.setdefault(molecule.label_id, []).append(Operator.of(transform, triplet))
    return placements


def _check(geometry: Geometry, chosen: list[Chosen], written: Structure) -> None:
    """A file that would give another assembly than the one meant must never be written."""

    def centres(structure: Structure, chains: np.ndarray, transforms: np.ndarray) -> np.ndarray:
        own = np.array([[*structure.atoms.xyz[chain.atoms].mean(axis=0), 1] for chain in structure.chains])
        return np.einsum("nij,nj->ni", transforms, own.reshape(-1, 4)[chains])

    for choice, read in zip_longest(chosen, written.assemblies):
        if choice is not None and read is not None and len(read.chains) == choice.complex.subunits:
            meant = centres(geometry.structure, choice.complex.chains, choice.complex.transforms)
            gaps = KDTree(centres(written, read.chains, read.transforms)).query(meant)[0]
            if gaps.max(initial=0) < SAME_PLACE:
                continue
        raise NamingError("its chain ids cannot state the assembly")
