import sys
from pathlib import Path

import click

from ppiscale.commands._options import models_option, optional_store_option, threshold_option, typed_store
from ppiscale.commands._quick import start_quickly
from ppiscale.errors import PpiscaleError
from ppiscale.store.output import printable
from ppiscale.urls import absolute, is_url

PROBLEMS_SHOWN = 10


@click.command("export")
@click.argument("entry", required=False, metavar="[FILE|ENTRY]")
@optional_store_option
@click.option("--interface", type=int, metavar="N", help="This interface of ENTRY; 1 is the largest.")
@click.option("--assembly", metavar="ID", help="This deposited assembly of ENTRY.")
@click.option("--predicted", type=int, metavar="RANK", help="This predicted assembly of ENTRY.  [default: 1]")
@click.option("--query", "sql", metavar="SQL", help="Every row of a query; `-` reads it from standard input.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default=".", help="The folder to write to."
)
@threshold_option
@models_option
def command(
    entry: str | None,
    store: str | None,
    sql: str | None,
    out: Path,
    thresholds: dict[str, float],
    models_dir: str | None,
    **chosen: int | str | None,
) -> None:
    """Write interfaces or assemblies as mmCIF, with PyMOL and ChimeraX scripts.

    FILE needs no store. ENTRY is a store's entry, by its id or by its file's name or stem. A query returns
    entry_id and one of interface_id, assembly_id, rank or candidate_id.

    \b
    ppiscale export model.cif --predicted 1
    ppiscale export 1UBY --store DIR --interface 1
    ppiscale export --store DIR --out dimers --query \\
        "select entry_id, interface_id from interface_calls where p_biological > 0.95"
    """
    chosen = {kind: key for kind, key in chosen.items() if key is not None}
    if (entry is None) == (sql is None) or len(chosen) > (sql is None):
        raise click.UsageError(
            "give ENTRY or FILE with one of --interface, --assembly and --predicted, or --query"
        )
    if entry is not None:
        kind, key = chosen.popitem() if chosen else ("predicted", 1)
        _export_one(entry, kind, str(key), store, out, thresholds, models_dir)
    elif sql is not None and store is not None:
        _export_query(sql, store, out, thresholds, models_dir)
    else:
        raise click.UsageError("--query needs --store")


def _export_one(
    name: str,
    kind: str,
    key: str,
    store: str | None,
    out: Path,
    thresholds: dict[str, float],
    models_dir: str | None,
) -> None:
    # A file is measured afresh, since the store may hold an earlier state of it, or a namesake.
    is_file = store is None or is_url(name) or ("." in name and Path(absolute(name)).is_file())
    if is_file:
        start_quickly()
    from ppiscale.catalogue.connection import connect_in_memory, open_store
    from ppiscale.export.files import export
    from ppiscale.export.targets import TABLES_READ, Target, find_entry
    from ppiscale.names import extended_id

    if store is None or is_file:
        if "." not in name and not Path(absolute(name)).exists():
            raise PpiscaleError(f"there is no file {printable(name)}; an entry's id needs --store")
        from ppiscale.api.audit import audit

        result = audit(name, thresholds, models_dir, store=typed_store(store))
        connection = connect_in_memory(result.tables, thresholds, models_dir, TABLES_READ)
    else:
        connection = open_store(store, thresholds, models_dir, TABLES_READ)
    with connection:
        target = Target(find_entry(connection, name) or extended_id(name), kind, key)
        (outcome,) = export(connection, [target], out)
    if outcome.file is None:
        raise PpiscaleError(printable(outcome.problem or ""))
    click.echo(out / outcome.file)


def _export_query(
    sql: str, store: str, out: Path, thresholds: dict[str, float], models_dir: str | None
) -> None:
    import duckdb
    from rich.console import Console
    from rich.progress import track

    from ppiscale.catalogue.connection import open_for_query
    from ppiscale.export.files import INDEX, export, targets_of, write_index
    from ppiscale.export.targets import TABLES_READ

    sql = sys.stdin.read().removeprefix("\ufeff") if sql == "-" else sql
    if not sql.strip():
        raise PpiscaleError("the query is empty")
    # One connection, so that the rows and their coordinates come from one snapshot.
    with open_for_query(store, f"{sql} {' '.join(TABLES_READ)}", thresholds, models_dir) as connection:
        try:
            rows = connection.execute(sql).fetchall()
        except duckdb.Error as error:
            raise PpiscaleError(" ".join(str(error).partition("\n\nLINE")[0].split())) from error
        header = [column[0] for column in connection.description or ()]
        targets = targets_of(header, rows)
        console = Console(stderr=True)
        outcomes = list(
            track(
                export(connection, targets, out),
                "Exporting",
                total=len(set(targets)),
                console=console,
                transient=True,
                disable=not console.is_terminal,
            )
        )
    write_index(out, header, rows, outcomes)
    problems = [outcome.problem for outcome in outcomes if outcome.problem]
    click.echo(f"Exported {len(outcomes) - len(problems):,} of {len(outcomes):,}; see {out / INDEX}")
    for problem in problems[:PROBLEMS_SHOWN]:
        click.echo(printable(problem), err=True)
    if problems:
        raise PpiscaleError(f"{len(problems):,} could not be exported; {INDEX} gives each cause")
