"""What a user chooses about a training set."""

from dataclasses import dataclass
from datetime import date

from ppiscale.errors import PpiscaleError


@dataclass(frozen=True)
class Settings:
    min_probability: float = 0.9
    max_resolution: float | None = None
    methods: tuple[str, ...] = ()
    released_until: date | None = None
    representatives: bool = False
    negatives: bool = False
    test_share: float = 0.1  # of the clusters
    validation_share: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.test_share + self.validation_share < 1:
            raise PpiscaleError("the test and validation shares must add up to less than 1")
