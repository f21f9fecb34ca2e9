"""How much each labelled row counts in a fit."""

import numpy as np

from ppiscale.training.corpus import Arrays

SOURCE_WEIGHTS = {"derived": 0.5}  # such labels are less sure


def family_weights(rows: Arrays, sources: np.ndarray | None = None) -> np.ndarray:
    """A family of n entries counts as the square root of n."""
    _, first = np.unique(rows["entry_id"], return_index=True)
    weights = np.bincount(rows["family"][first])[rows["family"]] ** -0.5
    return weights if sources is None else weights * [SOURCE_WEIGHTS.get(source, 1.0) for source in sources]
