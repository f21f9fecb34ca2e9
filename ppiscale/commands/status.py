import click

from ppiscale.commands._options import report_format_option, store_option


@click.command("status")
@store_option
@report_format_option
def command(store: str, output_format: str) -> None:
    """Summarise a store: its entries, flags, last run, settings and failures.

    The exit code is 1 if a part is missing or cut short. `ppiscale verify` also checks what is in them.
    """
    from ppiscale.catalogue.connection import open_snapshot
    from ppiscale.commands._report import describe_failure, describe_run, echo_damage, echo_list
    from ppiscale.history.runs import status
    from ppiscale.history.settings import flattened
    from ppiscale.store.output import to_json

    report = status(open_snapshot(store))
    if output_format == "json":
        click.echo(to_json(report, indent=2))
        return
    click.echo(f"Store {report['store']}: snapshot {report['snapshot']}, {report['bytes'] / 1e6:,.1f} MB")
    for heading in ("entries", "flags"):
        counts = ", ".join(f"{count:,} {name}" for name, count in report[heading].items())
        click.echo(f"{heading.capitalize()}: {counts or 'none'}")
    click.echo(f"{describe_run(report['last_run'])}.")
    if report["stale"]:
        click.echo(f"Stale: {report['stale']:,} entries keep their last good results.")
    settings = [f"{name} = {value!r}" for name, value in flattened(report["settings"]).items()]
    echo_list("Remembered settings", settings, "see --format json")
    echo_damage({}, report["damaged_reviews"])
    if batches := report["unpublished_batches"]:
        click.echo(f"A later run is under way or was interrupted; it has finished {batches:,} batches.")
    failures = [describe_failure(failure) for failure in report["failures"]]
    echo_list("Failed", failures, "see --format json")
