import click

from ppiscale.commands._options import store_option


@click.command("forget")
@click.argument("targets", nargs=-1, required=True, metavar="SOURCE|ENTRY...")
@store_option
@click.option("--dry-run", is_flag=True, help="List the entries, and drop none.")
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="As for `ppiscale run`.")
@click.option("--scheduler", metavar="ADDRESS", help="As for `ppiscale run`.")
def command(
    targets: tuple[str, ...], store: str, dry_run: bool, workers: int | None, scheduler: str | None
) -> None:
    """Drop entries from a store, by id or by the folder, file, glob or URL that they came from.

    The source need not exist any more, and no file of it is touched. Reviews are kept.
    """
    from ppiscale.catalogue.connection import open_snapshot
    from ppiscale.commands._report import echo_list, try_later_if_busy
    from ppiscale.sweep.forget import forget, matching

    if dry_run:
        lines = [f"{key} {path}" for key, path in matching(open_snapshot(store), targets).items()]
        echo_list("Would forget", lines, "see the table `entries`")
        return
    with try_later_if_busy():
        row = forget(*targets, store=store, workers=workers, scheduler=scheduler).run
    click.echo(
        f"Forgot {row['n_removed']:,} entries. "
        f"The store holds {row['n_entries']:,} entries and {row['n_flags']:,} flagged assemblies."
    )
