"""How the archive names entries and their files."""

import re

PDB_ID = r"pdb_[0-9a-z]{8}|[1-9][0-9a-z]{3}"
ASSEMBLY_FILE_ENDING = r"(?:-assembly-?\d+\.\w+|\.pdb\d+)(?:\.gz)?"  # such a file is already expanded


def extended_id(text: str) -> str:
    """`pdb_00001uby` for `1UBY` or `PDB_00001UBY`. Any other id comes back as it is, trimmed."""
    text = text.strip()
    if not re.fullmatch(PDB_ID, text.lower()):
        return text
    return text.lower() if len(text) > 4 else f"pdb_0000{text.lower()}"


EXTENDED_ID_MACRO = (
    "CREATE MACRO pdb_id(id) AS CASE WHEN length(id) = 4 THEN 'pdb_0000' || lower(id) ELSE lower(id) END"
)
