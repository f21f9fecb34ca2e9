"""Every number that a verdict uses and that is neither fitted nor a threshold. SQL writes `${NAME}`."""

RESIDUE_ORDER = "ARNDCQEGHILKMFPSTWYV"  # of `interfaces.composition`

CONSTANTS: dict[str, float] = {
    # Interfaces
    "LONGEST_PEPTIDE": 60,  # residues; a longer chain's length says nothing about its interfaces
    "SMALL_AREA": 400,  # Å²; where a linear model may change the weight of size
    "AREA_LOG_ODDS": 3.5,  # for a factor of e in area, where only the area is known
    "EVEN_ODDS_AREA": 700,  # Å², likewise
    "PARTICLE_LOG_ODDS": 3,  # the least for a contact that was observed outside any crystal
    "MEMBRANE_ANGLE": 90,  # degrees between two chains' belts, past which they are head to tail
    "MEMBRANE_SHIFT": 25,  # Å between their belts, past which they are in different layers
    "MEMBRANE_LOG_ODDS": 4,  # what either costs; not decisive, as a few transporters are head to tail
    "MAX_LOG_ODDS": 12,
    # Candidates
    "UNEVEN_PARTS_ODDS": 0.1,  # copies of a protein seldom take different states in one crystal
    "CHANCE_FLOOR": 1e-12,  # keeps its logarithm finite
    "OWN_SHARE": 0.01,  # of `p_biological` is the type's own, so that it is never quite 0 or 1
    # Deposited assemblies
    "CLASHING_PAIRS": 30,  # refined structures have a few close pairs; chains that cross have dozens
    "CLASHING_SHARE": 0.1,  # of the buried atoms
    "SHORTEST_PROTEIN": 20,  # residues
    "PROBABILITY_FLOOR": 1e-5,  # keeps log-odds finite
    "FILAMENT_RISE": 3,  # Å along the axis of an assembly's operator
    "NUCLEIC_RULE_ERROR": 0.2,  # the chance that an assembly is right against the rules for nucleic acids
    "BROKEN_SUSPICION": 0.95,  # for an assembly that clashes, falls into pieces or has a gap
    "SOUND_SUSPICION": 0.02,  # for a whole shell or a filament without such a defect
    "KEPT_SUSPICION": 0.299,  # the most for a recommended assembly; just under the default `flag`
    # Wording
    "LONGEST_LIST": 8,
}

RESIDUE_CLASSES = {
    "ALIPHATIC_SHARE": "CILMV",
    "AROMATIC_SHARE": "FWY",
    "ACIDIC_SHARE": "DE",
    "CHARGED_SHARE": "RDEK",
    "ARGININE_SHARE": "R",
    "LYSINE_SHARE": "K",
    "GLYCINE_SHARE": "G",
}
"""Each stands for the share of an interface's area that these residues have."""
