import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from ppiscale.commands._options import store_option
from ppiscale.dataset.settings import Settings
from ppiscale.errors import PpiscaleError

SHARE = click.FloatRange(0, 1)


@click.command("dataset", context_settings={"show_default": True})
@store_option
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to."
)
@click.option("--min-probability", type=SHARE, default=Settings.min_probability, help="Least p_biological.")
@click.option("--max-resolution", type=click.FloatRange(0, min_open=True), help="Worst resolution, in Å.")
@click.option(
    "--method", "methods", multiple=True, metavar="NAME", help="Such as x-ray, em or nmr; repeatable."
)
@click.option(
    "--released-until", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Last day of release."
)
@click.option("--representatives", is_flag=True, help="One interface for each cluster, not all its members.")
@click.option("--negatives", is_flag=True, help="Add crystal contacts, matched in area.")
@click.option("--coordinates", is_flag=True, help="Also write each interface as mmCIF.")
@click.option("--test-share", type=SHARE, default=Settings.test_share, help="Of the clusters.")
@click.option("--validation-share", type=SHARE, default=Settings.validation_share, help="Of the clusters.")
@click.option("--seed", type=int, default=Settings.seed, help="Chooses what is held out.")
@click.option(
    "--previous",
    type=click.Path(exists=True, path_type=Path),
    help="An earlier set's index or folder, whose splits are kept.  [default: the one in --out]",
)
def command(
    store: str,
    out: Path,
    coordinates: bool,
    previous: Path | None,
    released_until: datetime | None,
    **chosen: Any,
) -> None:
    """Write a training set of interfaces whose splits share no relatives.

    \b
    ppiscale dataset --store DIR --out set
    ppiscale dataset --store DIR --out next --previous set --negatives --coordinates
    """
    settings = Settings(released_until=released_until.date() if released_until else None, **chosen)

    from ppiscale.catalogue.connection import open_snapshot
    from ppiscale.dataset.build import build
    from ppiscale.dataset.card import data_card, losses, split_counts
    from ppiscale.dataset.files import CARD, write_coordinates, write_tables
    from ppiscale.dataset.pool import connect
    from ppiscale.dataset.previous import Previous, read_previous
    from ppiscale.store.output import printable, write_table

    # Models may have been trained on the set that this one replaces, so its splits must not be lost.
    index = out / "index.parquet"
    previous = previous or (index if index.exists() else None)
    earlier = read_previous(previous) if previous else Previous()
    snapshot = open_snapshot(store)
    with connect(snapshot, coordinates) as connection:
        dataset = build(connection, settings, earlier, quiet=False)
        if coordinates:
            write_coordinates(connection, dataset.rows, out)
    write_tables(dataset, data_card(dataset, settings, snapshot, earlier), out)

    header, *counts = split_counts(dataset)
    write_table(sys.stdout, [str(name) for name in header], counts)
    if previous:
        click.echo(f"Kept the splits of {previous}.")
    for line in losses(dataset, earlier):
        click.echo(line)
    click.echo(f"Wrote {index} and {out / CARD}")
    if problems := [row["file_problem"] for row in dataset.rows if row.get("file_problem")]:
        raise PpiscaleError(
            f"{len(problems):,} interfaces have no coordinates; the index gives each `file_problem`. "
            f"The first: {printable(problems[0])}"
        )
