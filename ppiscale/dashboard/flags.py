"""The list of flags: searched, filtered and paged in SQL."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, abort, render_template, request

from ppiscale.dashboard.context import csv_download, number_argument, snapshot_index
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.export.summary import BREAKDOWNS
from ppiscale.names import extended_id
from ppiscale.store.declare import Record

PAGE_SIZE = 50
OTHER_MATCHES = 20
MAX_WORDS = 20
FACETS = (*BREAKDOWNS, "run")
STATUSES = {
    "open": "status IN ('open', 'reopened')",
    "reopened": "status = 'reopened'",
    "accepted": "status = 'accepted'",
    "dismissed": "status = 'dismissed'",
    "any": "true",
}
COLUMNS = (
    *("entry_id", "assembly_id", "suspicion", "kind", "reason", "deposited_as", "suggested"),
    *("title", "determined_by", "year", "resolution", "status", "note", "reviewer", "decided"),
)
REVIEWED = """(
    SELECT listing.*, coalesce(status, 'open') AS status, note, reviewer, decided
    FROM listing LEFT JOIN reviews USING (entry_id, assembly_id))"""

pages = Blueprint("flags", __name__)


class Filters:
    """The choices in a URL. An entry's page carries them too, to find the next flag of the same list."""

    def __init__(self, arguments: Mapping[str, str]) -> None:
        names = ("q", "status", "min", *FACETS)
        self.chosen = {name: text for name in names if (text := arguments.get(name, "").strip())}
        status = self.chosen.get("status", "open")
        if status not in STATUSES:
            abort(400, f"status must be one of {', '.join(STATUSES)}.")
        self.words = self.chosen.get("q", "").lower().split()
        if len(self.words) > MAX_WORDS:
            abort(400, f"A search takes up to {MAX_WORDS} words.")
        self.values: dict[str, Any] = {name: self.chosen[name] for name in FACETS if name in self.chosen}
        conditions = [STATUSES[status], *(f"{name} = ${name}" for name in self.values)]
        if "min" in self.chosen:
            self.values["min"] = number_argument("min")
        conditions.append("suspicion >= $min" if "min" in self.chosen else "flagged")
        self.search_values = {f"word{place}": word for place, word in enumerate(self.words)}
        self.search = " AND ".join(f"contains(search_text, ${name})" for name in self.search_values)
        if self.words:
            conditions.append(self.search)
            self.values |= self.search_values
        self.selection = f"FROM {REVIEWED} WHERE {' AND '.join(conditions)}"

    def count(self) -> int:
        return snapshot_index().rows(f"SELECT count(*) AS n {self.selection}", **self.values)[0]["n"]

    def rows(self, limit: int | None = None, offset: int = 0) -> list[Record]:
        window = "" if limit is None else f"LIMIT {limit} OFFSET {offset}"
        return snapshot_index().rows(
            f"SELECT {', '.join(COLUMNS)} {self.selection} ORDER BY place {window}", **self.values
        )

    def next_open(self, place: int) -> Record | None:
        """The next flag that awaits review, starting over at the top when none follows."""
        found = snapshot_index().rows(
            f"SELECT entry_id, assembly_id {self.selection} AND {STATUSES['open']} AND place <> $place "
            "ORDER BY place < $place, place LIMIT 1",
            **self.values,
            place=place,
        )
        return found[0] if found else None

    def other_entries(self) -> list[Record]:
        """Entries that the search finds but the list lacks, a sought id first."""
        return snapshot_index().rows(
            f"""SELECT entry_id, title, flagged FROM listing
            WHERE leads AND {self.search} AND entry_id NOT IN (SELECT entry_id {self.selection})
            ORDER BY entry_id <> $sought, entry_id LIMIT {OTHER_MATCHES + 1}""",
            **self.values,
            sought=extended_id(self.chosen["q"]),
        )


@pages.get("/flags")
def page() -> str | Response:
    filters = Filters(request.args)
    if "csv" in request.args:
        return csv_download("flags", filters.rows(), COLUMNS)
    total = filters.count()
    last = max(1, -(-total // PAGE_SIZE))
    number = min(max(1, int(number_argument("page") or 1)), last)
    others = filters.other_entries() if filters.words else []
    return render_template(
        "flags.html",
        flags=filters.rows(PAGE_SIZE, PAGE_SIZE * (number - 1)),
        chosen=filters.chosen,
        choices=choices_in(snapshot_index()) | {"status": list(STATUSES)},
        total=total,
        page=number,
        last_page=last,
        others=others[:OTHER_MATCHES],
        more_others=len(others) > OTHER_MATCHES,
    )


def choices_in(source: SnapshotIndex) -> dict[str, list[str]]:
    lists = ", ".join(f"list(DISTINCT {name}) FILTER ({name} IS NOT NULL) AS {name}" for name in FACETS)
    sql = f"SELECT {lists} FROM listing WHERE suspicion IS NOT NULL"
    (found,) = source.remember(sql, lambda: source.rows(sql))
    return {
        name: sorted(values or (), key=int, reverse=True) if name in ("year", "run") else sorted(values or ())
        for name, values in found.items()
    }
