"""One entry's BindML+: a structure and its alignments to the rows of the BindML+ tables."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ppiscale.bindml.alignment import Alignment
from ppiscale.bindml.fitted import BindmlModels
from ppiscale.bindml.interface import side_evolution
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import Prediction, Predictor, Unscored
from ppiscale.bindml.site import Site
from ppiscale.bindml.surface import find_surface
from ppiscale.errors import PpiscaleError
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.surface import prepare
from ppiscale.models.logistic import LogisticModel
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Chain, Structure


def atom_areas(structure: Structure) -> np.ndarray:
    """The accessible area of each atom in Å², with each chain on its own."""
    bodies, surfaces = prepare(structure, [[chain] for chain in structure.chains], GeometryParameters().reach)
    return np.bincount(bodies.atom, surfaces.area, len(structure.atoms.b))


def predict_chains(
    structure: Structure,
    alignments: Mapping[str, Alignment | None],
    models: BindmlModels,
    parameters: BindmlParameters,
    only: Collection[str] | None = None,
) -> dict[str, Prediction | Unscored]:
    """By chain id, for the chains whose sequence is a key of `alignments`, or `only` some of them."""
    areas = atom_areas(structure)
    predictors = {
        sequence: Predictor(alignment, models, parameters) for sequence, alignment in alignments.items()
    }
    return {
        chain.id: predictors[chain.sequence].predict(find_surface(structure, chain, areas))
        for chain in structure.chains
        if chain.sequence in predictors and (only is None or chain.id in only)
    }


def chain_summary(result: Prediction | Unscored) -> dict[str, Any]:
    if isinstance(result, Unscored):
        return {"status": result.status, "message": result.message}
    return {
        "status": "ok",
        "message": None,
        "n_surface_residues": len(result.surface),
        "n_site_residues": int(result.in_site.sum()),
        "p_permanent": result.p_permanent,
    }


def residue_rows(structure: Structure, predictions: Mapping[str, Prediction | Site]) -> Columns:
    if not predictions:
        return {}
    scores = [prediction.residue_columns() for prediction in predictions.values()]
    index = np.concatenate([prediction.surface.residues for prediction in predictions.values()])
    residues = structure.residues
    return {
        "chain": np.repeat(
            list(predictions), [len(prediction.surface) for prediction in predictions.values()]
        ),
        "seq_num": residues.seq_num[index],
        "icode": residues.icode[index].astype(str),
        "residue_name": residues.name[index].astype(str),
        "position": residues.position[index],
        **{name: np.concatenate([chain[name] for chain in scores]) for name in scores[0]},
    }


def evolution_rows(
    predictions: Mapping[str, Prediction], interfaces: Columns, residues: Columns, known_type: LogisticModel
) -> Columns:
    """`interfaces` and `residues` are one entry's rows of `interfaces` and `interface_residues`."""
    if not residues:
        return {}
    interface_id, side, position, buried, free = (
        np.asarray(residues[name])
        for name in ("interface_id", "side", "position", "buried_area", "free_area")
    )
    rows = defaultdict(list)
    for number, *chains in zip(
        interfaces["interface_id"], interfaces["chain1"], interfaces["chain2"], strict=True
    ):
        listed = np.flatnonzero(interface_id == number)
        sides = []
        for which, chain in enumerate(chains, 1):
            if chain in predictions:
                own = listed[side[listed] == which]
                sides.append(
                    side_evolution(predictions[chain], position[own] - 1, buried[own], free[own], known_type)
                )
        if scored := [one for one in sides if one]:
            rows["interface_id"].append(int(number))
            rows["n_scored_sides"].append(len(scored))
            for name in scored[0]:
                known = [float(one[name]) for one in scored if not np.isnan(one[name])]
                rows[name].append(sum(known) / len(known) if known else None)  # type: ignore[arg-type]
    return dict(rows)


def find_chain(structure: Structure, chain_id: str | None, name: str) -> Chain:
    """None stands for the only chain."""
    for chain in structure.chains:
        if chain.id == chain_id or (chain_id is None and len(structure.chains) == 1):
            return chain
    listed = ", ".join(chain.id for chain in structure.chains) or "none"
    wanted = "choose a chain" if chain_id is None else f"no protein chain {chain_id!r}"
    raise PpiscaleError(f"{name}: {wanted}; its protein chains are: {listed}")


def largest_interface(interfaces: Columns, chain: str, partners: Sequence[str]) -> int | None:
    """The id of the first of an entry's `interfaces` that joins the chain to one of the partners."""
    wanted = [{chain, partner} for partner in partners]
    pairs = zip(*(interfaces.get(name, ()) for name in ("interface_id", "chain1", "chain2")), strict=True)
    return next((int(number) for number, first, second in pairs if {first, second} in wanted), None)
