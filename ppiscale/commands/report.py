"""`ppiscale report`: one file's page, or a night's."""

from pathlib import Path

import click

from ppiscale.commands._options import models_option, optional_store_option, threshold_option, typed_store
from ppiscale.commands._quick import start_quickly


@click.command("report")
@click.argument("file", required=False)
@optional_store_option
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default="report.html", show_default=True
)
@click.option(
    "--tables",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also write each of FILE's tables to this folder, as CSV and as JSON.",
)
@click.option("--run", type=int, metavar="N", help="The night's run number.  [default: the last]")
@threshold_option
@models_option
def command(
    file: str | None,
    store: str | None,
    out: Path,
    tables: Path | None,
    run: int | None,
    thresholds: dict[str, float],
    models_dir: str | None,
) -> None:
    """Write one self-contained HTML page: on FILE, or without one on a store's night.

    FILE's page has the verdict, the assemblies with pictures and energies, and each interface's residues
    and bonds. With --store, that store's entries count as evidence.
    """
    if file is not None and run is None:
        start_quickly()
        from ppiscale.export.entry_report import report

        made = report(file, thresholds, models_dir, typed_store(store))
        made.write(out)
        if tables is not None:
            made.write_tables(tables)
    elif file is None and store is not None and tables is None:
        from ppiscale.catalogue.connection import open_store
        from ppiscale.export.files import write_text
        from ppiscale.export.report import render_report

        with open_store(store, thresholds, models_dir) as connection:
            write_text(out, render_report(connection, store, run))
    else:
        raise click.UsageError("give FILE (and --tables), or --store (and --run)")
    click.echo(out)
