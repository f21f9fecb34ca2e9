"""The settings of BindML+."""

from dataclasses import dataclass
from typing import Literal, get_args

from ppiscale.errors import PpiscaleError

Trees = Literal["chain", "patch"]
Matrices = Literal["refitted", "table2"]
MOST_SEQUENCES = 2000  # a tree's cost grows with the cube of this


@dataclass(frozen=True)
class BindmlParameters:
    trees: Trees = "chain"  # one tree for the chain, or the paper's one for each patch and model
    matrices: Matrices = "refitted"
    max_sequences: int = 100  # deeper alignments are thinned to this
    min_sequences: int = 10  # distinct sequences, below which nothing is scored
    site_threshold: float = 0.0  # the predicted site has `dl_z` at or below this

    def __post_init__(self) -> None:
        for name, allowed in (("trees", get_args(Trees)), ("matrices", get_args(Matrices))):
            if getattr(self, name) not in allowed:
                raise PpiscaleError(f"{name} must be {' or '.join(allowed)}, not {getattr(self, name)!r}")
        if not 2 <= self.min_sequences <= self.max_sequences <= MOST_SEQUENCES:
            raise PpiscaleError(
                f"min_sequences ({self.min_sequences}) and max_sequences ({self.max_sequences}) must be "
                f"in that order, and between 2 and {MOST_SEQUENCES}"
            )
        if not -3 <= self.site_threshold <= 3:
            raise PpiscaleError(f"site_threshold is a Z-score between -3 and 3, not {self.site_threshold}")
