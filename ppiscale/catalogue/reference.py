"""Generates schemas/*.json and docs/tables.md. Run `python -m ppiscale.catalogue.reference`."""

import json
from collections.abc import Sequence
from pathlib import Path

from ppiscale.catalogue.declared import TABLES, VIEWS
from ppiscale.history.reviews import REVIEW_TABLES
from ppiscale.store.declare import Table, View
from ppiscale.store.sqltext import type_name
from ppiscale.verdicts.thresholds import load_thresholds

INTRODUCTION = """\
# Tables and views

Generated from the declarations in the code by `python -m ppiscale.catalogue.reference`.
`schemas/` holds the same as JSON, and DuckDB shows it as column comments.

Tables hold what was measured. Views judge it when they are read, so a new threshold or model rereads no
structure. What cannot be computed is NULL. In SQL, `pdb_id('1UBY')` gives `pdb_00001uby`.
"""

WORKING = """\
## Working tables

The steps between the measurements and the verdicts, and the history of the runs. They can be queried like the
main tables.
"""

THRESHOLDS = """\
### thresholds

One row per threshold, with its `name`, the `value` in force, its `default_value` and its `meaning`.
Override one with `--threshold NAME=VALUE`, under `[thresholds]` in a job file, or with `thresholds=` in
Python. In SQL, `threshold('NAME')` gives the value.
"""


def generated_files() -> dict[str, str]:
    """Each file's text, by its path in the checkout."""
    tables = sorted([*TABLES.values(), *VIEWS.values(), *REVIEW_TABLES], key=lambda table: table.name)
    main, working = ([table for table in tables if table.main is wanted] for wanted in (True, False))
    thresholds = [
        (f"`{name}`", f"{item.default:g}", item.meaning) for name, item in load_thresholds().items()
    ]
    page = [
        INTRODUCTION,
        "## Main tables\n",
        _index(main),
        *map(_section, main),
        THRESHOLDS,
        _markdown(("name", "default", "meaning"), thresholds),
        WORKING,
        _index(working),
        *map(_section, working),
    ]
    return {"docs/tables.md": "\n".join(page)} | {
        f"schemas/{table.name}.json": _schema(table) for table in tables
    }


def _index(tables: Sequence[Table]) -> str:
    rows = [(f"[{table.name}](#{table.name})", _kind(table), table.one_row_per) for table in tables]
    return _markdown(("name", "kind", "one row per"), rows)


def _kind(table: Table) -> str:
    return "table" if not isinstance(table, View) else "cached view" if table.cached else "view"


def _schema(table: Table) -> str:
    columns = [
        {"name": column.name, "type": type_name(column.type), "unit": column.unit, "meaning": column.meaning}
        for column in table.columns
    ]
    schema = {"name": table.name, "kind": _kind(table), "one_row_per": table.one_row_per, "columns": columns}
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


def _section(table: Table) -> str:
    rows = [(f"`{c.name}`", type_name(c.type), c.unit or "", c.meaning) for c in table.columns]
    heading = f"### {table.name}\n\nA {_kind(table)} with one row per {table.one_row_per}.\n\n"
    return heading + _markdown(("column", "type", "unit", "meaning"), rows)


def _markdown(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


if __name__ == "__main__":
    for old in Path("schemas").glob("*.json"):
        old.unlink()
    for name, text in generated_files().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
