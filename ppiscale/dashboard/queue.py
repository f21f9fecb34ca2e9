"""The queue of entries as the address asks for it: searched, filtered and sorted in SQL."""

from typing import Any

from flask import abort, request

from ppiscale.dashboard.context import PAGE_SIZE, number_argument, snapshot_index
from ppiscale.dashboard.search import parse_search
from ppiscale.store.declare import Record

# A curator may also decide on an entry that has no flag.
STATUSES = {
    "open": "status IN ('open', 'reopened') AND {listed}",
    "reopened": "status = 'reopened' AND {listed}",
    "accepted": "status = 'accepted'",
    "dismissed": "status = 'dismissed'",
    "any": "{listed}",
}
CHOICES = ("kind", "determined_by")
BOUNDS = {
    "min": ("Suspicion from", "suspicion >=", 1),
    "max": ("Suspicion up to", "suspicion <=", 1),
    "resolution_from": ("Resolution from", "resolution >=", 1000),
    "resolution_below": ("Resolution better than", "resolution <", 1000),
    "year_from": ("Released from", "year >=", 9999),
    "year_to": ("Released up to", "year <=", 9999),
    "run_from": ("Flagged in runs from", "run >=", 10**9),
    "run_to": ("Flagged in runs up to", "run <=", 10**9),
}
"""Each bound's label, comparison and highest value."""
SORTS = ("entry_id", "suspicion", "kind", "determined_by", "resolution", "year", "run")
DEFAULT_SORT = "-suspicion"
COLUMNS = (
    *("entry_id", "flagged", "suspicion", "kind", "advice", "flagged_assembly_ids", "title", "determined_by"),
    *("year", "resolution", "run", "entry_status", "message", "status", "note", "reviewer", "decided"),
)
REVIEWED = """(
    SELECT listing.*, coalesce(status, 'open') AS status, decisions.* EXCLUDE (entry_id, status)
    FROM listing LEFT JOIN decisions USING (entry_id))"""


class Queue:
    """An entry's page carries the same arguments, to lead on through the list that it was opened from."""

    def __init__(self, arguments: Record | None = None) -> None:
        """`arguments` stand in for those of the request, but for its bounds."""
        asked = request.args.to_dict(flat=False) if arguments is None else arguments
        self.chosen: dict[str, Any] = {
            name: texts if name in CHOICES else texts[-1]
            for name in ("q", "status", "show", "sort", *CHOICES, *BOUNDS)
            if (texts := [text.strip() for text in asked.get(name, ()) if text.strip()])
        }
        self.sort = self.chosen.get("sort", DEFAULT_SORT)
        self.status = self.chosen.get("status", "open")
        if self.status not in STATUSES:
            abort(400, f"status must be one of {', '.join(STATUSES)}.")
        if (column := self.sort.removeprefix("-")) not in SORTS:
            abort(400, f"sort must be one of {', '.join(SORTS)}, with a leading minus for descending.")
        self.order = f"{column} {'DESC' if column != self.sort else ''} NULLS LAST, place"

        unflagged_too = self.chosen.get("show") == "all" or "min" in self.chosen
        conditions = [STATUSES[self.status].format(listed="true" if unflagged_too else "flagged")]
        self.values: dict[str, Any] = {}
        for name in filter(self.chosen.get, CHOICES):
            conditions.append(f"list_contains(${name}, {name})")
            self.values[name] = self.chosen[name]
        for name in filter(self.chosen.get, BOUNDS):
            label, comparison, highest = BOUNDS[name]
            conditions.append(f"{comparison} ${name}")
            self.values[name] = number_argument(name, 0, highest, label)
        self.search = parse_search(self.chosen["q"]) if "q" in self.chosen else None
        if self.search:
            conditions.append(self.search.condition)
            self.values |= self.search.values
        self.condition = " AND ".join(conditions)

    def counts(self) -> Record:
        return self._ask("count(*) AS total, count(*) FILTER (flagged) AS flagged", self.condition)[0]

    def rows(
        self, limit: int | None = None, offset: int = 0, columns: str = ", ".join(COLUMNS)
    ) -> list[Record]:
        window = "" if limit is None else f"LIMIT {limit} OFFSET {offset}"
        return self._ask(columns, f"{self.condition} ORDER BY {self.order} {window}")

    def offset(self) -> int:
        """Where the page starts. It is tied to an entry, as every decision shifts the list of open ones."""
        if after := request.args.get("after"):
            return self._count_up_to(after)
        if before := request.args.get("before"):
            return max(0, self._count_up_to(before, "place <> $place") - PAGE_SIZE)
        return 0

    def next_open(self, entry_id: str) -> str | None:
        """The next entry that awaits review, starting over at the top when none follows."""
        is_open = "status IN ('open', 'reopened')"
        waiting = f"{self.condition} AND {is_open} AND entry_id <> $anchor"
        for offset in self._count_up_to(entry_id, f"{is_open} AND place <> $place"), 0:
            rest = f"{waiting} ORDER BY {self.order} LIMIT 1 OFFSET {offset}"
            if found := self._ask("entry_id", rest, anchor=entry_id):
                return found[0]["entry_id"]
        return None

    def others(self, limit: int) -> tuple[list[Record], int]:
        """The first entries that the search finds but the list lacks, and how many there are."""
        assert self.search
        lacking = f"{self.search.condition} AND NOT coalesce({self.condition}, false)"
        first = f"{lacking} ORDER BY NOT ends_with(entry_id, lower($q)), place LIMIT {limit}"
        rows = self._ask(", ".join(COLUMNS), first, q=self.chosen["q"])
        return rows, len(rows) if len(rows) < limit else self._ask("count(*) AS n", lacking)[0]["n"]

    def _count_up_to(self, anchor: str, counted: str = "true") -> int:
        """How many of the listed entries come no later than `anchor`, which need not be one."""
        column = self.sort.removeprefix("-")
        of_anchor = f"SELECT {column} AS value, place FROM listing WHERE entry_id = $anchor"
        if not (found := snapshot_index().rows(of_anchor, anchor=anchor)):
            return 0
        no_later = f"""if({column} IS NOT DISTINCT FROM $value, place <= $place,
            coalesce({column} {"<" if column == self.sort else ">"} $value, $value IS NULL))"""
        condition = f"{self.condition} AND {counted} AND {no_later}"
        return self._ask("count(*) AS n", condition, **found[0])[0]["n"]

    def _ask(self, columns: str, rest: str, **values: Any) -> list[Record]:
        return snapshot_index().rows(
            f"SELECT {columns} FROM {REVIEWED} WHERE {rest}", **self.values, **values
        )
