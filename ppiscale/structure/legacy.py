"""The legacy PDB format. The atoms go straight to arrays, and gemmi parses only the header."""

import re

import numpy as np

from ppiscale.structure.legacy_header import read_legacy_header
from ppiscale.structure.records import Header, Parsed, Records, changes
from ppiscale.structure.scanning import NEWLINE, is_among, numbers, text_of, word, words

ATOM, HETATM, ANISOU, TER, END, MODEL, ENDMDL = map(
    word, ("ATOM", "HETA", "ANIS", "TER", "END", "MODE", "ENDM")
)
LOWER_CASE = word("    ")
# Before 1996, columns 73-80 held the entry's id and a line number (1GDR).
NUMBERED_LINE = re.compile(rb"HEADER.{56}(\w{4}) {6}\1 *\d")
MASTER, EXPDTA, REMARK = map(word, ("MAST", "EXPD", "REMA"))
NOT_HEADER = [TER, END, MODEL, ENDMDL, *map(word, ("CONE", "SIGA", "SIGU"))]
UNUSED = [
    *map(word, ("SOUR", "KEYW", "AUTH", "JRNL", "SEQA", "HELI", "SHEE", "SSBO", "LINK", "CISP", "SITE"))
]
USED_REMARKS = [*map(word, ("2", "3", "285", "350"))]
LAST_COORDINATE_COLUMN = 54


