"""Audit the biological assemblies of the Protein Data Bank."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ppiscale.errors import PpiscaleError

if TYPE_CHECKING:
    from ppiscale.api import audit, measure_interface
    from ppiscale.interfaces.parameters import GeometryParameters
    from ppiscale.pipeline.bindml_chain import predict_site
    from ppiscale.pipeline.run import run
    from ppiscale.store.connection import open_store

__all__ = [
    "GeometryParameters",
    "PpiscaleError",
    "audit",
    "measure_interface",
    "open_store",
    "predict_site",
    "run",
]

# Imported on first use, so that `ppiscale --help` loads no numba and a query no Dask.
_HOMES = {
    "audit": "api",
    "measure_interface": "api",
    "GeometryParameters": "interfaces.parameters",
    "predict_site": "pipeline.bindml_chain",
    "run": "pipeline.run",
    "open_store": "store.connection",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ppiscale' has no attribute {name!r}")
    return getattr(import_module(f"ppiscale.{_HOMES[name]}"), name)
