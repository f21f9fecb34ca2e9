"""The models behind `p_biological` and the predicted assemblies."""

from functools import partial

import numpy as np

from ppiscale.models.choice import fit_choice
from ppiscale.models.logistic import LogisticModel, fit_logistic
from ppiscale.models.trees import BoostedTrees, fit_trees
from ppiscale.training.chain import ModelChain
from ppiscale.training.corpus import Arrays
from ppiscale.training.weights import family_weights

# Each feature with the only direction in which it may move the log-odds, or 0. Chain length and extension
# are left out: the dimer benchmark's crystal contacts come from long, loose chains, and real ones do not.
B_FEATURES = {"b_contrast": -1, "buried_b": -1, "b_per_atom": -1}
PAIR_FEATURES = B_FEATURES | {
    **dict.fromkeys(
        ("area", "n_fully_buried_atoms", "n_side_chain_contacts", "n_hydrogen_bonds", "n_disulfides"), 1
    ),
    **dict.fromkeys(("fully_buried_atoms", "core_residues", "hydrogen_bonds", "side_chain_contacts"), 1),
    **dict.fromkeys(
        ("apolar_share", "apolar_contrast", "aliphatic_share", "aromatic_share", "contact_density"), 1
    ),
    **dict.fromkeys(
        ("like_charges", "acidic_share", "lysine_share", "solvation_energy", "peptide_length"), -1
    ),
    **dict.fromkeys(("salt_bridges", "terminal_share", "backbone_share", "remaining_share"), 0),
    **dict.fromkeys(("arginine_share", "glycine_share", "same_protein"), 0),
    **dict.fromkeys(
        ("relative_area", "shape_complementarity", "patch_share", "apolar_patch_share", "hydropathy"), 1
    ),
    **dict.fromkeys(
        ("hydropathy_contrast", "hydropathy_pairing", "n_self_contacts", "n_sheet_bonds", "n_knobs"), 1
    ),
    **dict.fromkeys(("mean_gap", "separation", "tag_share", "charge_pairing"), -1),
    **dict.fromkeys(("flatness", "width", "circularity", "helix_share", "arm_share", "fragmentation"), 0),
    **dict.fromkeys(("n_swapped_residues", "surface_apolar_share"), 0),
    "n_patches": -1,
    "on_twofold_axis": 1,
    "conservation": 1,
}
CONTEXT_FEATURES = {
    **dict.fromkeys(("pair_log_odds", "avidity_gain", "log_avidity", "builds_finite_parts", "rotational"), 1),
    **dict.fromkeys(("joins_proteins", "covalent", "share_of_chains", "log_copies", "bridging_metal"), 1),
    **dict.fromkeys(("same_protein", "with_own_copy", "with_peptide", "link_log_odds", "in_larger_host"), 0),
    **dict.fromkeys(("rival_log_odds", "in_no_candidate", "base_log_odds"), 0),
    "root_ligand_area": 1,
}
# With the weights that hold where the labels say nothing.
CANDIDATE_FEATURES = {
    "log_chance": 1.0,
    "uneven": -2.0,
    **dict.fromkeys(("n_proteins_apart", "buried_percent", "energy_per_subunit", "log_subunits"), 0.0),
    **dict.fromkeys(("lacks_symmetry", "higher_symmetry", "oligomer", "n_protein_links"), 0.0),
}
PAIR_TREES = {
    "max_iter": 150,
    "learning_rate": 0.1,
    "max_leaf_nodes": 8,
    "max_features": 0.3,
    "l2_regularization": 5,
}
# Of the rows, this share loses its B-factors, and as many their alignment, so that both are optional.
HIDDEN_SHARE = 0.15

# The many tiny contacts would only cost time.
PAIR_EXAMPLES = """
    SELECT entry_id, interface_id, biological, source,
        1 / count(*) OVER (PARTITION BY entry_id, type_id) AS share,
        interface_features.* EXCLUDE (entry_id, interface_id)
    FROM interface_features JOIN type_labels USING (entry_id, type_id)
    WHERE NOT alternatives AND NOT lacks_side_chains AND NOT incidental
        AND (area > 120 OR starts_with(entry_id, 'pair '))"""
# Pairs cut from their crystals have no context, and count only where there is nothing else.
CONTEXT_EXAMPLES = """
    SELECT * FROM type_features JOIN type_labels USING (entry_id, type_id)
    WHERE NOT impossible AND NOT incidental AND (NOT starts_with(entry_id, 'pair ')
        OR NOT EXISTS (FROM entries WHERE NOT starts_with(entry_id, 'pair ')))"""
CANDIDATE_EXAMPLES = """
    SELECT candidate_features.*, true_candidates.source IS NOT NULL AS right_one,
        min(true_candidates.source) OVER (PARTITION BY entry_id) AS entry_source
    FROM candidate_features LEFT JOIN true_candidates USING (entry_id, candidate_id)
    WHERE NOT impossible QUALIFY entry_source IS NOT NULL"""


def fit_predictions(chain: ModelChain, area_alone: bool = False) -> None:
    """`area_alone` is the baseline: the same candidates and verdicts, from each interface's area."""
    pair, context = ({"area": 1}, {"pair_log_odds": 1}) if area_alone else (PAIR_FEATURES, CONTEXT_FEATURES)
    candidate = {"log_chance": 1.0, "uneven": -2.0} if area_alone else CANDIDATE_FEATURES
    chain.judge("interface_features")
    chain.fit("biological", PAIR_EXAMPLES, partial(_fit_pairs, signs=pair))
    chain.judge("pair_scores", "type_features")
    chain.fit("context", CONTEXT_EXAMPLES, partial(_fit_context, signs=context))
    chain.judge("type_scores", "candidate_features")
    chain.fit("candidate", CANDIDATE_EXAMPLES, partial(_fit_candidates, start=candidate))
    chain.judge("predicted_assemblies", "interface_scores")


def _fit_pairs(rows: Arrays, signs: dict[str, int]) -> BoostedTrees:
    features = {name: rows[name] for name in signs}
    random = np.random.default_rng(0)
    for optional in B_FEATURES, ("conservation",):
        hidden = random.random(len(rows["share"])) < HIDDEN_SHARE
        features |= {name: np.where(hidden, np.nan, rows[name]) for name in optional if name in signs}
    weights = family_weights(rows, rows["source"]) * rows["share"]
    leaf_size = int(np.clip(len(weights) // 20, 1, 40))
    return fit_trees(features, rows["biological"], weights, signs, **PAIR_TREES, min_samples_leaf=leaf_size)


def _fit_context(rows: Arrays, signs: dict[str, int]) -> LogisticModel:
    """Linear, as trees measure no better here."""
    features = {name: rows[name].astype(float) for name in signs}
    return fit_logistic(
        features, rows["biological"], family_weights(rows, rows["source"]), signs=signs, clip=0
    )


def _fit_candidates(rows: Arrays, start: dict[str, float]) -> LogisticModel:
    weights = family_weights(rows, rows["entry_source"])
    return fit_choice(rows, rows["entry_id"], rows["right_one"], weights, start)
