"""An assembly as both formats state it: operators, each applied to some of the file's chains."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SOFTWARE = "ppiscale"
_PREFIXES = (
    "mono di tri tetra penta hexa hepta octa nona deca undeca dodeca trideca tetradeca pentadeca hexadeca "
    "heptadeca octadeca nonadeca eicosa"
)


class Operator(NamedTuple):
    numbers: tuple[float, ...]  # three rows of rotation and shift, rounded so that equal operators are equal
    triplet: str | None  # None where it is not one of the crystal's

    @classmethod
    def of(cls, transform: np.ndarray, triplet: str | None) -> Operator:
        return cls(tuple((transform[:3].round(6) + 0.0).ravel().tolist()), triplet)

    @property
    def is_identity(self) -> bool:
        return bool(np.allclose(self.numbers, np.eye(4)[:3].ravel(), atol=1e-5))


@dataclass(frozen=True)
class Definition:
    """`generators` names chains as the file does: by label id in mmCIF, by author id in the legacy format."""

    generators: list[tuple[list[str], list[Operator]]]
    n_polymers: int
    deposited_ids: tuple[str, ...] = ()  # the file's assemblies that are this one; their evidence stays
    by_author: bool = False
    buried_area: float | None = None
    surface_area: float | None = None
    solvation_energy: float | None = None

    @property
    def oligomer(self) -> str:
        """The archive's word for the number of polymer chains."""
        return dict(enumerate(_PREFIXES.split(), 1)).get(self.n_polymers, f"{self.n_polymers}-") + "meric"


def splice(lines: list[bytes], removed: set[int], place: int, new: list[str]) -> bytes:
    """The lines without those `removed`, and with `new` before line `place`, in the file's line ends."""
    ending = b"\r\n" if lines[0].endswith(b"\r\n") else b"\n"
    before, after = (
        b"".join(lines[number] for number in numbers if number not in removed)
        for numbers in (range(place), range(place, len(lines)))
    )
    if before and not before.endswith(b"\n"):
        before += ending
    return before + b"".join(line.encode() + ending for line in new) + after
