"""The choices that the B-factor paper leaves open."""

from dataclasses import dataclass
from math import radians, sin

from ppiscale.structure.chemistry import MAX_RADIUS

PROBE = 1.4  # Å, the radius of water


@dataclass(frozen=True)
class GeometryParameters:
    contact_gap: float = 2.8  # Å; the paper's Td
    beta_angle: float = 85.0  # degrees; the paper's ∠β
    min_area: float = 35.0  # Å² per side

    def __post_init__(self) -> None:
        # Above 90° a β-contact need not be a Delaunay edge, and the local test would be wrong.
        limits = {"contact_gap": (0, 5), "beta_angle": (60, 90), "min_area": (1, 500)}
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"{name} must be between {low} and {high}")

    @property
    def reach(self) -> float:
        """The distance within which atoms can bury each other, touch, or interrupt a β-contact."""
        longest_contact = 2 * MAX_RADIUS + self.contact_gap
        return max(2 * (MAX_RADIUS + PROBE), longest_contact / sin(radians(self.beta_angle))) + 1e-3
