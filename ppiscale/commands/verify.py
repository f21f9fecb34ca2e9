import click

from ppiscale.commands._options import store_option
from ppiscale.errors import PpiscaleError


@click.command("verify")
@store_option
@click.option("--repair", is_flag=True, help="Recover the manifest, and mark what was lost for the next run.")
def command(store: str, repair: bool) -> None:
    """Check every file of a store against its checksum. The exit code is 1 if any is damaged.

    After --repair the store is whole, and the next run measures only the entries that lost rows.
    """
    from ppiscale.commands._report import echo_damage, try_later_if_busy
    from ppiscale.store.output import printable
    from ppiscale.sweep import repair as repairing

    with try_later_if_busy():
        verdict = repairing.repair(store) if repair else repairing.verify(store)
    echo_damage(verdict.damage, verdict.damaged_reviews)
    for line in verdict.repairs:
        click.echo(printable(line))
    n_damaged = len(verdict.damage) + len(verdict.damaged_reviews)
    if n_damaged and not repair:
        raise PpiscaleError(
            f"{n_damaged:,} of {verdict.n_files:,} files are damaged: "
            f"run `ppiscale verify --store {store} --repair`"
        )
    if not n_damaged:
        click.echo(f"All {verdict.n_files:,} files are whole.")
        if verdict.n_without_checksum:
            click.echo(
                f"{verdict.n_without_checksum:,} are from version 0.1 and were only decoded; "
                "the next run records their checksums."
            )
