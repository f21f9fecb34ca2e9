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


store_option = click.option(
    "--store", required=True, metavar="DIR", envvar="PPISCALE_STORE", help="The store's folder or URL."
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
