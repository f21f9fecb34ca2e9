"""Every table and view that a store can hold."""

from ppiscale.history import tables as history
from ppiscale.stages.bindml import tables as bindml
from ppiscale.stages.geometry import tables as geometry
from ppiscale.stages.relatives import tables as relatives
from ppiscale.store.catalogue import Catalogue
from ppiscale.store.declare import Table
from ppiscale.verdicts import tables as verdicts
from ppiscale.verdicts.slots import fill_slot
from ppiscale.verdicts.thresholds import load_thresholds

CATALOGUE = Catalogue(
    (
        value
        for module in (geometry, bindml, relatives, verdicts, history)
        for value in vars(module).values()
        if isinstance(value, Table)
    ),
    fill_slot,
    load_thresholds,
)
TABLES, VIEWS = CATALOGUE.tables, CATALOGUE.views
