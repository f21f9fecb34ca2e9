"""The choices behind families, crystal forms and interface clusters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RelativesParameters:
    enabled: bool = True
    min_identity: float = 0.2  # over the aligned residues, for two sequences to be homologs
    min_coverage: float = 0.5  # the aligned share of the longer of two domains
    protein_identity: float = 0.9  # from here up, two sequences are the same protein
    cell_tolerance: float = 0.05  # relative difference between the lattice vectors of one crystal form
    min_overlap: float = 0.2  # Jaccard index of two interfaces' aligned residue contacts

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "enabled" and not 0 < value <= 1:
                raise ValueError(f"{name} must be above 0 and at most 1, not {value}")
