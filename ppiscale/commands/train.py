"""`ppiscale train`: refit the shipped models on labelled structures."""

from pathlib import Path
from typing import Any

import click

from ppiscale.commands._training import FOLDER, call, training_options


@click.command("train")
@training_options
@click.option("--out", required=True, type=FOLDER, help="Where the fitted models go.")
def command(out: Path, **options: Any) -> None:
    """Refit the models from a labels file."""
    call("train", out=out, **options)
    click.echo(f"Wrote the models to {out}. Use them with --models {out}")
