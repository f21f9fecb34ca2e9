"""The accuracy of the held-out scores that a corpus holds, with intervals from resampling families."""

from typing import Any

import numpy as np

from ppiscale.models.crossval import Estimate, auc_interval, bootstrap, mean_interval
from ppiscale.training.corpus import Arrays, Corpus, select
from ppiscale.verdicts.thresholds import load_thresholds

type Report = dict[str, dict[str, Any]]

WEAK_KD = 1e-6  # molar
TARGET_PRECISION = 0.83
BEST = "(SELECT entry_id, candidate_id, subunits AS predicted FROM predicted_assemblies WHERE rank = 1)"
SIZES = {"": "true", ", monomers": "subunits = 1", ", dimers": "subunits = 2", ", larger": "subunits > 2"}
CUT_OUT = "SELECT 'pair ' || pair_id AS entry_id, 1 AS interface_id, biological FROM dimers"
TYPES = """SELECT entry_id, interface_id, biological FROM type_labels JOIN interfaces
    USING (entry_id, type_id)
    WHERE interface_id = type_id"""
INTERFACE_SETS = {
    "dimers cut from their crystals": CUT_OUT,
    "in_mirror dimers cut from their crystals": f"{CUT_OUT} WHERE in_mirror",
    "dimers in their lattices": "SELECT entry_id, interface_id, biological FROM dimers",
    "interfaces of MANY": "SELECT entry_id, interface_id, biological FROM many",
    "interface types of confirmed entries": f"{TYPES} AND source = 'confirmed'",
    "types between the proteins of complexes": (
        f"{TYPES} AND source = 'complex' AND NOT homomeric AND shorter_chain >= 30"
    ),
    "types with a peptide in complexes": (
        f"{TYPES} AND source = 'complex' AND NOT homomeric AND shorter_chain < 30"
    ),
}


def figures(corpus: Corpus) -> dict[str, Estimate]:
    return _interfaces(corpus) | _predictions(corpus) | _flags(corpus)


def published_answers(corpus: Corpus) -> Report:
    """PISA's and EPPIC's figures, under the titles of `figures`."""
    return {
        title: {
            peer: mean_interval(rows[f"{peer.lower()}_subunits"] == rows["subunits"], rows["family"])
            for peer in ("PISA", "EPPIC")
            if not np.isnan(rows[f"{peer.lower()}_subunits"]).any()
        }
        for title, rows in _counted(corpus).items()
    }


def calibration(corpus: Corpus) -> Report:
    rows = _rows(
        corpus,
        f"{TYPES} AND source IN ('confirmed', 'count', 'complex')",
        "JOIN interface_scores USING (entry_id, interface_id)",
    )
    bands = np.digitize(rows["p_biological"], [0.1, 0.3, 0.5, 0.7, 0.9])
    shares = {
        f"mean {band['p_biological'].mean():.2f}, {len(band['family'])} types": mean_interval(
            band["biological"], band["family"]
        )
        for number in np.unique(bands)
        for band in [select(rows, (bands == number) & ~np.isnan(rows["p_biological"]))]
        if len(band["family"])
    }
    return {"calibration in lattices: share biological by p_biological": shares}


def _rows(corpus: Corpus, sql: str, joins: str = "") -> Arrays:
    return corpus.arrays(f"FROM ({sql}) {joins} JOIN folds USING (entry_id) ORDER BY ALL")


def _interfaces(corpus: Corpus) -> dict[str, Estimate]:
    found = {}
    for title, sql in INTERFACE_SETS.items():
        rows = _rows(corpus, sql, "JOIN interface_scores USING (entry_id, interface_id)")
        truth, called = rows["biological"], rows["log_odds"] >= 0
        if truth.any() and not truth.all():
            found[f"AUC, {len(truth)} {title}"] = auc_interval(rows["log_odds"], truth, rows["family"])
            for kind, among in ("biological", truth), ("crystal", ~truth):
                found[f"called biological, {among.sum()} {kind} among the {title}"] = _share(
                    called, among, rows
                )
    return found


