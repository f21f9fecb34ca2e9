"""Fits `suspicion` at the archive's own rate of errors, and then the weight of the relatives."""

import numpy as np

from ppiscale.models.logistic import LogisticModel, fit_logistic, sigmoid
from ppiscale.store.catalogue import read_sql
from ppiscale.training.chain import ModelChain
from ppiscale.training.corpus import Arrays, Corpus
from ppiscale.training.made_errors import MADE_SUFFIX
from ppiscale.training.weights import family_weights
from ppiscale.verdicts.tables.features import SQL

# Nothing that names an assembly's size is here: the labels' share of wrong monomers is not the archive's.
SIGNS = {"doubt": 1, "contested": 1, "outside_candidates": 0, "cites_experiment": -1, "is_asymmetric_unit": 1}
# 10-15% of the archive's annotations are wrong or ambiguous. Real errors and made ones share that equally.
ERROR_RATE = 0.125
# Each threshold, with the only direction in which it may move the odds.
RELATIVES_ODDS = {
    "agreement": ("relatives_odds", -1, "Agreement with relatives"),
    "backing": ("relatives_backing_odds", 1, "Leaving out an interface that relatives back"),
    "absence": ("relatives_absence_odds", 1, "Depending on an interface that the protein's other forms lack"),
}

# `made` rows declare their asymmetric unit. A confirmed entry that already does is its own made row.
ASSEMBLY_LABELS = f"""
    CREATE OR REPLACE TABLE assembly_labels AS
    WITH confirmed AS (
        SELECT entry_id, assembly_id, is_asymmetric_unit
        FROM assemblies JOIN confirmed_labels USING (entry_id, subunits)
            WHERE list_contains(assembly_ids, assembly_id)
    )
    SELECT entry_id, assembly_id, wrong, 'real' AS origin FROM assemblies_labels
    UNION ALL
    SELECT entry_id, assembly_id, false, 'confirmed' FROM confirmed
    UNION ALL
    SELECT assemblies.entry_id, assembly_id, NOT is_asymmetric_unit, 'made'
    FROM confirmed_labels labels JOIN assemblies ON assemblies.entry_id = labels.entry_id || '{MADE_SUFFIX}'
    UNION ALL
    SELECT entry_id, assembly_id, NOT is_asymmetric_unit, 'made' FROM confirmed
    WHERE entry_id || '{MADE_SUFFIX}' NOT IN (SELECT entry_id FROM entries)"""
EXAMPLES = """
    SELECT entry_id, assembly_id, wrong, origin, doubt, contested, outside_candidates, cites_experiment,
        is_asymmetric_unit
    FROM assembly_labels JOIN assembly_evidence USING (entry_id, assembly_id)
    JOIN (SELECT entry_id, assembly_id, contested FROM assemblies) USING (entry_id, assembly_id)
    WHERE abstention IS NULL AND defect IS NULL AND NOT is_shell AND (wrong OR origin <> 'made')"""


def fit_suspicion(chain: ModelChain) -> None:
    """Without labels of both kinds, the shipped model stays."""
    chain.corpus.connection.execute(ASSEMBLY_LABELS)
    chain.judge("assembly_evidence")
    if chain.corpus.count(f"(SELECT DISTINCT wrong FROM ({EXAMPLES}))") == 2:
        chain.fit("suspicion", EXAMPLES, _fit)
    chain.judge("assembly_options", "assembly_scores")


def fit_relatives(corpus: Corpus) -> dict[str, dict[str, float | str]]:
    """Each kind of evidence multiplies the odds by the factor that best corrects the held-out suspicion."""
    from scipy.optimize import brentq

    rows = corpus.arrays(
        f"""SELECT entry_id, family, wrong, origin, own_suspicion, relatives_evidence
        FROM ({EXAMPLES}) JOIN ({read_sql(SQL / "relatives_evidence.sql")}) USING (entry_id, assembly_id)
        JOIN folds USING (entry_id) WHERE origin <> 'made' ORDER BY ALL"""
    )
    if not rows["wrong"].any():
        return {}
    weights, own = family_weights(rows), np.log(rows["own_suspicion"] / (1 - rows["own_suspicion"]))

    def excess(shift: float, chosen: np.ndarray) -> float:
        """Zero at the likeliest shift, under a standard normal prior."""
        return float(weights[chosen] @ (sigmoid(own[chosen] + shift) - rows["wrong"][chosen]) + shift)

    def factor(kind: str, sign: int) -> float:
        shift = brentq(excess, -20, 20, (rows["relatives_evidence"] == kind,))
        return float(f"{np.exp(sign * max(sign * shift, 0)):.2g}")

    return {
        name: {
            "value": factor(kind, sign),
            "meaning": f"{words} multiplies the odds that an assembly is wrong by this.",
        }
        for kind, (name, sign, words) in RELATIVES_ODDS.items()
    }


def _fit(rows: Arrays) -> LogisticModel:
    weights, wrong = family_weights(rows), rows["wrong"]
    groups = [group for origin in ("real", "made") if (group := wrong & (rows["origin"] == origin)).any()]
    for group in groups:
        share = ERROR_RATE / (1 - ERROR_RATE) / len(groups)
        weights[group] *= share * weights[~wrong].sum() / weights[group].sum()
    return fit_logistic(
        {name: rows[name].astype(float) for name in SIGNS}, wrong, weights, signs=SIGNS, clip=0
    )
