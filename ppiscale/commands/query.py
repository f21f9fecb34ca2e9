import sys

import click

from ppiscale.commands._options import models_option, store_option, threshold_option
from ppiscale.errors import PpiscaleError


@click.command("query")
@click.argument("sql")
@store_option
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)
@threshold_option
@models_option
def command(
    sql: str, store: str, output_format: str, thresholds: dict[str, float], models_dir: str | None
) -> None:
    """Run DuckDB SQL over a store; `-` reads it from standard input.

    \b
    ppiscale query --store DIR "select * from flags"
    ppiscale query --store DIR "from interfaces where entry_id = pdb_id('1UBY')"
    ppiscale query --store DIR "show tables"
    """
    import duckdb

    from ppiscale.catalogue.connection import open_for_query
    from ppiscale.store.output import WRITERS

    if sql == "-":
        sql = sys.stdin.read().removeprefix("\ufeff")
    try:
        with open_for_query(store, sql, thresholds, models_dir) as connection:
            if not connection.extract_statements(sql):
                raise PpiscaleError("the query is empty")
            result = connection.execute(sql)
            rows = (row for chunk in iter(lambda: result.fetchmany(4096), []) for row in chunk)
            WRITERS[output_format](sys.stdout, [column[0] for column in result.description], rows)
    except duckdb.Error as error:
        raise PpiscaleError(" ".join(str(error).partition("\n\nLINE")[0].split())) from error
