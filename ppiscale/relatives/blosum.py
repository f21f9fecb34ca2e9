"""BLOSUM62 (Henikoff and Henikoff 1992), in the order of AMINO_ACIDS. An unknown residue scores -1."""

from importlib.resources import files

import numpy as np

from ppiscale.structure.model import AMINO_ACIDS

# biotite's file, because importing its aligners would add half a second to each process.
_TEXT = files("biotite").joinpath("sequence/align/matrix_data/BLOSUM62.mat").read_text()
_LETTERS, *_ROWS = (line.split() for line in _TEXT.splitlines() if line and not line.startswith("#"))
_ORDER = [_LETTERS.index(letter) for letter in AMINO_ACIDS]

BLOSUM62 = np.array([row[1:] for row in _ROWS], np.int32)[np.ix_(_ORDER, _ORDER)]
BLOSUM62 = np.ascontiguousarray(np.pad(BLOSUM62, (0, 1), constant_values=-1))
GAP_OPEN, GAP_EXTEND = -12, -1  # BLAST's defaults; a gap's first residue costs GAP_OPEN
