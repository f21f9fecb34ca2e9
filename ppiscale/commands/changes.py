from datetime import datetime

import click

from ppiscale.commands._options import report_format_option, store_option


@click.command("changes")
@click.argument("entries", nargs=-1, metavar="[ENTRY]...")
@store_option
@click.option("--run", type=int, metavar="NUMBER", help="Show this run. [default: the last]")
@click.option("--since", type=click.DateTime(), metavar="DATE", help="Show every run from this UTC date on.")
@report_format_option
def command(
    entries: tuple[str, ...], store: str, run: int | None, since: datetime | None, output_format: str
) -> None:
    """List the flags that a run raised, changed or resolved, and its failures.

    With ENTRY ids, such as 1UBY, list the whole history of those entries.
    """
    from ppiscale.catalogue.connection import open_snapshot
    from ppiscale.commands._report import describe_run, echo_list
    from ppiscale.history.runs import changes
    from ppiscale.store.output import to_json

    report = changes(open_snapshot(store), run, since.isoformat() if since else None, entries)
    if output_format == "json":
        click.echo(to_json(report, indent=2))
        return
    for row in () if entries else report["runs"]:
        click.echo(f"{describe_run(row)}.")
        echo_list("Changed settings", row["setting_changes"] or [], "see --format json")
    for change in ("new", "changed", "resolved"):
        lines = [
            f"{flag['run_id'][:10]} {flag['entry_id']} assembly {flag['assembly_id']}: {flag['reason']}"
            + (f" [cause: {flag['cause']}]" if flag["cause"] else "")
            for flag in report[change]
        ]
        echo_list(f"{change.capitalize()} flags", lines, "see --format json")
    if not (report["new"] or report["changed"] or report["resolved"]):
        click.echo("No flag changed.")
    failures = [f"{row['run_id'][:10]} {row['entry_id']}: {row['message']}" for row in report["failures"]]
    echo_list("Failed", failures, "see --format json")
