"""Ligands that a file passes off as the end of a protein chain, by writing TER after them."""

import gemmi

from ppiscale.structure.chemistry import residue_letter

LONGEST_LINK = 1.8  # Å; longer than a peptide or ester bond, and shorter than a bond to a metal


def trailing_ligands(span: gemmi.ResidueSpan, entity: gemmi.Entity | None) -> list[gemmi.Residue]:
    """What follows the chain's last amino acid and is not bonded to it."""
    end = len(span)
    while end and not _is_chain_residue(span[end - 1], entity):
        end -= 1
    if not end:
        return []
    while end < len(span) and _bonded(span[end - 1], span[end]):
        end += 1
    return [span[index] for index in range(end, len(span))]


def _is_chain_residue(residue: gemmi.Residue, entity: gemmi.Entity | None) -> bool:
    info = gemmi.find_tabulated_residue(residue.name)
    if info is not None and info.is_amino_acid():
        return not (info.is_standard() and residue.het_flag == "H")  # HETATM marks a free amino acid
    return residue_letter(residue.name) != "X" or residue.name in (entity.full_sequence if entity else ())


def _bonded(one: gemmi.Residue, two: gemmi.Residue) -> bool:
    return any(first.pos.dist(second.pos) < LONGEST_LINK for first in one for second in two)
