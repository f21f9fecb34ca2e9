"""A set of declared tables and views: each view's SQL, what it reads, and when its stored rows are stale.

`<view>.sql` holds one SELECT, whose columns are cast to the declared types. In it, `threshold('name')` is a
threshold, `${name.sql}` is that file of the same folder, and any other `${name}` is a constant or the
log-odds of a fitted model.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ppiscale.store.declare import Table, View
from ppiscale.store.sqltext import select_list

SLOT = re.compile(r"\$\{(\w+)\}")
INCLUDED_FILE = re.compile(r"\$\{(\w+\.sql)\}")

type ModelsFolder = str | Path | None
"""A folder whose fitted models replace the shipped ones."""


class Threshold(NamedTuple):
    value: float
    default: float
    meaning: str


class Catalogue:
    def __init__(
        self,
        declared: Iterable[Table],
        fill_slot: Callable[[str, ModelsFolder], str],
        thresholds: Callable[[Mapping[str, float] | None, ModelsFolder], dict[str, Threshold]],
    ) -> None:
        self.declared = {table.name: table for table in declared}
        self.tables = {name: table for name, table in self.declared.items() if not isinstance(table, View)}
        self.views = {name: view for name, view in self.declared.items() if isinstance(view, View)}
        self.cached_views = [name for name, view in self.views.items() if view.cached]
        self._upstream: dict[str, tuple[str, ...]] = {}
        self.fill_slot, self.thresholds = fill_slot, thresholds

    def view_sql(self, name: str, models_dir: ModelsFolder = None) -> str:
        """A view's SELECT with its constants and models filled in."""
        return SLOT.sub(lambda slot: self.fill_slot(slot[1], models_dir), self._template(name))

    def names_in(self, sql: str) -> list[str]:
        """The declared tables and views that a query mentions, in any role."""
        words = set(re.findall(r"\w+", sql.lower()))
        return [name for name in self.declared if name in words]

    def reads(self, name: str) -> list[str]:
        """The tables and views that a view selects from. A table reads none."""
        if name not in self.views:
            return []
        return [other for other in self.names_in(_selected_from(self._template(name))) if other != name]

    def upstream(self, name: str) -> list[str]:
        """Everything that a view reads, directly or not, each after what it reads itself."""
        if name not in self._upstream:
            found = (found for other in self.reads(name) for found in (*self.upstream(other), other))
            self._upstream[name] = tuple(dict.fromkeys(found))
        return list(self._upstream[name])

    def signature(self, name: str, models_dir: ModelsFolder) -> str:
        """A hash that changes with the SQL, the models or the columns of a view, or of any view under it."""
        views = [self.views[other] for other in (*self.upstream(name), name) if other in self.views]
        text = "".join(select_list(view.columns) + self.view_sql(view.name, models_dir) for view in views)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def _template(self, name: str) -> str:
        return read_sql(self.views[name].folder / f"{name}.sql")


@cache
def read_sql(path: Path) -> str:
    """A file's SQL without its comments, and with the files that it includes."""
    text = re.sub(r"('[^']*')|--[^\n]*", lambda match: match[1] or "", path.read_text(encoding="utf-8"))
    return INCLUDED_FILE.sub(lambda slot: read_sql(path.with_name(slot[1])), text.strip().removesuffix(";"))


@cache
def _selected_from(template: str) -> str:
    """Only what follows FROM or JOIN, since a column can have a table's name, as `chains` does."""
    return " ".join(re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", template))
