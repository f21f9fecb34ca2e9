"""Whether a file holds a computed model, and not the result of an experiment."""

import re

MODELLING_PROGRAM = re.compile(
    r"ALPHAFOLD|COLABFOLD|ESMFOLD|OPENFOLD|ROSETTAFOLD|\bBOLTZ-?\d?\b|\bCHAI-1|PROTENIX|MODELLER|SWISS-MODEL"
    r"|I-TASSER|HADDOCK|ZDOCK|\bHDOCK|CLUSPRO|LIGHTDOCK|PATCHDOCK|LZERD|\bGRAMM\b|POSE_ENERGIES_TABLE"
)
REFINEMENT_PROGRAM = re.compile(r"REFMAC|PHENIX|BUSTER|SHELX|SERVALCAT")


def is_predicted(method: str | None, remarks: str) -> bool:
    """A refined structure may name the predictor that gave its starting model."""
    if method is not None:
        return "THEORETICAL" in method or "PREDICT" in method
    remarks = remarks.upper()
    return bool(MODELLING_PROGRAM.search(remarks)) and not REFINEMENT_PROGRAM.search(remarks)
