"""A copy of a structure with one score in its B column, for colouring in a viewer."""

import gemmi
import numpy as np

from ppiscale.structure.model import Chain, Residues


def colour(
    model: gemmi.Structure, chain: Chain, residues: Residues, scored: np.ndarray, values: np.ndarray
) -> None:
    """`scored` are indices into `residues`. Other atoms get B 0 and occupancy 0, which tells them apart."""
    keys = zip(residues.seq_num[scored].tolist(), residues.icode[scored].astype(str).tolist(), strict=True)
    value_of = dict(zip(keys, values.tolist(), strict=True))
    del model[1:]
    model.meta.refinement = []  # its B-factor statistics and TLS groups no longer describe the column
    for site in model[0].all():
        number = site.residue.seqid
        own = site.residue.subchain == chain.label_id
        value = value_of.get((number.num or 0, number.icode.strip())) if own else None
        site.atom.b_iso, site.atom.occ = (0.0, 0.0) if value is None else (round(value, 2), 1.0)
        site.atom.aniso = gemmi.SMat33f(0, 0, 0, 0, 0, 0)
