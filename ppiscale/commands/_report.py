"""Pieces of the text reports of `run`, `status` and `changes`."""

from typing import Any

import click

from ppiscale.store.output import printable

LISTED = 50


def echo_list(heading: str, lines: list[str], rest: str) -> None:
    """A heading with a count, the first lines, and where to find the `rest`."""
    if lines:
        click.echo(f"{heading} ({len(lines):,}):")
        for line in lines[:LISTED]:
            click.echo(f"  {printable(line)}")
        if len(lines) > LISTED:
            click.echo(f"  and {len(lines) - LISTED:,} more: {rest}")


def describe_run(run: dict[str, Any]) -> str:
    return (
        f"Run {run['number']} ({run['run_id'][:16].replace('T', ' ')} UTC): {run['n_new']:,} new, "
        f"{run['n_changed']:,} changed and {run['n_removed']:,} removed entries; {run['n_failed']:,} failed"
    )
