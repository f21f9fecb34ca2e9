"""What `ppiscale train` and `ppiscale evaluate` share."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from ppiscale.errors import PpiscaleError
from ppiscale.training.inputs import Inputs

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

_OPTIONS = (
    click.argument("models", type=click.Choice(["interfaces", "bindml"])),
    click.option(
        "--labels",
        required=True,
        type=click.Path(exists=True, path_type=Path),
        help="A folder of label files, or only the dimers' file; for bindml, the chains'.",
    ),
    click.option(
        "--data",
        required=True,
        type=FOLDER,
        help="The folder that holds mirror/, archive/, dimers/ and bindml/.",
    ),
    click.option("--assemblies", type=FILE, help="interfaces: deposited assemblies labelled right or wrong."),
    click.option("--states", type=FILE, help="interfaces: entries with their true number of subunits."),
    click.option("--complexes", type=FILE, help="interfaces: chains of known complexes, as for bindml."),
    click.option("--sequences", type=FILE, help="A FASTA of homologs, to align the chains with."),
    click.option("--work", type=FOLDER, help="Keep the measurements here for the next time."),
)


def training_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def call(action: str, models: str, labels: Path, data: Path, out: Path | None, **extra: Path | None) -> Any:
    """Run the `train` or `evaluate` of the chosen models."""
    shared = {name: extra.pop(name) for name in ("work", "sequences")}
    if models == "bindml" and (given := [name for name, value in extra.items() if value]):
        raise click.UsageError(f"--{given[0]} applies only to the interfaces models")
    try:
        module = import_module(f"ppiscale.training.{models}")
        if models == "bindml":
            return getattr(module, action)(
                labels, data, out, **{name: path for name, path in shared.items() if path}
            )
        with TemporaryDirectory() as scratch:
            inputs = Inputs(
                labels, data, shared["work"] or Path(scratch), sequences=shared["sequences"], **extra
            )
            return getattr(module, action)(inputs, out)
    except ModuleNotFoundError as error:
        raise PpiscaleError(f"{error.name} is missing; install the extra: pip install '.[train]'") from error
    except OSError as error:
        raise PpiscaleError(str(error)) from error
