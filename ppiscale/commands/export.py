import sys
from pathlib import Path

import click

from ppiscale.commands._options import models_option, store_option, threshold_option
from ppiscale.errors import PpiscaleError

PROBLEMS_SHOWN = 10


@click.command("export")
@click.argument("entry", required=False)
@store_option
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
    store: str,
    sql: str | None,
    out: Path,
    thresholds: dict[str, float],
    models_dir: str | None,
    **chosen: int | str | None,
) -> None:
    """Write interfaces or assemblies as mmCIF, with PyMOL and ChimeraX scripts.

    A query returns entry_id and one of interface_id, assembly_id, rank or candidate_id.

    \b
    ppiscale export 1UBY --store DIR --interface 1
    ppiscale export --store DIR --out dimers --query \\
        "select entry_id, interface_id from interface_calls where p_biological > 0.95"
    """
    chosen = {kind: key for kind, key in chosen.items() if key is not None}
    if (entry is None) == (sql is None) or len(chosen) > (sql is None):
        raise click.UsageError("give ENTRY with one of --interface, --assembly and --predicted, or --query")

    import duckdb
    from rich.console import Console
    from rich.progress import track

    from ppiscale.catalogue.connection import open_for_query, open_store
    from ppiscale.export.files import INDEX, export, targets_of, write_index
    from ppiscale.export.targets import TABLES_READ, Target
    from ppiscale.names import extended_id
    from ppiscale.store.output import printable

    if sql is None:
        kind, key = chosen.popitem() if chosen else ("predicted", 1)
        with open_store(store, thresholds, models_dir, TABLES_READ) as connection:
            (outcome,) = export(connection, [Target(extended_id(entry or ""), kind, str(key))], out)
        if outcome.file is None:
            raise PpiscaleError(printable(outcome.problem or ""))
        click.echo(out / outcome.file)
        return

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
