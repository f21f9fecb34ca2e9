import click

from ppiscale.commands._options import models_option, store_option, threshold_option
from ppiscale.errors import PpiscaleError


@click.command("dashboard")
@store_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8050, show_default=True, help="0 takes a free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, a token is needed.")
@click.option(
    "--token",
    envvar="PPISCALE_TOKEN",
    show_envvar=True,
    help="A secret that visitors must give. Prefer the variable: other users can see a command line.",
)
@threshold_option
@models_option
def command(
    store: str, port: int, host: str, token: str | None, thresholds: dict[str, float], models_dir: str | None
) -> None:
    """Serve the review dashboard. It needs no internet, and follows the store as runs publish."""
    from importlib.util import find_spec

    if missing := [name for name in ("flask", "waitress") if not find_spec(name)]:
        raise PpiscaleError(
            f"the dashboard needs {missing[0]}: run `pip install '.[dashboard]'` in the clone"
        )

    from ppiscale.dashboard.live import LiveStore
    from ppiscale.dashboard.server import serve

    serve(LiveStore(store, thresholds, models_dir), host, port, token, announce=click.echo)
