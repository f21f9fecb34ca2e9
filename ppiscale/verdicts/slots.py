"""What `${name}` stands for in a view's SQL."""

from ppiscale.models.load import load_any_model
from ppiscale.store.catalogue import ModelsFolder
from ppiscale.verdicts.constants import CONSTANTS, RESIDUE_CLASSES, RESIDUE_ORDER


def fill_slot(name: str, models_dir: ModelsFolder) -> str:
    if name in CONSTANTS:
        return f"({CONSTANTS[name]!r})"
    if name in RESIDUE_CLASSES:
        shares = (f"composition[{RESIDUE_ORDER.index(code) + 1}]" for code in RESIDUE_CLASSES[name])
        return f"({' + '.join(shares)})"
    return load_any_model(name, models_dir).sql()
