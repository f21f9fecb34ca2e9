"""A progress bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

LOG_SECONDS = 60


@contextmanager
def progress(
    name: str, n_items: int, total_cost: float, quiet: bool
) -> Iterator[Callable[[int, float], None]]:
    """Yields a function to call with the number and the cost of the items just finished."""
    console = Console(stderr=True)
    columns = (TextColumn(name), BarColumn(), TextColumn("{task.description}"), TimeRemainingColumn())
    started = logged = time.monotonic()
    n_done = 0
    with Progress(
        *columns, console=console, disable=quiet or not console.is_terminal, speed_estimate_period=600
    ) as bar:
        task = bar.add_task(f"0/{n_items:,}", total=total_cost)

        def advance(items: int, cost: float) -> None:
            nonlocal n_done, logged
            n_done += items
            state = f"{n_done:,}/{n_items:,}, {n_done / (time.monotonic() - started):.1f} a second"
            bar.update(task, advance=cost, description=state)
            if not quiet and not console.is_terminal and time.monotonic() - logged > LOG_SECONDS:
                logged = time.monotonic()
                print(
                    f"{name}: {state}, {(bar.tasks[0].time_remaining or 0) / 60:.0f} min left",
                    file=sys.stderr,
                )

        yield advance
