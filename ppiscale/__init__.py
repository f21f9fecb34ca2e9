"""Audit the biological assemblies of the Protein Data Bank."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ppiscale.errors import PpiscaleError

if TYPE_CHECKING:
    from ppiscale.api.audit import audit
    from ppiscale.api.interface import measure_interface
    from ppiscale.api.sites import predict_site
    from ppiscale.catalogue.connection import open_store
    from ppiscale.export.annotate import annotate
    from ppiscale.export.entry_report import report
    from ppiscale.interfaces.parameters import GeometryParameters
    from ppiscale.sweep.run import run

__all__ = [
    "GeometryParameters",
    "PpiscaleError",
    "annotate",
    "audit",
    "measure_interface",
    "open_store",
    "predict_site",
    "report",
    "run",
]

# Imported on first use, so that `ppiscale --help` loads no numba and a query no Dask.
_HOMES = {
    "annotate": "export.annotate",
    "report": "export.entry_report",
    "audit": "api.audit",
    "measure_interface": "api.interface",
    "GeometryParameters": "interfaces.parameters",
    "predict_site": "api.sites",
    "run": "sweep.run",
    "open_store": "catalogue.connection",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ppiscale' has no attribute {name!r}")
    return getattr(import_module(f"ppiscale.{_HOMES[name]}"), name)