def _counted(corpus: Corpus) -> dict[str, Arrays]:
    sets = {
        (name, size): _rows(corpus, f"FROM {table} WHERE {condition}", f"LEFT JOIN {BEST} USING (entry_id)")
        for name, table, sizes in (
            ("PiQSi", "piqsi_labels", SIZES),
            ("states", "states_labels", {"": "true"}),
        )
        for size, condition in sizes.items()
    }
    return {
        f"subunit count, {len(rows['family'])} of {name}{size}": rows
        for (name, size), rows in sets.items()
        if len(rows["family"])
    }


def _predictions(corpus: Corpus) -> dict[str, Estimate]:
    found = {
        title: mean_interval(rows["predicted"] == rows["subunits"], rows["family"])
        for title, rows in _counted(corpus).items()
    }
    for size, condition in SIZES.items():
        rows = corpus.arrays(
            f"""SELECT family, avg(is_right::INT) AS share FROM (
                SELECT entry_id, bool_or(list_contains(candidate_ids, candidate_id)
                    AND predicted = subunits) AS is_right
                FROM assemblies JOIN confirmed_labels USING (entry_id, subunits) JOIN {BEST} USING (entry_id)
                WHERE list_contains(assembly_ids, assembly_id) AND {condition} GROUP BY entry_id
            ) JOIN folds USING (entry_id) GROUP BY family ORDER BY family"""
        )
        if n := len(rows["family"]):
            found[f"best prediction is the confirmed assembly, {n} families{size}"] = mean_interval(
                rows["share"], rows["family"]
            )
    for kind, condition in ("complexes", "true"), ("weak complexes", f"kd_molar >= {WEAK_KD}"):
        rows = _rows(
            corpus,
            f"""SELECT entry_id, bool_or(list_has_any(chains, chains1)
                AND list_has_any(chains, chains2)) AS together
            FROM complexes_labels JOIN {BEST} USING (entry_id) JOIN candidate_parts
                USING (entry_id, candidate_id)
            WHERE {condition} GROUP BY entry_id""",
        )
        if n := len(rows["family"]):
            found[f"partners kept together, {n} {kind}"] = mean_interval(rows["together"], rows["family"])
    return found


def _flags(corpus: Corpus) -> dict[str, Estimate]:
    """An assembly that is not judged counts as not flagged."""
    rows = _rows(
        corpus,
        """SELECT assembly_labels.*, contested, subunits, coalesce(suspicion, 0) AS suspicion
            FROM assembly_labels
        JOIN assemblies USING (entry_id, assembly_id) JOIN (SELECT entry_id, assembly_id, suspicion
            FROM assembly_scores)
        USING (entry_id, assembly_id)""",
    )
    real = rows["origin"] == "real"
    sets = {
        "asymmetric units": rows["origin"] == "made",
        "confirmed assemblies": rows["origin"] == "confirmed",
        "labelled assemblies": real,
        "uncontested labelled assemblies": real & ~rows["contested"].astype(bool),
        "labelled monomers": real & (rows["subunits"] == 1),
    }
    found, threshold = {}, load_thresholds()["flag"].value
    for title, mask in sets.items():
        chosen = select(rows, mask)
        wrong, flagged = chosen["wrong"], chosen["suspicion"] >= threshold
        for kind, among in ("wrong", wrong), ("right", ~wrong):
            if among.any():
                found[f"flagged, {among.sum()} {kind} {title}"] = _share(flagged, among, chosen)
        if title.endswith("labelled assemblies") and wrong.any() and not wrong.all():
            found[f"precision, {title}"] = _share(wrong, flagged, chosen)
            found[f"AUC of suspicion, {title}"] = auc_interval(chosen["suspicion"], wrong, chosen["family"])
            found[f"recall at precision {TARGET_PRECISION}, {title}"] = _recall_at_precision(chosen)
    return found


def _share(of: np.ndarray, among: np.ndarray, rows: Arrays) -> Estimate:
    return (
        mean_interval(of[among], rows["family"][among]) if among.any() else Estimate(np.nan, np.nan, np.nan)
    )


def _recall_at_precision(rows: Arrays) -> Estimate:
    def recall(drawn: np.ndarray) -> float:
        _, rank = np.unique(-rows["suspicion"][drawn], return_inverse=True)
        hits, raised = np.bincount(rank, rows["wrong"][drawn]).cumsum(), np.bincount(rank).cumsum()
        return float(hits[hits >= TARGET_PRECISION * raised].max(initial=0) / max(hits[-1], 1))

    return bootstrap(recall, rows["family"])
