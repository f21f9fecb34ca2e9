from typing import Any

import click

from ppiscale.commands._options import models_option, threshold_option


@click.command("run")
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@click.option("--store", metavar="DIR", help="Where the results go: a folder or a URL.")
@click.option("--config", metavar="JOB.toml", help="A job file. Options given here override it.")
@click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Local workers. [default: one a core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler's address, or its scheduler file.")
@click.option(
    "--sequences",
    metavar="FASTA",
    help="Where BindML+ looks for homologs; '' for nowhere. "
    "[default: as the store remembers, else what `ppiscale fetch swissprot` saved]",
)
@click.option("--msas", metavar="DIR", help="A folder of alignments, matched to chains by sequence.")
@threshold_option
@models_option
@click.option(
    "--max-removed",
    type=click.IntRange(min=0),
    metavar="N",
    help="Let up to N entries disappear or stop being readable.",
)
@click.option("--retry-failed", is_flag=True, default=None, help="Retry entries that crashed or hit a limit.")
@click.option("--remeasure", is_flag=True, default=None, help="Measure the sources' entries, changed or not.")
@click.option(
    "--reset",
    multiple=True,
    metavar="NAME",
    help="Put a remembered setting back to its default: `thresholds.flag`, `bindml`, `sequences`, or `all`.",
)
@click.option("--quiet", is_flag=True, default=None, help="Show no progress.")
def command(sources: tuple[str, ...], config: str | None, models_dir: str | None, **options: Any) -> None:
    """Measure new and changed structures, judge their assemblies, and publish the results.

    A SOURCE is a mirror, a folder, a file, a glob or an fsspec URL. The exit code is 0 once the results
    are published, even if some entries failed, and 75 if another writer holds the store.

    The store remembers thresholds, models, alignments, limits and parameters until they are changed or reset.
    """
    from ppiscale.commands._report import describe_failure, describe_run, echo_list, try_later_if_busy
    from ppiscale.sweep.run import run

    options["reset"] = list(options["reset"]) or None
    with try_later_if_busy():
        summary = run(*sources, config=config, models=models_dir, **options)
    row = summary.run
    unchanged = row["n_inputs"] - row["n_new"] - row["n_changed"] - row["n_moved"]
    click.echo(
        f"{describe_run(row)}, {row['n_skipped']:,} skipped, {unchanged:,} unchanged; {row['seconds']:.1f} s."
    )
    if row["n_passed_over"]:
        click.echo(
            f"Passed over {row['n_passed_over']:,} files: other editions of an entry, or no coordinates."
        )
    echo_list("Changed settings", row["setting_changes"], "see `ppiscale changes --format json`")
    for note in summary.notes:
        click.echo(note)
    failures = [describe_failure(failure) for failure in summary.failures]
    echo_list("Failed", failures, "see `ppiscale status --format json`")
    click.echo(f"The store holds {row['n_entries']:,} entries and {row['n_flags']:,} flagged assemblies.")
