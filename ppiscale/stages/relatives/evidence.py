"""Regroups the families' results by entry."""

from collections.abc import Mapping
from pathlib import Path

from ppiscale.stages.relatives.tables import INTERFACE_SUPPORT, SQL
from ppiscale.store.catalogue import read_sql
from ppiscale.store.declare import Table


def evidence_queries(further: Mapping[Table, Path]) -> dict[Table, str]:
    """Each table's query."""
    files = {INTERFACE_SUPPORT: SQL / "interface_support.sql", **further}
    return {table: read_sql(path) for table, path in files.items()}
