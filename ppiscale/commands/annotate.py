"""`ppiscale annotate`: a file with its assembly records put right."""

from pathlib import Path

import click

from ppiscale.commands._options import compare_option, models_option, threshold_option
from ppiscale.commands._quick import start_quickly
from ppiscale.store.output import printable


@click.command("annotate")
@click.argument("file")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write: .cif or .pdb, with or without .gz.",
)
@click.option("--predicted", type=int, metavar="RANK", help="This predicted assembly, as `show` ranks them.")
@click.option("--assembly", "assemblies", multiple=True, metavar="ID", help="Keep this one; repeatable.")
@compare_option
@threshold_option
@models_option
def command(
    file: str,
    out: Path,
    predicted: int | None,
    assemblies: tuple[str, ...],
    store: str | None,
    thresholds: dict[str, float],
    models_dir: str | None,
) -> None:
    """Write a copy of FILE with the recommended assembly, or a chosen one, ready to deposit.

    Only the assembly records change, and they cover every chain with its ligands and waters.
    """
    start_quickly()
    from ppiscale.export.annotate import annotate

    written = annotate(file, out, predicted, assemblies, thresholds, models_dir, store)
    for assembly in written.assemblies:
        click.echo(printable(f"Assembly: {assembly.composition}"), err=True)
    if written.converted:
        click.echo("Converted by gemmi, which leaves out part of the header.", err=True)
    click.echo(out)
