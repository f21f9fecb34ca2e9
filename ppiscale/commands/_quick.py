"""A quick start for the commands that measure one file, whose time is nearly all imports."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ppiscale.jit.helpers import compiling_on_spare_cores


class _Hidden:
    """While on `sys.meta_path`, makes a module look absent to libraries that only probe for it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def find_spec(self, name: str, *_: object) -> None:
        if name == self.name:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def _hiding(name: str) -> Iterator[None]:
    sys.meta_path.insert(0, finder := _Hidden(name))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def start_quickly() -> None:
    """Call before any heavy import. A process that has made them already is left alone."""
    if "numpy" in sys.modules:
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    gc.set_threshold(500_000)  # imports make many objects, and no garbage
    context = click.get_current_context()
    context.call_on_close(gc.freeze)
    context.with_resource(_hiding("pandas"))  # which pyarrow imports wherever it is installed
    context.with_resource(compiling_on_spare_cores("ppiscale.stages.geometry.measure:warm_up"))
