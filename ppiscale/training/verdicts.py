"""Fit `suspicion`, and score verdicts and predicted assemblies through the product's own SQL."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory, open_store
from ppiscale.errors import PpiscaleError
from ppiscale.models.crossval import auc_interval, bootstrap, mean_interval, splits
from ppiscale.models.labels import Labels, read_labels
from ppiscale.models.logistic import LogisticModel, fit_logistic, sigmoid
from ppiscale.training.corpus import Arrays, as_arrays, entry_ids, select

# Nothing that names an assembly's size is here: the labels' share of wrong monomers is not the archive's.
SUSPICION_SIGNS = {"doubt": 1, "contested": 1}


class Judge:
    """The mirror's tables, judged with given log-odds in place of the shipped model's."""

    def __init__(self, store: Path, interfaces: Arrays, log_odds: np.ndarray) -> None:
        with open_store(store) as connection:
            names = ("entries", "chains", "interfaces", "assemblies", "candidates")
            self.tables = {name: connection.table(name).to_arrow_table() for name in names}
        keys = {name: interfaces[name] for name in ("entry_id", "interface_id", "type_id")}
        self.tables["interface_scores"] = pa.table(
            keys | {"log_odds": log_odds, "p_biological": sigmoid(log_odds)}
        )
        self.family_of = dict(zip(interfaces["entry_id"], interfaces["family"], strict=True))

    def query(self, sql: str, models_dir: str | None = None) -> Arrays:
        with connect_in_memory(self.tables, models_dir=models_dir) as connection:
            return as_arrays(connection.sql(sql).to_arrow_table())

    def labelled(self, path: Path, required: tuple[str, ...]) -> tuple[Labels, Arrays]:
        labels = read_labels(path, ("pdb_id", *required))
        entries = entry_ids(labels, self.tables["entries"]["entry_id"].to_pylist())
        families = [self.family_of.get(entry, entry) for entry in entries]
        return labels, {"entry_id": np.array(entries, object), "family": np.array(families, object)}

    def assemblies(self, path: Path) -> Arrays:
        """The labelled assemblies, with their evidence."""
        labels, rows = self.labelled(path, ("assembly_id", "wrong"))
        wrong = labels.booleans("wrong")
        if wrong.all() or not wrong.any():
            raise PpiscaleError(f"{path}: every assembly has the same label; both classes are needed")
        evidence = self.query(
            """SELECT entry_id, assembly_id, subunits, doubt, contested FROM assemblies
            JOIN assembly_evidence USING (entry_id, assembly_id) ORDER BY ALL"""
        )
        place = {
            key: row
            for row, key in enumerate(zip(evidence["entry_id"], evidence["assembly_id"], strict=True))
        }
        keys = list(zip(rows["entry_id"], labels.texts("assembly_id"), strict=True))
        for line, key in zip(labels.lines, keys, strict=True):
            if key not in place:
                raise PpiscaleError(f"{path}, line {line}: {key[0]} has no assembly {key[1]!r}")
        order = np.array([place[key] for key in keys])
        return select(evidence, order) | rows | {"wrong": wrong, "row": order}

    def held_out_suspicion(self, assemblies: Arrays, fold_of: Mapping[str, int]) -> np.ndarray:
        """Zero where the verdict abstains, as a curator would never see it."""
        suspicion = np.empty(len(assemblies["wrong"]))
        for train, test in splits(np.array([fold_of.get(family, 0) for family in assemblies["family"]])):
            with TemporaryDirectory() as folder:
                fit_suspicion(select(assemblies, train)).save(Path(folder) / "suspicion.json")
                scores = self.query(
                    "SELECT suspicion FROM assembly_scores ORDER BY entry_id, assembly_id", folder
                )
            suspicion[test] = np.nan_to_num(scores["suspicion"][assemblies["row"][test]])
        return suspicion

    def states(self, path: Path) -> dict[str, Any]:
        """How often the best candidate has the true number of subunits, beside any published answers."""
        labels, rows = self.labelled(path, ("subunits",))
        best = self.query("SELECT entry_id, subunits FROM predicted_assemblies WHERE rank = 1")
        predicted = dict(zip(best["entry_id"], best["subunits"], strict=True))
        truth = labels.numbers("subunits")
        answers = {"ppiscale": np.array([predicted.get(entry, 0) for entry in rows["entry_id"]])}
        report = {f"all {len(truth)} entries": mean_interval(answers["ppiscale"] == truth, rows["family"])}
        answers |= {
            peer: labels.numbers(f"{peer}_subunits", 0)
            for peer in ("pisa", "eppic")
            if f"{peer}_subunits" in labels
        }
        shared = np.all([answer > 0 for answer in answers.values()], axis=0)
        if len(answers) > 1 and shared.any():
            for name, answer in answers.items():
                report[f"{name}, {shared.sum()} shared"] = mean_interval(
                    (answer == truth)[shared], rows["family"][shared]
                )
        return report


def fit_suspicion(assemblies: Arrays) -> LogisticModel:
    features = {name: assemblies[name].astype(float) for name in SUSPICION_SIGNS}
    return fit_logistic(features, assemblies["wrong"], signs=SUSPICION_SIGNS, clip=0)


def flag_report(assemblies: Arrays, suspicion: np.ndarray, threshold: float) -> dict[str, Any]:
    wrong, families, flagged = assemblies["wrong"], assemblies["family"], suspicion >= threshold

    def share(of: np.ndarray, among: np.ndarray) -> Any:
        def statistic(rows: np.ndarray) -> float:
            return float(of[rows][among[rows]].mean()) if among[rows].any() else float("nan")

        return bootstrap(statistic, families) if among.any() else None

    return {
        "AUC": auc_interval(suspicion, wrong, families),
        "precision": share(wrong, flagged),
        "recall": share(flagged, wrong),
        "right monomers flagged": share(flagged, ~wrong & (assemblies["subunits"] == 1)),
    }
