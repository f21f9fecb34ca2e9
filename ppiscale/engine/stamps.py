"""What a step remembers of each key, so that it redoes only what changed."""

from typing import NamedTuple

LOST = "lost"  # the attempt and signature of a key whose rows were damaged


class Stamp(NamedTuple):
    attempt: str  # a hash of the inputs last tried, then a mark if that failure deserves another try
    signature: str  # a hash of the algorithm, parameters and columns behind the rows; empty if unknown
    rows: str  # changes whenever the rows may have; it stays when they are kept through a failure or a move

    @classmethod
    def parse(cls, text: str) -> Stamp:
        attempt, _, rest = text.partition(" ")
        signature, _, rows = rest.partition(" ")
        return cls(attempt, signature, rows or attempt)

    def __str__(self) -> str:
        return " ".join(self[:2] if self.rows == self.attempt else self)
