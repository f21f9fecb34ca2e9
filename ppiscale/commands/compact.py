import click

from ppiscale.commands._options import store_option


@click.command("compact")
@store_option
@click.option("--full", is_flag=True, help="Rewrite every table as one layer, however little is superseded.")
@click.option(
    "--keep-hours",
    type=click.FloatRange(min=0),
    help="Keep the files of replaced snapshots this long, for their readers. [default: as in the last run]",
)
def command(store: str, full: bool, keep_hours: float | None) -> None:
    """Merge a store's small files and delete those that nobody reads. Readers are not disturbed."""
    from ppiscale.catalogue.connection import open_snapshot
    from ppiscale.catalogue.declared import CATALOGUE
    from ppiscale.commands._report import try_later_if_busy
    from ppiscale.store.compact import clean_up, compact
    from ppiscale.store.draft import open_draft

    open_snapshot(store)  # a mistyped path is an error, not a new store
    with try_later_if_busy(), open_draft(store, CATALOGUE) as draft:
        if keep_hours is None:
            keep_hours = draft.manifest.keep_hours
        freed = clean_up(draft, keep_hours)  # first, to make room
        rewritten = compact(draft, full)
        freed += clean_up(draft, keep_hours)
    click.echo(f"Rewrote {len(rewritten)} tables and freed {freed / 1e6:,.1f} MB.")
