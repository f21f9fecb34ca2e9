"""Hand gemmi less mmCIF text at a time.

gemmi holds 32 bytes for each value of a loop and doubles that store as it grows, which takes over 4 GB for
four million atoms. Its finished structure is a tenth of that.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import gemmi

SLICE_BYTES = 48 * 1024**2
ATOM_LOOP = re.compile(rb"\nloop_\s+(?:_atom_site\.\S+\s+)+(?=ATOM |HETATM )")
ATOM_ROW, LOOP_END = re.compile(rb"\n(?:ATOM|HETATM) "), re.compile(rb"\n(?:#|loop_|_|data_)")


def without_anisotropy(text: bytes) -> bytes:
    """Nothing reads this loop, and it is an eighth of the archive's parsing."""
    start = text.find(b"\nloop_\n_atom_site_anisotrop.")
    stop = text.find(b"\n#", start) if start >= 0 else -1
    if stop < 0:
        return text
    last_tag = text.rfind(b"\n_", start, stop)
    return text[:start] + text[stop:] if text.startswith(b"\n_atom_site_anisotrop.", last_tag) else text


def split_atoms(text: bytes) -> tuple[bytes, Iterator[bytes]]:
    """The file with only its first slice of atoms, and each later slice under the file's header."""
    loop = ATOM_LOOP.search(text) if len(text) > 2 * SLICE_BYTES else None
    if loop is None:
        return text, iter(())
    last_row = max(text.rfind(b"\nATOM "), text.rfind(b"\nHETATM "))
    cuts = [loop.end()]
    while (row := ATOM_ROW.search(text, cuts[-1] + SLICE_BYTES, last_row)) is not None:
        cuts.append(row.start())
    # The last slice ends with its row, which may run over several lines, and the first takes what follows.
    after = LOOP_END.search(text, last_row)
    cuts.append(after.start() if after else len(text))
    later = (text[: cuts[0]] + text[start:stop] for start, stop in pairwise(cuts[1:]))
    return text[: cuts[1]] + text[cuts[-1] :], later


def append_atoms(structure: gemmi.Structure, more: gemmi.Structure) -> None:
    """Continue `structure`, whose chain parts are not merged yet, with the next slice."""
    for model in more:
        whole = structure.find_or_add_model(model.num)
        for chain in model:
            last = whole[-1][-1] if len(whole) and whole[-1].name == chain.name else None
            if last is not None and last.seqid == chain[0].seqid and last.name == chain[0].name:
                for atom in chain[0]:
                    last.add_atom(atom)
                del chain[0]
            if len(chain):
                whole.add_chain(chain)
