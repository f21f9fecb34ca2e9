"""Cross-validated accuracy of `p_site` and its patches, on bound chains and on their unbound forms."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ppiscale.bindml.alignment import encode, map_onto, words
from ppiscale.bindml.network import SiteNetwork
from ppiscale.bindml.pairwise import match_positions
from ppiscale.bindml.site import LARGEST_PATCH, find_site
from ppiscale.bindml.surface import find_surface
from ppiscale.errors import PpiscaleError
from ppiscale.mirror.read import read_file
from ppiscale.models.crossval import auc, family_folds, mean_interval
from ppiscale.stages.bindml.rows import atom_areas
from ppiscale.structure.model import Chain, Structure
from ppiscale.structure.read import read_structure
from ppiscale.training.bindml_data import Dataset, Example
from ppiscale.training.bindml_fit import N_FOLDS
from ppiscale.training.bindml_network import fit_site

MIN_UNBOUND_IDENTITY = 0.95  # over the shorter sequence
MIN_UNBOUND_LENGTH = 0.8  # of the shorter to the longer

type Figures = dict[str, float]


def evaluate_sites(dataset: Dataset) -> dict[str, dict[str, Any]]:
    examples = [example for example in dataset.examples if example.trains_site]
    folds = family_folds([example.family for example in examples], N_FOLDS).tolist()
    networks = {
        fold: fit_site([one for one, other in zip(examples, folds, strict=True) if other != fold])
        for fold in set(folds)
    }
    scored = [(one, _figures(one, networks[fold])) for one, fold in zip(examples, folds, strict=True)]
    groups: dict[str, Callable[[Example], bool]] = {
        "all chains": lambda example: True,
        "chains with a deep enough alignment": lambda example: example.deep_codes is not None,
        "chains that bind their own copies": lambda example: not example.hetero,
        "chains that bind other proteins": lambda example: example.hetero,
        "curated chains of 30 sequences or more": lambda example: example.in_benchmark,
    }
    rows = {name: [row for row in scored if belongs(row[0])] for name, belongs in groups.items()}
    unbound = find_unbound(examples, dataset.monomers)
    rows["unbound forms"] = [(one, _figures(one, networks[folds[index]])) for index, one in unbound.items()]
    rows["the same chains, bound"] = [scored[index] for index in unbound]
    return {f"binding sites of {name}": _summary(own) for name, own in rows.items() if own}


def find_unbound(examples: Sequence[Example], monomers: Sequence[Path]) -> dict[int, Example]:
    """By the index of a chain that binds another protein: that protein crystallised alone, with its site."""
    holders = defaultdict(list)
    for index, example in enumerate(examples):
        for word in words(encode(example.chain.sequence)).tolist() if example.hetero else ():
            holders[word].append(index)
    found: dict[int, Example] = {}
    for file in monomers:
        try:
            structure = read_structure(read_file(str(file)), file.name)
        except PpiscaleError:
            continue
        if chain := max(structure.chains, key=lambda chain: len(chain.sequence), default=None):
            own = words(encode(chain.sequence)).tolist()
            shared = np.bincount([index for word in own for index in holders.get(word, ())], minlength=1)
            for index in np.flatnonzero(shared > len(own) / 2).tolist():
                if index not in found and (twin := _unbound_twin(examples[index], structure, chain)):
                    found[index] = twin
    return dict(sorted(found.items()))


def _unbound_twin(bound: Example, structure: Structure, chain: Chain) -> Example | None:
    free, held = encode(chain.sequence), encode(bound.chain.sequence)
    places, (shorter, longer) = match_positions(free, held), sorted((len(free), len(held)))
    identical = ((held[places] == free) & (places >= 0)).sum()
    if identical < MIN_UNBOUND_IDENTITY * shorter or shorter < MIN_UNBOUND_LENGTH * longer:
        return None
    surface = find_surface(structure, chain, atom_areas(structure))
    twin = replace(
        bound,
        chain=chain,
        surface=surface,
        binds=np.isin(places[surface.columns], bound.surface.columns[bound.binds]),
        alignment=bound.alignment and map_onto(bound.alignment, chain.sequence, bound.name),
    )
    return twin if twin.trains_site else None


def _figures(example: Example, network: SiteNetwork) -> Figures:
    site, binds = find_site(example.surface, example.deep_codes, network), example.binds
    return {
        "AUC of p_site": auc(site.log_odds, binds),
        "AUC from the structure alone": auc(find_site(example.surface, None, network).log_odds, binds),
        "AUC of exposed hydrophobic area": auc(_sticky_neighbourhood(example), binds),
        "share of patch 1 that binds": binds[site.patch == 1].mean(),
        f"share of the top {LARGEST_PATCH} that binds": binds[
            np.argsort(-site.log_odds)[:LARGEST_PATCH]
        ].mean(),
        "share of the surface that binds": binds.mean(),
    }


def _sticky_neighbourhood(example: Example) -> np.ndarray:
    shape = example.surface.shape
    return shape.neighbourhoods[1] @ shape.residues["sticky_exposure"]


def _summary(rows: list[tuple[Example, Figures]]) -> dict[str, Any]:
    families = [example.family for example, _ in rows]
    summary: dict[str, Any] = {"chains": len(rows), "families": len(set(families))}
    for name in rows[0][1]:
        summary[name] = mean_interval(np.array([figures[name] for _, figures in rows]), families)
    names, family = np.unique(families, return_inverse=True)
    means = np.bincount(family, [figures["AUC of p_site"] for _, figures in rows]) / np.bincount(family)
    return summary | {"AUC of p_site, each family once": mean_interval(means, names)}
