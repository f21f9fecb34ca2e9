"""The interfaces that pass the filters, and what else the store knows of their sequences."""

from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.dataset.settings import Settings
from ppiscale.errors import PpiscaleError
from ppiscale.export.targets import TABLES_READ
from ppiscale.history.reviews import add_reviews, review_files
from ppiscale.store.declare import TEXT, Record
from ppiscale.store.output import printable
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.views import Connection

SQL = Path(__file__).parent / "sql"
MAX_NEGATIVE = 0.1  # `p_biological` of a crystal contact
METHOD_NAMES = {"XRAY": "X-RAY", "EM": "ELECTRON MICROSCOPY", "CRYO-EM": "ELECTRON MICROSCOPY"}

ENTRIES_SQL = """
    CREATE TEMP TABLE chosen_entries AS SELECT entry_id, method, resolution, released FROM entries
    WHERE (status = 'ok' OR stale) AND coalesce(resolution <= $resolution, $resolution IS NULL)
        AND coalesce(released <= $released, $released IS NULL)
        AND (len($methods::TEXT[]) = 0
            OR list_bool_or([contains(upper(method), name) FOR name IN $methods::TEXT[]]))"""
# Working out the advice takes seconds, so it is read only where a curator has accepted some.
ADVISED_SQL = """
    CREATE TEMP TABLE advised AS SELECT entry_id, advice, type_ids
    FROM entry_verdicts JOIN candidates USING (entry_id, candidate_id) WHERE entry_id IN ({})"""
NO_ADVICE_SQL = "CREATE TEMP TABLE advised (entry_id TEXT, advice TEXT, type_ids INT[])"
ACCEPTED_SQL = "SELECT entry_id FROM reviews WHERE status = 'accepted' AND advice IS NOT NULL"


def connect(snapshot: Snapshot, coordinates: bool) -> Connection:
    """With only the views that a set needs, because opening some of them means computing them."""
    texts = [ENTRIES_SQL, *(path.read_text(encoding="utf-8") for path in SQL.iterdir())]
    texts += [ADVISED_SQL] if review_files(snapshot.location) else []
    connection = snapshot.connect(
        CATALOGUE.names_in(" ".join([*texts, *(TABLES_READ if coordinates else ())]))
    )
    add_reviews(connection, snapshot.location)
    return connection


def read_pool(connection: Connection, settings: Settings) -> list[Record]:
    """The biological interfaces, and the crystal contacts if asked for. Raises if there are none."""
    if not connection.sql("FROM interfaces LIMIT 1").fetchall():
        raise PpiscaleError("the store holds no interfaces, so there is no set to write")
    if not connection.sql("FROM interface_support LIMIT 1").fetchall():
        raise PpiscaleError("the store has no families: run it with the relatives stage on")
    if not connection.sql("FROM sequence_domains LIMIT 1").fetchall():
        raise PpiscaleError(
            "the store has no protein domains: `ppiscale run` brings an older store up to date"
        )
    methods = [METHOD_NAMES.get(name, name) for name in (text.strip().upper() for text in settings.methods)]
    filters = {"resolution": settings.max_resolution, "released": settings.released_until, "methods": methods}
    connection.execute(ENTRIES_SQL, filters)
    has_advice = connection.sql(f"{ACCEPTED_SQL} LIMIT 1").fetchall()
    connection.execute(ADVISED_SQL.format(ACCEPTED_SQL) if has_advice else NO_ADVICE_SQL)
    chosen = {"min_probability": settings.min_probability, "negatives": settings.negatives}
    rows = _records(connection, "pool.sql", chosen | {"max_negative": MAX_NEGATIVE})
    if not any(row["biological"] for row in rows):
        raise PpiscaleError(f"the filters leave no interface: {_why_empty(connection, settings)}")
    return rows


def read_sequences(connection: Connection, keys: Collection[str]) -> dict[str, str]:
    connection.register("sought", _id_table(keys))
    sql = "SELECT DISTINCT sequence_id, sequence FROM chains SEMI JOIN sought USING (sequence_id)"
    return dict(connection.sql(sql).fetchall())


def read_families(connection: Connection, keys: Collection[str]) -> list[tuple[str, str]]:
    """(sequence_id, family_id) for each domain of these sequences."""
    connection.register("sought", _id_table(keys))
    sql = (
        "SELECT sequence_id, family_id FROM sequence_domains WHERE sequence_id IN (FROM sought) ORDER BY ALL"
    )
    return connection.sql(sql).fetchall()


def add_unbound(connection: Connection, rows: list[Record], antibodies: Collection[str]) -> None:
    connection.register("sought", _id_table({row[f"sequence_id{side}"] for row in rows for side in (1, 2)}))
    connection.register("antibodies", _id_table(antibodies))
    found = {row["sequence_id"]: row for row in _records(connection, "unbound.sql", {})}
    for row in rows:
        for side in 1, 2:
            chain = found.get(row[f"sequence_id{side}"], {}).get("monomer" if row["homomeric"] else "apart")
            if chain and row["biological"] and chain["entry_id"] != row["entry_id"]:
                row[f"unbound_entry_id{side}"], row[f"unbound_chain{side}"] = chain.values()


def _records(connection: Connection, name: str, parameters: Record) -> list[Record]:
    sql = (SQL / name).read_text(encoding="utf-8")
    return connection.sql(sql, params=parameters).to_arrow_table().to_pylist()


def _id_table(keys: Collection[str]) -> pa.Table:
    return pa.table({"sequence_id": pa.array(list(keys), TEXT)})


def _why_empty(connection: Connection, settings: Settings) -> str:
    if n_entries := len(connection.sql("SELECT entry_id FROM chosen_entries").fetchall()):
        return (
            f"none in the {n_entries:,} entries that pass has a probability of {settings.min_probability:g}"
        )
    methods, resolution, released = connection.sql(
        "SELECT string_agg(DISTINCT method, ', ' ORDER BY method), min(resolution), min(released) "
        "FROM entries"
    ).fetchall()[0]
    return printable(
        f"no entry passes. The store's methods are {methods or 'unknown'}, its best resolution is "
        f"{resolution or 'unknown'}, and its earliest release is {released or 'unknown'}"
    )
