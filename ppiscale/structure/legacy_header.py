"""What a legacy file's header says of its experiment, its polymers and its assemblies.

The text starts with a line break, and so does each pattern, because `^` makes a search ten times slower.
"""

import re
from contextlib import suppress
from datetime import date

import gemmi
import numpy as np

from ppiscale.structure.crystal import as_matrix
from ppiscale.structure.deposited import expand_expression
from ppiscale.structure.model import Metadata
from ppiscale.structure.origin import is_predicted
from ppiscale.structure.records import Claim, Declared, Header

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
FIRST_YEAR = 1969  # of the hundred that two digits can mean
OLIGOMERS = [
    "MONO",
    "DI",
    "TRI",
    "TETRA",
    "PENTA",
    "HEXA",
    "HEPTA",
    "OCTA",
    "NONA",
    "DECA",
    "UNDECA",
    "DODECA",
]
RESIDUAL_B = ("LIKELY RESIDUAL", "RESIDUAL ONLY", "RESIDUAL B FACTORS ONLY")


def read_legacy_header(text: str) -> Header:
    # gemmi counts columns in bytes.
    stated = gemmi.read_pdb_string(text.encode("ascii", "replace"), max_line_length=80)
    deposited = _dates(re.findall(r"\nHEADER.{44}(\S{9})", text))
    revisions = _dates(re.findall(r"\nREVDAT.{7}(\S{9})", text))
    metadata = Metadata(
        title=_continued(text, "TITLE ") or None,
        method=_continued(text, "EXPDTA").upper() or None,
        resolution=stated.resolution if stated.resolution > 0 else None,
        deposited=min(deposited, default=None),
        released=min(revisions, default=None),
        revised=max(revisions, default=None),
    )
    polymers = _polymers(text, stated)
    claims = _claims(text, stated)
    return Header(
        legacy=True,
        metadata=metadata,
        stated=stated,
        polymers=polymers,
        non_polymers={chain.strip() for chain in re.findall(r"\nHET {4}.{4}(..)", text)} - polymers.keys(),
        claims=claims,
        crystal_unit=_crystal_unit(text, claims),
        as_released=bool(revisions) and "\nMASTER" in text,
        predicted=is_predicted(metadata.method, text),
        residual_b=any(phrase in text for phrase in RESIDUAL_B),
    )


def _continued(text: str, record: str) -> str:
    return " ".join(" ".join(re.findall(rf"\n{record}.{{4}}(.*)", text)).split())


def _dates(texts: list[str]) -> list[date]:
    dates = []
    for text in texts:
        with suppress(ValueError):
            day, month, year = text.split("-")
            full_year = FIRST_YEAR + (int(year) - FIRST_YEAR) % 100
            dates.append(date(full_year, MONTHS.index(month.upper()) + 1, int(day)))
    return dates


def _polymers(text: str, stated: gemmi.Structure) -> dict[str, Declared]:
    molecules = re.findall(r"MOLECULE: *([^;]*);.*?CHAIN: *([^;]*)", _continued(text, "COMPND"))
    descriptions = {chain.strip(): name for name, chains in molecules for chain in chains.split(",")}
    # An accession or a numbering too long for DBREF takes the two lines DBREF1 and DBREF2.
    references = re.findall(r"\nDBREF(?: .{6}(.).{13}UNP {4}|1.{6}(.).{13}UNP.*\nDBREF2.{12})(\w+)", text)
    accessions = {(short or long).strip(): code for short, long, code in reversed(references)}
    entities = [stated.entities[index] for index in range(len(stated.entities))]
    sequences = {entity.name: entity.full_sequence for entity in entities}
    return {
        chain: Declared(
            sequences.get(chain, []), None, descriptions.get(chain) or None, accessions.get(chain)
        )
        for chain in sequences | descriptions | accessions
    }


def _claims(text: str, stated: gemmi.Structure) -> list[Claim]:
    sections = re.findall(r"350 BIOMOLECULE: *(\S+)(.*?)(?=APPLY THE)", text, re.DOTALL)
    software = {key: found[1].strip() for key, about in sections if (found := re.search(r"USED:(.*)", about))}
    claims = {}
    for assembly in stated.assemblies:
        prefix = assembly.oligomeric_details.upper().removesuffix("MERIC").rstrip("-")
        count = int(prefix) if prefix.isdecimal() else None
        claims[assembly.name] = Claim(
            id=assembly.name,
            details=assembly.oligomeric_details.lower() or None,
            by_author=assembly.author_determined,
            by_software=assembly.software_determined,
            software=software.get(assembly.name) or None,
            evidence=(),
            n_polymers=OLIGOMERS.index(prefix) + 1 if prefix in OLIGOMERS else count,
            generators=[
                (rule.chains, np.array([as_matrix(op.transform) for op in rule.operators]).reshape(-1, 4, 4))
                for rule in assembly.generators
            ],
        )
    return list(claims.values())


def _crystal_unit(text: str, claims: list[Claim]) -> np.ndarray | None:
    """REMARK 285 of a virus, such as `CRYSTAL AU = (X0) * (BIOMT 1-20) * CHAINS F,G,J,X` (1RB8)."""
    if "285 CRYSTAL AU" not in text or not claims or not claims[0].generators:
        return None
    remark = " ".join(re.findall(r"\nREMARK 285(.*)", text))
    operators = {str(number): matrix for number, matrix in enumerate(claims[0].generators[0][1], 1)}
    try:
        for name, row, *values in re.findall(r"(X\d+) +([123])" + r" +(-?\d*\.\d+)" * 4, remark):
            operators.setdefault(name, np.eye(4))[int(row) - 1] = list(map(float, values))
        terms = re.findall(r"\((X\d+)\) *\* *\(BIOMT([^)]*)\)", remark)
        return np.concatenate(
            [expand_expression(f"({frame})({copies})", operators) for frame, copies in terms]
        )
    except ValueError:
        return None
