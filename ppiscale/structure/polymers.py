"""Which residues make polymers, and where each chain starts and ends.

Chemistry and bonds decide. HETATM, TER, labels and the header's sequences only settle what bonds leave open,
because every program writes them in its own way.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ppiscale.structure.bonds import C1, O2, OXT, Backbone, C, N, P
from ppiscale.structure.components import AMINO_ACID, NUCLEOTIDE, OTHER, WATER
from ppiscale.structure.records import Declared, Header, changes
from ppiscale.structure.residues import ResidueTable
from ppiscale.structure.scanning import is_among, text_of, word

LONGEST_LOOP = 100  # residues that a gap in the numbering may stand for
RISE = {AMINO_ACID: 3.8, NUCLEOTIDE: 7.0, OTHER: 7.0}  # Å that one residue can span
LONGEST_UNNUMBERED_GAP = 20.0  # Å across a missing loop, in a file that was numbered afresh
LONGEST_TAIL = 30  # residues from a chain to a lone residue that still belongs to it
LONGEST_LIGAND = 4  # residues of a HETATM peptide that shares the id of a chain
SIGNATURE = 8  # residues that identify another copy of a chain


@dataclass(frozen=True)
class Polymer:
    kind: str  # protein, dna or rna
    residues: np.ndarray  # in the order of the chain
    linked: np.ndarray  # whether each is bonded to the one before
    declared: Declared | None


def find_polymers(table: ResidueTable, header: Header) -> list[Polymer]:
    """Chain by chain, in the order in which the file first names them."""
    chains = table.records.chain[table.head]
    solute = np.flatnonzero(table.family != WATER)
    by_chain: dict[int, list[np.ndarray]] = {}
    for start, stop in pairwise([*np.flatnonzero(changes(chains[solute])).tolist(), len(solute)]):
        by_chain.setdefault(chains[solute[start]], []).append(solute[start:stop])
    finder = _Finder(table, header)
    return [polymer for parts in by_chain.values() for polymer in finder.polymers(np.concatenate(parts))]


class _Finder:
    def __init__(self, table: ResidueTable, header: Header) -> None:
        self.table, self.header, self.backbone = table, header, Backbone(table)
        records, head = table.records, table.head
        self.family, self.number = self.backbone.family, table.number
        self.chain, self.label, self.part = records.chain[head], records.label[head], records.part[head]
        self.name, self.hetero, self.section = (
            records.residue_name[head],
            records.hetero[head],
            records.section[head],
        )
        self.place = self.number.astype(np.int64) << 8 | records.icode[head] & 0xFF
        self.listed = np.zeros(len(table), bool)  # as part of a polymer, by the header
        if not header.legacy:
            labels = [word(label) for label, polymer in header.polymers.items() if polymer.sequence]
            self.listed = (records.label_seq[head] != 0) & is_among(self.label, labels)

    def polymers(self, residues: np.ndarray) -> list[Polymer]:
        """Those among the residues of one author chain."""
        chain = self._candidates(residues)
        if not len(chain):
            return []
        linked = self._links(chain)
        found = []
        for start, stop in pairwise([0, *self._repeats(chain, linked), len(chain)]):
            members, bonds = self._without_ligands(*self._in_order(chain[start:stop], linked[start:stop]))
            for first, last in pairwise([0, *self._ends(members, bonds), len(members)]):
                if last > first and (polymer := self._polymer(members[first:last], bonds[first:last])):
                    found.append(polymer)
        return found

    def _declared(self, residue: int) -> Declared | None:
        return self.header.polymers.get(text_of((self.chain if self.header.legacy else self.label)[residue]))

    def _links(self, chain: np.ndarray) -> np.ndarray:
        return np.concatenate([[False], self.backbone.linked(chain[:-1], chain[1:])])[: len(chain)]

    def _candidates(self, residues: np.ndarray) -> np.ndarray:
        """Amino acids, nucleotides, what the header lists, and whatever continues their backbone."""
        wanted = (self.family[residues] != OTHER) | self.listed[residues]
        declared = self._declared(residues[0]) if self.header.legacy else None
        if declared and declared.sequence:
            named = is_among(self.name[residues], [word(name) for name in set(declared.sequence)])
            hetero = self.hetero[residues]
            # After the chain's TER, or as HETATM, an amino acid may be a ligand.
            last_part = self.part[residues[~hetero]].max(initial=self.part[residues[0]])
            is_doubtful = hetero & (self.table.standard[residues] | (self.part[residues] > last_part))
            self.listed[residues] = named & ~is_doubtful
            return residues[wanted | named]
        if self.listed[residues].any():
            return residues[wanted]
        self._add_bonded(residues, wanted)
        by_number = np.argsort(self.number[residues], kind="stable")
        if not wanted.all() and (np.diff(by_number) < 0).any():  # a cap may be listed with the ligands
            wanted[by_number] = self._add_bonded(residues[by_number], wanted[by_number])
        return residues[wanted]

    def _add_bonded(self, residues: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Grow each run of wanted residues for as long as bonds lead on."""
        for edge in np.flatnonzero(wanted[1:] != wanted[:-1]).tolist():
            step = 1 if wanted[edge] else -1
            index = edge + 1 if wanted[edge] else edge
            while 0 <= index < len(residues) and not wanted[index]:
                pair = residues[index - 1 : index + 1] if step == 1 else residues[index : index + 2]
                if not self.backbone.linked_somehow(*pair):
                    break
                wanted[index] = True
                index += step
        return wanted

    def _repeats(self, chain: np.ndarray, linked: np.ndarray) -> list[int]:
        """Where, without a bond, a section begins or the numbering goes back to numbers already used."""
        number, section = self.number[chain], self.section[chain]
        restarts = (number[1:] <= number[:-1]) | (section[1:] != section[:-1])
        bounds = (np.flatnonzero(restarts & ~linked[1:]) + 1).tolist()
        if not bounds:
            return []
        starts: list[int] = []
        used = set(self.place[chain[: bounds[0]]].tolist())
        for start, stop in pairwise([*bounds, len(chain)]):
            places = set(self.place[chain[start:stop]].tolist())
            if section[start] != section[start - 1] or not used.isdisjoint(places):
                starts.append(start)
                used.clear()
            used |= places
        return starts

    def _in_order(self, chain: np.ndarray, linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By number, if that makes more bonds: some programs write MSE with the ligands, after the chain."""
        number = self.number[chain]
        if (number[1:] < number[:-1]).any() and not linked[1:].all():
            by_number = chain[np.argsort(number, kind="stable")]
            if (bonds := self._links(by_number)).sum() > linked.sum():
                return by_number, bonds
        return chain, linked

    def _without_ligands(self, chain: np.ndarray, linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Drop free amino acids and nucleotides, judging each bonded fragment as a whole."""
        listed = self.listed[chain]
        if listed.all():
            return chain, linked
        starts = np.flatnonzero(~linked)
        sizes = np.diff(starts, append=len(chain))
        plain = ~self.hetero[chain] & (self.table.family[chain] != OTHER)
        has_plain, sure = np.logical_or.reduceat(plain, starts), np.logical_or.reduceat(listed, starts)
        is_trace = ~(self.backbone.has[N] & self.backbone.has[C] | self.backbone.has[C1])[chain[starts]]
        sure |= has_plain & ((sizes > 1) | is_trace)
        if not listed.any():
            sure |= sizes > (LONGEST_LIGAND if sure.any() else 1)
        kept = sure.repeat(sizes)
        anchors = np.flatnonzero(kept)
        for start, size in zip(starts[~sure].tolist(), sizes[~sure].tolist(), strict=True):
            kept[start : start + size] = len(anchors) and self._belongs(chain, anchors, start, listed.any())
        return chain[kept], linked[kept]

    def _belongs(self, chain: np.ndarray, anchors: np.ndarray, start: int, has_list: bool) -> bool:
        """Whether an unbonded fragment is a piece of the chain between two gaps, or past one at its end."""
        residue, place = chain[start], int(anchors.searchsorted(start))
        before, after = chain[anchors[max(place - 1, 0)]], chain[anchors[min(place, len(anchors) - 1)]]
        if self.number[before] < self.number[residue] < self.number[after] and 0 < place < len(anchors):
            return bool(self.table.family[residue] != OTHER)
        is_free = self.backbone.has[OXT, residue] or self.table.family[residue] == OTHER
        if self.hetero[residue]:
            is_free |= has_list or self.table.standard[residue] or self.part[residue] != self.part[before]
        return not is_free and bool(
            np.abs(self.number[[before, after]] - self.number[residue]).min() <= LONGEST_TAIL
        )

    def _ends(self, chain: np.ndarray, linked: np.ndarray) -> list[int]:
        """Where a new molecule starts under the same id, with numbers of its own."""
        listed = self.listed[chain]
        if listed.any():
            if self.header.legacy:
                return []
            return np.flatnonzero(listed)[changes(self.label[chain[listed]])][1:].tolist()
        starts = [0]
        for index in (np.flatnonzero(~linked[1:]) + 1).tolist():
            if self._is_end(chain[starts[-1] : index], chain[index:]):
                starts.append(index)
        return starts[1:]

    def _is_end(self, so_far: np.ndarray, rest: np.ndarray) -> bool:
        before, after = int(so_far[-1]), int(rest[0])
        families = {int(self.family[before]), int(self.family[after])}
        if families == {AMINO_ACID, NUCLEOTIDE}:
            return True
        step, distance = int(self.number[after] - self.number[before]), self.backbone.distance(before, after)
        has_ter, has_oxt = self.part[before] != self.part[after], self.backbone.has[OXT, before]
        is_copy = self._starts_again(so_far, rest)
        lacks_phosphate = families == {NUCLEOTIDE} and not self.backbone.has[P, after]
        if not self.chain[after] and (has_oxt or is_copy or lacks_phosphate):
            return True
        may_be_loop = 1 < step <= LONGEST_LOOP
        if may_be_loop and distance < RISE[max(families)] * (step + 1):
            return False
        if is_copy:
            return True
        if self.label[before] != self.label[after] and not self.hetero[[before, after]].any():
            return not may_be_loop
        if self.chain[after]:
            return bool(has_ter and has_oxt and not may_be_loop)
        return bool(has_ter or not 0 <= step <= LONGEST_LOOP or distance > LONGEST_UNNUMBERED_GAP)

    def _starts_again(self, so_far: np.ndarray, rest: np.ndarray) -> bool:
        signature = self.name[rest[:SIGNATURE]]
        return (
            len(set(signature.tolist())) > SIGNATURE / 2
            and signature.tobytes() in self.name[so_far].tobytes()
        )

    def _polymer(self, chain: np.ndarray, linked: np.ndarray) -> Polymer | None:
        declared = self._declared(chain[self.listed[chain].argmax()])
        kind = declared.kind if declared and self.section[chain[0]] == self.section[0] else None
        # The archive counts a residue bonded to the chain's end, but not in its sequence, as a ligand.
        while declared and len(chain) > 1 and self._is_foreign(chain[-1], declared):
            chain, linked = chain[:-1], linked[:-1]
        if kind is None and (len(chain) > 1 or self.listed[chain[0]]):
            counts = np.bincount(self.family[chain], minlength=WATER)
            if 2 * counts[OTHER] > len(chain) and not self.listed[chain].any():
                return None
            if counts[AMINO_ACID] > counts[NUCLEOTIDE]:
                kind = "protein"
            elif counts[NUCLEOTIDE]:
                kind = "rna" if self._is_rna(chain) else "dna"
        return Polymer(kind, chain, linked, declared) if kind else None

    def _is_foreign(self, residue: int, declared: Declared) -> bool:
        is_doubtful = self.hetero[residue] and not self.listed[residue] and declared.sequence
        return bool(is_doubtful) and text_of(self.name[residue]) not in declared.sequence

    def _is_rna(self, chain: np.ndarray) -> bool:
        if sugars := np.count_nonzero(self.backbone.has[C1, chain]):
            return bool(np.count_nonzero(self.backbone.has[O2, chain]) > sugars / 2)
        return not (self.name[chain] & 0xFF == ord("D")).any()
