"""Every table and view, gathered from the modules of this package: one module a stage."""

import importlib
import pkgutil

from ppiscale.store.declare import Table, View

_DECLARED = [
    value
    for module in pkgutil.iter_modules(__path__)
    for value in vars(importlib.import_module(f"{__name__}.{module.name}")).values()
    if isinstance(value, Table)
]
TABLES = {table.name: table for table in _DECLARED if not isinstance(table, View)}
VIEWS = {view.name: view for view in _DECLARED if isinstance(view, View)}
