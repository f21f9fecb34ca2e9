"""The `ppiscale` command: gathers the subcommands and prints user errors as one line."""

import importlib
import pkgutil
from typing import Any

import click

from ppiscale import commands
from ppiscale.errors import PpiscaleError


class PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PpiscaleError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=PlainErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ppiscale")
def main() -> None:
    """Audit the biological assemblies of the Protein Data Bank."""


for module in pkgutil.iter_modules(commands.__path__):
    if not module.name.startswith("_"):
        main.add_command(importlib.import_module(f"{commands.__name__}.{module.name}").command)
