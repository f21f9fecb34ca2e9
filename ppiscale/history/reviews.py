"""Curators' decisions on flags.

Each decision is one immutable JSON file in `reviews/`, outside the manifest. Writers therefore need no
lock, and neither a run nor compaction can lose one. In format 1 a decision is on one assembly. Since
format 2 it is on an entry: it names the assemblies that it holds for, and replaces all earlier ones.
"""

import json
import re
import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import pyarrow as pa

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.stages.geometry.tables.columns import ASSEMBLY_ID
from ppiscale.store.declare import ENTRY_ID, TEXT, TIMESTAMP, Column, Record, Table
from ppiscale.store.location import Location, StoreError
from ppiscale.store.views import Connection

FORMAT = 2
FOLDER = "reviews"
DECISIONS = ("accepted", "dismissed", "open")
MAX_NOTE, MAX_REVIEWER = 10_000, 200  # characters
MENTIONS = re.compile(r"\b(reviews|review_log)\b", re.IGNORECASE)

REVIEW_LOG = Table(
    "review_log",
    "decision ever made and assembly that it holds for",
    (
        ENTRY_ID,
        ASSEMBLY_ID,
        Column("decision", TEXT, "`accepted` (the assembly is wrong), `dismissed` or `open` (undone)."),
        Column("note", TEXT, "The curator's note."),
        Column("reviewer", TEXT, "The name that the curator gave."),
        Column("decided", TIMESTAMP, "When, in UTC."),
        Column("annotation", TEXT, "Hash of the entry's deposited assemblies as the curator saw them."),
        Column("scope", TEXT, "`entry`, or `assembly` for a decision of format 1, made on that one alone."),
        Column("advice", TEXT, "The entry's advice as the curator saw it; NULL if it was not flagged."),
    ),
)
REVIEWS = Table(
    "reviews",
    "reviewed assembly, with its latest decision",
    (
        *REVIEW_LOG.columns,
        Column("status", TEXT, "The decision, or `reopened` if the entry's annotation has changed since."),
    ),
    main=True,
)
REVIEW_TABLES = (REVIEWS, REVIEW_LOG)

# Only what the depositor claims enters the hash, so a new model or new coordinates reopen nothing.
# Stored decisions hold these hashes: a change here needs a new FORMAT.
ANNOTATIONS_SQL = """
    SELECT entry_id, md5(string_agg(claim, ';' ORDER BY assembly_id)) AS annotation
    FROM (
        SELECT entry_id, assembly_id, concat_ws('|', assembly_id, determined_by, n_nucleic_acids,
            array_to_string(chains, ','), array_to_string([round(10 * x)::BIGINT FOR x IN transforms], ',')
        ) AS claim
        FROM assemblies WHERE {where})
    GROUP BY entry_id"""


def reviews_sql(annotations: str) -> str:
    """The SELECT of `reviews`, given a relation with each reviewed entry's present annotation."""
    return f"""
        SELECT latest.*,
            CASE WHEN decision = 'open' OR latest.annotation = present.annotation THEN decision
                 ELSE 'reopened' END AS status
        FROM (
            FROM review_log
            QUALIFY row_number() OVER (PARTITION BY entry_id, assembly_id ORDER BY decided DESC, decision) = 1
                AND decided >= coalesce(
                    max(decided) FILTER (scope = 'entry') OVER (PARTITION BY entry_id), decided)
        ) latest
        LEFT JOIN {annotations} present USING (entry_id)"""


def add_reviews(connection: Connection, location: Location) -> None:
    """Create `review_log` and `reviews` in a connection that has `assemblies`."""
    load_reviews(connection, location, review_files(location))
    annotations = ANNOTATIONS_SQL.format(where="entry_id IN (SELECT entry_id FROM review_log)")
    connection.execute(f"CREATE VIEW reviews AS {reviews_sql(f'({annotations})')}")


def review_files(location: Location) -> list[str]:
    return [name for name in location.sizes(FOLDER) if re.fullmatch(rf"{FOLDER}/[^.][^/]*\.json", name)]


def load_reviews(connection: Connection, location: Location, names: Iterable[str]) -> dict[str, str]:
    """Append these files to `review_log`, which is created if need be. Returns the damaged ones."""
    rows, damaged = read_reviews(location, names)
    connection.register("review_rows", pa.Table.from_pylist(rows, REVIEW_LOG.schema))
    connection.execute(
        "CREATE TABLE IF NOT EXISTS review_log AS FROM review_rows LIMIT 0;"
        "INSERT INTO review_log FROM review_rows"
    ).fetchall()
    connection.unregister("review_rows")
    return damaged


def write_review(
    location: Location,
    entry_id: str,
    assembly_ids: Sequence[str],
    annotation: str,
    decision: str,
    note: str = "",
    reviewer: str = "",
    advice: str | None = None,
) -> str:
    """Record a decision, and return the name of its file."""
    if decision not in DECISIONS:
        raise PpiscaleError(f"a decision is one of {', '.join(DECISIONS)}, not {decision!r}")
    if len(note) > MAX_NOTE or len(reviewer) > MAX_REVIEWER:
        raise PpiscaleError(f"a note holds up to {MAX_NOTE:,} characters, and a name up to {MAX_REVIEWER}")
    now = datetime.now(UTC)
    record = {
        "format": FORMAT,
        "entry_id": entry_id,
        "assembly_ids": list(assembly_ids),
        "decision": decision,
        "note": note.replace("\r\n", "\n").strip() or None,
        "reviewer": reviewer.strip() or None,
        "decided": now.isoformat(),
        "annotation": annotation,
        "advice": advice,
    }
    name = f"{FOLDER}/{now:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:12]}.json"
    location.write(name, json.dumps(record, indent=1).encode())
    return name


def read_reviews(location: Location, names: Iterable[str]) -> tuple[list[Record], dict[str, str]]:
    """The rows of `review_log` in these files, and what is wrong with each file that holds none."""
    rows, damaged = [], {}
    for name in names:
        try:
            rows += _read(location, name)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            damaged[name] = f"not a review ({type(error).__name__}: {one_line(error)})"
        except StoreError as error:
            if not location.is_local:  # the server's fault, and not the file's
                raise
            damaged[name] = str(error)
    return rows, damaged


def _read(location: Location, name: str) -> list[Record]:
    if not (data := location.read(name)):
        raise ValueError("the file is empty")
    record = json.loads(data)
    if record["format"] > FORMAT:
        raise ValueError(f"its format {record['format']} needs a newer ppiscale")
    if record["format"] == 1:
        return [_row(record | {"scope": "assembly", "advice": None})]
    if not isinstance(ids := record["assembly_ids"], list) or not ids:
        raise ValueError("it names no assembly")
    return [_row(record | {"scope": "entry", "assembly_id": assembly_id}) for assembly_id in ids]


def _row(record: Record) -> Record:
    row = {column.name: record[column.name] for column in REVIEW_LOG.columns}
    if not all(isinstance(value, str | None) for value in row.values()):
        raise TypeError("its fields must be text")
    if row["decision"] not in DECISIONS or not row["entry_id"] or not row["assembly_id"]:
        raise ValueError("it names no decision on an assembly")
    "".join(filter(None, row.values())).encode()  # JSON can hold half a character, and Arrow cannot
    return row | {"decided": datetime.fromisoformat(row["decided"]).astimezone(UTC).replace(tzinfo=None)}
