"""Options that several commands share."""

import click


def _parse_thresholds(
    context: click.Context, option: click.Parameter, items: tuple[str, ...]
) -> dict[str, float]:
    thresholds = {}
    for item in items:
        name, _, value = item.partition("=")
        try:
            thresholds[name.strip()] = float(value)
        except ValueError:
            raise click.BadParameter(f"{item!r} is not NAME=NUMBER") from None
    return thresholds


def typed_store(store: str | None) -> str | None:
    """The store, unless only the environment names it."""
    source = click.get_current_context().get_parameter_source("store")
    return store if source is click.core.ParameterSource.COMMANDLINE else None


store_option = click.option(
    "--store", required=True, metavar="DIR", envvar="PPISCALE_STORE", help="The store's folder or URL."
)
# Not read from the environment: PPISCALE_STORE must not change what is said of one file.
compare_option = click.option(
    "--store", metavar="DIR", help="Also compare with this store's entries, without adding the file."
)
optional_store_option = click.option(
    "--store", metavar="DIR", envvar="PPISCALE_STORE", help="The store's folder or URL; a FILE needs none."
)
threshold_option = click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_thresholds,
    help="Override a threshold; repeatable. The table `thresholds` lists them.",
)
models_option = click.option(
    "--models",
    "models_dir",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="A folder of fitted models that replace the shipped ones.",
)
report_format_option = click.option(
    "--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True
)
