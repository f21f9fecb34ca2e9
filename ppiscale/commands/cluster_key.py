import json
import tempfile
from pathlib import Path

import click

from ppiscale.errors import PpiscaleError, one_line


@click.command("cluster-key")
@click.argument("file", type=Path)
def command(file: Path) -> None:
    """Write a Dask configuration with a new TLS key, unless FILE exists.

    With DASK_CONFIG=FILE, `dask scheduler`, `dask worker` and `ppiscale run` let in only one another.
    """
    from ppiscale.engine.keys import private_cluster_config

    try:
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as private:  # which only its owner can read
            json.dump(private_cluster_config(), private, indent=1)
            private.flush()
            file.hardlink_to(private.name)
    except FileExistsError:
        click.echo(f"{file} exists, and is left as it is.")
    except OSError as error:
        raise PpiscaleError(f"cannot write {file}: {one_line(error)}") from error
    else:
        click.echo(f"Wrote {file}. Set DASK_CONFIG to it on every host, and let nobody else read it.")
