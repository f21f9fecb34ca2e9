"""REMARK 350, and the list of assemblies in REMARK 300."""

import re
from itertools import batched, dropwhile

from ppiscale.export.records.definition import SOFTWARE, Definition, splice

# The records that the format puts before every remark.
TITLE_SECTION = re.compile(
    rb"HEADER|OBSLTE|TITLE|SPLIT|CAVEAT|COMPND|SOURCE|KEYWDS|EXPDTA|NUMMDL|MDLTYP|AUTHOR|REVDAT|SPRSDE|JRNL"
)
COORDINATES = re.compile(rb"ATOM|HETATM|MODEL")
REMARK = re.compile(rb"REMARK ([ \d]{2}\d)\b")
STATEMENT = re.compile(rb"REMARK 350 +(BIOMOLECULE|APPLY|BIOMT\d)")  # what comes before is a preamble
LISTED_IDS = re.compile(rb"REMARK 300 (BIOMOLECULE:|[ \d,]*\d[ ,]*\r?$)")
CHAINS_PER_LINE, IDS_PER_LINE = 9, 14


def with_assemblies(text: bytes, definitions: list[Definition]) -> bytes:
    """MASTER's count of remarks is left as it is, since no program needs it."""
    lines = text.splitlines(keepends=True)
    old = list(dropwhile(lambda number: not STATEMENT.match(lines[number]), _remark_lines(lines, 350)))
    new = _remark_350(definitions)
    text = (
        splice(lines, set(old), old[0], new[1:]) if old else splice(lines, set(), _place_for(lines, 351), new)
    )

    lines = text.splitlines(keepends=True)
    ids = batched(map(str, range(1, len(definitions) + 1)), IDS_PER_LINE, strict=False)
    listing = ("BIOMOLECULE: " + ",\n".join(", ".join(row) for row in ids)).splitlines()
    remark = _remark_lines(lines, 300)
    # The rest of the remark is the author's own text.
    if old := [number for number in remark if LISTED_IDS.match(lines[number])]:
        return splice(lines, set(old), old[0], _remark(300, listing))
    return splice(lines, set(), remark[0] if remark else _place_for(lines, 300), _remark(300, ["", *listing]))


def _remark_lines(lines: list[bytes], remark: int) -> list[int]:
    return [number for number, line in enumerate(lines) if line.startswith(b"REMARK %d" % remark)]


def _place_for(lines: list[bytes], remark: int) -> int:
    place = 0
    for number, line in enumerate(lines):
        if COORDINATES.match(line):
            break
        if TITLE_SECTION.match(line) or ((found := REMARK.match(line)) and int(found[1]) < remark):
            place = number + 1
    return place


def _remark(number: int, lines: list[str]) -> list[str]:
    return [f"REMARK {number} {line}".ljust(80) for line in lines]


def _remark_350(definitions: list[Definition]) -> list[str]:
    lines = []
    for number, definition in enumerate(definitions, 1):
        oligomer = definition.oligomer.upper()
        lines += ["", f"BIOMOLECULE: {number}"]
        lines += [f"AUTHOR DETERMINED BIOLOGICAL UNIT: {oligomer}"] * definition.by_author
        lines += [
            f"SOFTWARE DETERMINED QUATERNARY STRUCTURE: {oligomer}",
            f"SOFTWARE USED: {SOFTWARE.upper()}",
        ]
        totals = {
            "TOTAL BURIED SURFACE AREA: {:.0f} ANGSTROM**2": definition.buried_area,
            "SURFACE AREA OF THE COMPLEX: {:.0f} ANGSTROM**2": definition.surface_area,
            "CHANGE IN SOLVENT FREE ENERGY: {:z.1f} KCAL/MOL": definition.solvation_energy,
        }
        lines += [line.format(value) for line, value in totals.items() if value is not None]
        serial = 0
        for chains, operators in definition.generators:
            # No comma ends a line: biotite would take it for a chain without a name.
            for row, names in enumerate(batched(chains, CHAINS_PER_LINE, strict=False)):
                opening = "AND CHAINS:" if row else "APPLY THE FOLLOWING TO CHAINS:"
                lines.append(f"{opening:>30} {', '.join(names)}")
            for operator in operators:
                serial += 1
                for axis, (x, y, z, shift) in enumerate(batched(operator.numbers, 4, strict=True), 1):
                    # The serial has three columns, and must not run into the word before it.
                    lines.append(f"  BIOMT{axis} {serial % 1000:3d}{x:10.6f}{y:10.6f}{z:10.6f}{shift:z15.5f}")
    return _remark(350, lines)