class Lines:
    """Some lines of a text, read by the format's own column numbers, which start at 1."""

    def __init__(self, text: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
        self.text, self.starts, self.stops = text, starts, stops

    def __getitem__(self, rows: np.ndarray) -> Lines:
        return Lines(self.text, self.starts[rows], self.stops[rows])

    def words(self, first: int, last: int) -> np.ndarray:
        return words(self.text, self.starts + (first - 1), np.minimum(self.starts + last, self.stops))

    def numbers(self, first: int, last: int, otherwise: float = np.nan) -> np.ndarray:
        stops = np.minimum(self.starts + last, self.stops)
        return numbers(self.text, self.starts + (first - 1), stops, otherwise)


def parse_legacy(text: bytes, whole: bool) -> Parsed:
    width = 72 if NUMBERED_LINE.match(text) else 80
    array = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(array == NEWLINE).astype(np.uint32)
    starts = np.concatenate([np.zeros(1, np.uint32), ends[:-1] + 1])
    lines = Lines(array, starts, np.minimum(ends, starts + width))
    record = lines.words(1, 4) & ~LOWER_CASE
    rows = np.flatnonzero((record == ATOM) | (record == HETATM))
    if not len(rows):
        raise ValueError("no atoms: it is not a structure file, or is truncated")
    atoms = lines[rows]
    if (short := atoms.stops - atoms.starts < LAST_COORDINATE_COLUMN).any():
        line = rows[short.argmax()] + 1
        cause = "it is truncated" if line == len(ends) else "it is damaged"
        raise ValueError(f"{cause}: line {line} ends before the atom's coordinates do")
    remarks = _header_text(text, lines, record, rows[0], whole)
    if width < 80:
        remarks = "\n".join(line[:width] for line in remarks.split("\n"))
    header = read_legacy_header(remarks)
    tensors = _tensors(lines, record, rows) if whole or header.residual_b else np.empty((len(rows), 0))
    records = _records(atoms, record, rows, tensors)
    if "\nREVDAT" in remarks and (missing := _cut_off(header, remarks, records, record[rows[-1] :])):
        raise ValueError(f"it is truncated: the END record is missing, and so is {missing}")
    return Parsed(header, records, has_models=bool((record == MODEL).any()))


def _header_text(text: bytes, lines: Lines, record: np.ndarray, first_atom: int, whole: bool) -> str:
    """The other records, up to the end of the first section, where a second file's header may start."""
    closing = np.flatnonzero((record[first_atom:] == END) | (record[first_atom:] == ENDMDL))
    record = record[: first_atom + closing[0]] if len(closing) else record
    rows = np.flatnonzero((record != ATOM) & (record != HETATM) & (record != ANISOU))
    record = record[rows]
    wanted = ~is_among(record, NOT_HEADER)
    if not whole and EXPDTA in record:  # otherwise any remark may name the program that made a model
        wanted &= ~is_among(record, UNUSED) & (
            (record != REMARK) | is_among(lines[rows].words(8, 10), USED_REMARKS)
        )
    rows = rows[wanted]
    begins = changes(rows - np.arange(len(rows)))
    starts, stops = lines.starts[rows[begins]].tolist(), lines.stops[rows[np.roll(begins, -1)]].tolist()
    pieces = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
    return b"\n".join([b"", *pieces, b""]).decode(errors="replace")


def _records(atoms: Lines, record: np.ndarray, rows: np.ndarray, tensors: np.ndarray) -> Records:
    new_section = (record == END) | (record == MODEL) | (record == ENDMDL)
    number, icode, segment = atoms.words(23, 26), atoms.words(27, 27), atoms.words(73, 76)
    residue_name, chain = _residue_names_and_chains(atoms)
    # AutoDock keeps each atom's charge where the segment id belongs.
    if segment.any() and (changes(segment) & ~changes(number, icode, chain)).mean() > 0.2:
        segment[:] = 0
    occupancy = atoms.numbers(55, 60, 1.0)
    if np.count_nonzero(occupancy < 0) > len(rows) / 10:  # PQR keeps the charge here
        occupancy[:] = 1
    return Records(
        xyz=np.stack([atoms.numbers(first, first + 7) for first in (31, 39, 47)], axis=1),
        b=atoms.numbers(61, 66, 0.0),
        occupancy=occupancy,
        tensor=tensors,
        name=atoms.words(13, 16),
        symbol=atoms.words(77, 78),
        altloc=atoms.words(17, 17),
        residue_name=residue_name,
        number=number,
        icode=icode,
        chain=np.where(chain == 0, segment, chain),
        label=segment,
        label_seq=np.zeros(len(rows), np.int64),
        hetero=record[rows] == HETATM,
        part=(new_section | (record == TER)).cumsum()[rows],
        section=new_section.cumsum()[rows],
    )


def _residue_names_and_chains(atoms: Lines) -> tuple[np.ndarray, np.ndarray]:
    """Column 21 is the fourth letter of a residue's name (HISE, TIP3) or the first of a chain's (gemmi)."""
    name, chain, between = atoms.words(18, 20), atoms.words(21, 22), atoms.words(21, 21)
    if between.any():
        # A chain id of two letters is shared by residues of many names, and by the plainest of them.
        plain = np.isin(
            name, [word(text) for text in ("ALA", "GLY", "LEU", "VAL", "HOH", "A", "U", "DA", "DT")]
        )
        four_letters = (between != 0) & ~np.isin(chain, chain[plain])
        rows = np.flatnonzero(four_letters | (atoms.words(22, 22) == 0))
        name[rows], chain[rows] = atoms[rows].words(18, 21), atoms[rows].words(22, 22)
    return name, chain


def _tensors(lines: Lines, record: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """An ANISOU record counts only straight after its own atom."""
    following = np.minimum(rows + 1, len(record) - 1)
    own = (record[following] == ANISOU) & (lines[following].words(13, 17) == lines[rows].words(13, 17))
    listed, tensors = lines[following[own]], np.zeros((len(rows), 6))
    tensors[own] = (
        np.stack([listed.numbers(first, first + 6, 0.0) for first in range(29, 71, 7)], axis=1) / 1e4
    )
    return tensors


def _cut_off(header: Header, remarks: str, records: Records, last_records: np.ndarray) -> str | None:
    """What an archive entry lacks at its end. The format has no syntax to break, but an edit keeps END."""
    if END in last_records or MASTER in last_records:
        return None
    present = set(map(text_of, np.unique(records.chain[~records.hetero])))
    if absent := [chain for chain in header.polymers if chain not in present]:
        return f"chain {absent[0]}"
    if not records.hetero[-1] and TER not in last_records:
        return f"the rest of chain {text_of(records.chain[-1])}"
    names = records.residue_name[changes(records.number, records.chain, records.icode)]
    for name, count in re.findall(r"\nFORMUL.{6}(...) {3}.\s*(\d*)", remarks):
        if np.count_nonzero(names == word(name.strip())) < int(count or 1):
            return f"some {name.strip()}"
    models = re.search(r"\nNUMMDL +(\d+)", remarks)
    return "a model" if models and changes(records.section).sum() < int(models[1]) else None
