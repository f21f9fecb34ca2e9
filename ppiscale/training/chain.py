"""Fits the models one after another, each on what the earlier ones say of families that they never saw.

Every score comes from the product's own SQL. Each fold has a folder of models fitted without it.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE, TABLES, VIEWS
from ppiscale.models.load import Model
from ppiscale.training.corpus import Arrays, Corpus, select


class ModelChain:
    def __init__(self, corpus: Corpus, scratch: Path, replaced: dict[str, str] | None = None) -> None:
        """`replaced` gives a query to stand in for some of the measured tables."""
        self.corpus = corpus
        self.folds = np.unique(corpus.arrays("SELECT fold FROM folds")["fold"]).tolist()
        self.folders = {fold: scratch / f"without-fold-{fold}" for fold in self.folds}
        for folder in self.folders.values():
            folder.mkdir(parents=True, exist_ok=True)
        present = set(corpus.arrays("SHOW TABLES")["name"]) & TABLES.keys()
        sources = {name: name for name in present if TABLES[name].key == "entry_id"} | (replaced or {})
        self.tables = {
            fold: {name: self._rows_of(fold, source) for name, source in sources.items()}
            for fold in self.folds
        }
        self.examples: dict[str, tuple[Arrays, Callable[[Arrays], Model]]] = {}

    def fit(self, name: str, examples: str, fit: Callable[[Arrays], Model]) -> None:
        """Give each fold the model `name`, fitted on the other folds' rows of the query `examples`."""
        rows = self.corpus.arrays(f"SELECT * FROM ({examples}) JOIN folds USING (entry_id) ORDER BY ALL")
        self.examples[name] = rows, fit
        for fold, folder in self.folders.items():
            fit(select(rows, rows["fold"] != fold)).save(folder / f"{name}.json")

    def final_models(self) -> dict[str, Model]:
        return {name: fit(rows) for name, (rows, fit) in self.examples.items()}

    def judge(self, *views: str) -> None:
        """Compute views with each fold's own models, and make them tables of the corpus."""
        for view in views:
            for fold, tables in self.tables.items():
                tables.pop(view, None)
                given = {name: tables[name] for name in CATALOGUE.upstream(view) if name in tables}
                with connect_in_memory(given, models_dir=self.folders[fold], views=[view]) as connection:
                    tables[view] = connection.table(view).to_arrow_table()
            self.corpus.connection.register(
                view, pa.concat_tables(tables[view] for tables in self.tables.values())
            )

    def judge_all(self) -> None:
        """With the models that the folders already hold."""
        self.judge(
            *(name for name in CATALOGUE.upstream("assembly_scores") if name in VIEWS), "assembly_scores"
        )

    def _rows_of(self, fold: int, source: str) -> pa.Table:
        sql = f"FROM {source} WHERE entry_id IN (SELECT entry_id FROM folds WHERE fold = {fold})"
        return self.corpus.connection.sql(sql).to_arrow_table()
