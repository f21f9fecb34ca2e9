"""`ppiscale evaluate`: cross-validated accuracy on labelled structures."""

from pathlib import Path
from typing import Any

import click

from ppiscale.commands._options import report_format_option
from ppiscale.commands._training import FOLDER, call, training_options
from ppiscale.store.output import to_json


@click.command("evaluate")
@training_options
@click.option("--out", type=FOLDER, help="Where to write the figures, tables and plots.")
@report_format_option
def command(out: Path | None, output_format: str, **options: Any) -> None:
    """Cross-validate the models by family, with 95% intervals."""
    report = call("evaluate", out=out, **options)
    if output_format == "json":
        click.echo(to_json(report, indent=1))
        return
    for section, figures in report.items():
        click.echo(section)
        width = max(map(len, figures), default=0)
        for name, value in figures.items():
            click.echo(f"  {name:{width}}  {f'{value:.3f}' if isinstance(value, float) else value}")
