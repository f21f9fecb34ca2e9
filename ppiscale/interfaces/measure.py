"""Measure the interfaces between placed groups of protein chains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppiscale.interfaces.beta import beta_contacts, interfacial_atoms
from ppiscale.interfaces.bodies import Bodies, Placed
from ppiscale.interfaces.caps import visible_table
from ppiscale.interfaces.evidence import residue_evidence
from ppiscale.interfaces.fit import tally_fit
from ppiscale.interfaces.membrane import membrane_evidence
from ppiscale.interfaces.outline import make_outline
from ppiscale.interfaces.pairs import buried_areas, find_pairs, make_side
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.surface import Surfaces, prepare
from ppiscale.interfaces.tallies import (
    APOLAR,
    AREA_PARTS,
    COUNTS,
    FIT,
    SUMS,
    TALLIES,
    ResidueTable,
    tally_pairs,
    tally_side,
)
from ppiscale.jit import in_place, jit
from ppiscale.structure.model import Chain, Structure

MAX_PAIRS = 20_000_000  # a hundred times the largest real interface
ROOM_PER_ATOM = 4  # for the residues and contacts of all interfaces; more is made if that is too little
TERMINAL_RESIDUES = 8  # loose ends and tags make many crystal contacts
LONGEST_PEPTIDE = 40  # residues; a peptide is all ends, and binds with them
COMPACT_EXPONENT = 0.76  # a globular protein's surface grows with this power of its size


@dataclass(frozen=True)
class Measured:
    """The placements that bury enough area, largest first. Every array has one row for each."""

    placement: np.ndarray  # index into the placements given
    features: dict[str, np.ndarray]  # NaN where a feature cannot be computed
    residues: list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]  # indices and lost areas, by side
    contacts: list[np.ndarray]  # touching residue pairs: side 1's index << 32 | side 2's


class Partners:
    """Groups of chains, each measured alone once, whose interfaces can then be measured in any placement."""

    def __init__(
        self, structure: Structure, groups: Sequence[Sequence[Chain]], parameters: GeometryParameters
    ) -> None:
        self.structure, self.parameters = structure, parameters
        self.bodies, self.surfaces = prepare(structure, groups, parameters.reach)
        surfaces, starts = self.surfaces, self.bodies.first_slot[:-1]
        sizes = np.diff(structure.residues.first_atom)
        self.residue_area = np.bincount(surfaces.residue, surfaces.area, len(sizes))
        self.residue_b = np.bincount(surfaces.residue, surfaces.b_norm, len(sizes)) / sizes
        self.outline = make_outline(structure, groups, self.residue_area)
        self.terminal = np.zeros(len(sizes), bool)
        for chain in structure.chains:
            own = self.terminal[chain.residues]
            own[:TERMINAL_RESIDUES] = own[-TERMINAL_RESIDUES:] = len(own) > LONGEST_PEPTIDE
        self.area = np.add.reduceat(surfaces.area, starts)
        self.apolar_share = np.add.reduceat(surfaces.area * (surfaces.traits & APOLAR), starts) / self.area
        self.surface_b = np.add.reduceat(surfaces.area * surfaces.b_norm, starts) / self.area
        self.residues_per_chain = np.array(
            [
                sum(chain.residues.stop - chain.residues.start for chain in group) / len(group)
                for group in groups
            ]
        )

    def measure(self, first: np.ndarray, second: np.ndarray, transforms: np.ndarray) -> Measured:
        """Measure group `first[k]` against group `second[k]` moved by `transforms[k]`."""
        frame, p = self.bodies.frame, self.parameters
        placements = frame[first] @ transforms @ np.linalg.inv(frame)[second]
        room = ROOM_PER_ATOM * len(self.surfaces.area) + (1 << 14)
        while True:
            totals, ends = np.zeros(len(first), TALLIES), np.zeros((len(first), 5), np.int64)
            listed, lost, touching = np.empty(room, np.int64), np.empty(room), np.empty(room, np.int64)
            if _measure_all(
                self.bodies,
                self.surfaces,
                visible_table(),
                np.array([first, second], np.int64),
                placements,
                ResidueTable(self.structure.residues.code, self.residue_area, self.terminal),
                (float(p.reach), float(p.contact_gap), float(p.beta_angle), float(p.min_area)),
                *(totals, ends, listed, lost, touching),
            ):
                break
            room *= 8
        kept = np.flatnonzero(totals["n_residues"])
        # Rounded, so that exact copies keep their order whatever the last bits are.
        order = np.argsort(-(totals["area1"] + totals["area2"])[kept].round(6), kind="stable")
        chosen = kept[order]
        features = self._features(totals[chosen], first[chosen], second[chosen])
        spans = ends[chosen].tolist()
        residues = [(listed[a:b], lost[a:b], listed[b:c], lost[b:c]) for a, b, c, _, _ in spans]
        contacts = [touching[start:stop] for *_, start, stop in spans]
        if len(chosen):
            placed = Placed(np.column_stack([first[chosen], second[chosen]]), transforms[chosen])
            features["separation"] = self._separation(placed)
            features |= residue_evidence(self.outline, placed, residues, contacts)
            features |= membrane_evidence(self.outline, self.bodies, placed)
        return Measured(chosen, features, residues, contacts)

    def _separation(self, placed: Placed) -> np.ndarray:
        bodies, (first, second), moves = self.bodies, placed.bodies.T, placed.transform[:, :3]
        squares = np.add.reduceat(np.einsum("ij,ij->j", bodies.xyz, bodies.xyz), bodies.first_slot[:-1])
        gyration = np.sqrt(squares / np.diff(bodies.first_slot) + 1e-6)
        step = np.einsum("nij,nj->ni", moves[:, :, :3], bodies.centre[second]) + moves[:, :, 3]
        return np.linalg.norm(step - bodies.centre[first], axis=1) / (gyration[first] + gyration[second])

    def _features(self, totals: np.ndarray, first: np.ndarray, second: np.ndarray) -> dict[str, np.ndarray]:
        features = {name: totals[name] for name in (*COUNTS, *SUMS)}
        area1, area2 = features.pop("area1"), features.pop("area2")
        area = (area1 + area2) / 2
        shorter = np.minimum(self.residues_per_chain[first], self.residues_per_chain[second])
        log_size = np.log(shorter + 1)
        surface_b = (self.surface_b[first] + self.surface_b[second]) / 2
        sum_b, no_b = (np.where(np.isnan(surface_b), np.nan, features[name]) for name in ("sum_b", "no_b"))
        features |= {f"{part}_share": features.pop(f"{part}_area") / area for part in AREA_PARTS}
        extension = self.area / np.diff(self.bodies.first_slot) ** COMPACT_EXPONENT
        return features | {
            "area": area,
            "avg_area": area / log_size,
            "sum_b": sum_b,
            "avg_sum_b": sum_b / log_size,
            "no_b": no_b,
            "avg_no_b": no_b / log_size,
            "avg_sum_b_no_b": sum_b * no_b / log_size**2 / 100,
            "buried_b": features["buried_b"] / area,
            "surface_b": surface_b,
            **{name: features[name] / (2 * area) for name in FIT},
            "relative_area": np.maximum(area1 / self.area[first], area2 / self.area[second]),
            "shorter_chain": shorter,
            "extension": np.sqrt(extension[first] * extension[second]),
            "surface_apolar_share": (self.apolar_share[first] + self.apolar_share[second]) / 2,
            "composition": totals["composition"] / area[:, None],
        }


@jit
def _measure_all(
    bodies: Bodies,
    surfaces: Surfaces,
    table: np.ndarray,
    partners: np.ndarray,
    placements: np.ndarray,
    residue_table: ResidueTable,
    parameters: tuple[float, float, float, float],
    totals: np.ndarray,
    ends: np.ndarray,
    listed: np.ndarray,
    lost: np.ndarray,
    touching: np.ndarray,
) -> bool:
    """Fill the last five arrays, or return False if the last three are too short.

    A placement's row of `ends` bounds its two sides in `listed` and `lost`, then its pairs in `touching`.
    """
    reach, contact_gap, beta_angle, min_area = parameters
    slots, offsets = np.empty((2, 1 << 13), np.int64), np.empty((1 << 13, 3))
    per_slot, per_residue = np.zeros(len(surfaces.radius), np.int32), np.zeros(len(residue_table.area))
    turn = np.zeros((2, 4, 4))
    n_listed = n_touching = 0
    for index in range(len(placements)):
        first, second, placement = partners[0, index], partners[1, index], placements[index]
        while True:
            count = find_pairs(bodies, first, second, placement, reach, slots, offsets)
            if count >= 0:
                break
            if len(offsets) > MAX_PAIRS:
                raise ValueError("two chains lie on top of each other, with too many atoms in one place")
            slots, offsets = np.empty((2, 4 * len(offsets)), np.int64), np.empty((4 * len(offsets), 3))
        if count == 0:
            continue
        offset, total = offsets[:count], totals[index]
        for row in range(3):
            turn[0, row, row] = 1.0
            for column in range(3):
                turn[1, row, column] = -placement[column, row]
        sides = make_side(slots[0, :count]), make_side(slots[1, :count])
        buried = (
            buried_areas(surfaces, table, sides[0], slots[1], offset, turn[0]),
            buried_areas(surfaces, table, sides[1], slots[0], offset, turn[1]),
        )
        total["area1"], total["area2"] = _sum(buried[0][0]), _sum(buried[1][0])
        if total["area1"] + total["area2"] <= 2 * min_area:
            continue
        if max(n_listed + 2 * count, n_touching + count) >= len(listed):
            return False
        is_contact = beta_contacts(sides[0], sides[1], offset, surfaces.radius, contact_gap, beta_angle)
        ends[index, 0], ends[index, 3] = n_listed, n_touching
        for which in range(2):
            side, (areas, covered) = sides[which], buried[which]
            interfacial = interfacial_atoms(side, is_contact, surfaces.bonds, per_slot)
            n_listed += tally_side(
                total,
                surfaces,
                side,
                areas,
                interfacial,
                residue_table,
                per_residue,
                listed[n_listed:],
                lost[n_listed:],
            )
            ends[index, 1 + which] = n_listed
            near = np.empty((4, len(sides[1 - which].slot)))
            tally_fit(total, surfaces, side, areas, covered, slots[1 - which], offset, turn[which], near)
        n_touching += tally_pairs(total, surfaces, slots, offset, is_contact, touching[n_touching:])
        ends[index, 4] = n_touching
    return True


@in_place
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    return total
