"""Pieces of the reports and exit codes of the commands that work on a store."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from ppiscale.store.output import printable

LISTED = 50


class TryLater(click.ClickException):
    exit_code = 75  # EX_TEMPFAIL


@contextmanager
def try_later_if_busy() -> Iterator[None]:
    from ppiscale.store.lock import StoreBusyError

    try:
        yield
    except StoreBusyError as error:
        raise TryLater(str(error)) from error


def echo_damage(files: dict[str, str], reviews: dict[str, str]) -> None:
    echo_list("Damaged files", [f"{name} {fault}" for name, fault in files.items()], "not listed")
    echo_list("Damaged reviews", [f"{name}: {fault}" for name, fault in reviews.items()], "not listed")


def echo_list(heading: str, lines: list[str], rest: str) -> None:
    """A heading with a count, the first lines, and where to find the `rest`."""
    if lines:
        click.echo(f"{heading} ({len(lines):,}):")
        for line in lines[:LISTED]:
            click.echo(f"  {printable(line)}")
        if len(lines) > LISTED:
            click.echo(f"  and {len(lines) - LISTED:,} more: {rest}")


def describe_run(run: dict[str, Any]) -> str:
    name = f"Run {run['number']} ({run['run_id'][:16].replace('T', ' ')} UTC)"
    if run["n_new"] is None:
        return f"{name}: its record was lost"
    return (
        f"{name}: {run['n_new']:,} new, "
        f"{run['n_changed']:,} changed and {run['n_removed']:,} removed entries; {run['n_failed']:,} failed"
    ) + (f", {run['n_moved']:,} moved" if run["n_moved"] else "")


def describe_failure(failure: dict[str, Any]) -> str:
    return (
        f"{failure['source']}: {failure['message']}"
        + " (stale: keeps its last good results)" * failure["stale"]
    )
