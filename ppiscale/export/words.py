"""How pages print ids, numbers and kinds."""

from typing import Any

MISSING = "–"


def short_id(entry_id: str) -> str:
    """1UBY for pdb_00001uby."""
    return entry_id[8:].upper() if entry_id.startswith("pdb_0000") and len(entry_id) == 12 else entry_id


def number(value: float | None, digits: int = 0) -> str:
    return MISSING if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def percent(share: float | None, digits: int = 0) -> str:
    return MISSING if share is None else f"{share:.{digits}%}"


def words(name: str | None) -> str:
    return (name or "unknown").replace("_", " ")


def blank_for_none(value: Any) -> Any:
    return "" if value is None else value


FILTERS = {"short_id": short_id, "number": number, "percent": percent, "words": words}
JINJA_OPTIONS: dict[str, Any] = {"finalize": blank_for_none, "trim_blocks": True, "lstrip_blocks": True}
