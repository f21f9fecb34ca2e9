"""Every number that a verdict uses and that is neither fitted nor a threshold. SQL writes `${NAME}`."""

RESIDUE_ORDER = "ARNDCQEGHILKMFPSTWYV"  # of `interfaces.composition`

CONSTANTS: dict[str, float] = {
    # Interfaces
    "SMALL_AREA": 400,  # Å²; size has one weight below this and another above
    "ALTERNATIVES_LOG_ODDS": -12,  # chains that take each other's place never meet
    "AREA_LOG_ODDS": 3.5,  # about what `p_biological` gives to a factor of e in area
    "EVEN_ODDS_AREA": 500,  # Å²; where only the area is known
    "DISULFIDE_LOG_ODDS": 2,  # the least for a type that a disulfide crosses
    # Candidates
    "MAX_LOG_ODDS": 12,
    "UNEVEN_PARTS_ODDS": 0.1,  # copies of a protein seldom take different states in one crystal
    # Deposited assemblies
    "CLASHING_PAIRS": 30,  # refined structures have a few close pairs; chains that cross have dozens
    "CLASHING_SHARE": 0.1,  # of the buried atoms
    "SHORTEST_PROTEIN": 20,  # residues
    "PROBABILITY_FLOOR": 1e-5,  # keeps log-odds finite
    "OMISSION_ODDS_DIVISOR": 9,  # a real interface is taken to be omitted one time in nine
    "EXPERIMENT_LOG_ODDS": 1.5,  # too few labelled assemblies cite an experiment to fit this
    "BROKEN_SUSPICION": 0.95,  # for an assembly that clashes or falls into pieces
}

RESIDUE_CLASSES = {
    "ALIPHATIC_SHARE": "CILMV",
    "AROMATIC_SHARE": "FWY",
    "ACIDIC_SHARE": "DE",
    "CHARGED_SHARE": "RDEK",
    "ARGININE_SHARE": "R",
    "GLYCINE_SHARE": "G",
}
"""Each stands for the share of an interface's area that these residues have."""
