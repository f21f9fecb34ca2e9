"""What `ppiscale train` and `ppiscale evaluate` share."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from ppiscale.errors import PpiscaleError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

_OPTIONS = (
    click.argument("models", type=click.Choice(["interfaces", "bindml"])),
    click.option("--labels", required=True, type=FILE, help="The labelled dimers, or for bindml the chains."),
    click.option("--data", required=True, type=FOLDER, help="The folder of the labelled structures."),
    click.option("--assemblies", type=FILE, help="interfaces: deposited assemblies labelled right or wrong."),
    click.option("--states", type=FILE, help="interfaces: entries with their true number of subunits."),
    click.option("--complexes", type=FILE, help="interfaces: chains of known complexes, as for bindml."),
    click.option("--sequences", type=FILE, help="interfaces: a FASTA of homologs, to weigh conservation."),
    click.option("--work", type=FOLDER, help="interfaces: keep the measurements here for the next time."),
)


def training_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def call(action: str, models: str, labels: Path, data: Path, out: Path | None, **extra: Path | None) -> Any:
    """Run the `train` or `evaluate` of the chosen models."""
    if models == "bindml" and (given := [name for name, value in extra.items() if value]):
        raise click.UsageError(f"--{given[0]} applies only to the interfaces models")
    try:
        module = import_module(f"ppiscale.training.{models}")
        if models == "bindml":
            return getattr(module, action)(labels, data, out)
        with TemporaryDirectory() as scratch:
            inputs = module.Inputs(labels, data, extra.pop("work") or Path(scratch), **extra)
            return getattr(module, action)(inputs, out)
    except ModuleNotFoundError as error:
        raise PpiscaleError(f"{error.name} is missing; install the extra: pip install '.[train]'") from error
    except OSError as error:
        raise PpiscaleError(str(error)) from error
