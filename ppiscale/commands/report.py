from pathlib import Path

import click

from ppiscale.commands._options import store_option


@click.command("report")
@store_option
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default="report.html", show_default=True
)
@click.option("--run", type=int, metavar="N", help="The run's number.  [default: the last]")
def command(store: str, out: Path, run: int | None) -> None:
    """Write a night's summary as one self-contained HTML file."""
    from ppiscale.catalogue.connection import open_store
    from ppiscale.export.files import write_text
    from ppiscale.export.report import render_report

    with open_store(store) as connection:
        write_text(out, render_report(connection, store, run))
    click.echo(out)
