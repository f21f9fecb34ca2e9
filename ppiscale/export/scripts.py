"""PyMOL and ChimeraX scripts that open an exported file.

Both languages can run code, so only numbers and names of letters and digits enter a script.
"""

from ppiscale.export.coordinates import chain_names, file_stem
from ppiscale.export.targets import Recipe, ResidueId

SIDE_COLOURS = (("lightblue", "blue"), ("wheat", "orange"))  # of the chain, and of its buried residues


def pymol_script(recipe: Recipe) -> str:
    stem = file_stem(recipe)
    lines = [
        "set ignore_case_chain, off",
        f"load {stem}.cif, {recipe.target.kind}",
        "hide everything",
        "show cartoon",
        "show sticks, organic",
        "show spheres, inorganic",
        "util.cbc",
    ]
    for side, chain, residues, (pale, strong) in _sides(recipe):
        numbers = "+".join(number.replace("-", r"\-") for number in residues)
        lines += [
            f"color {pale}, chain {chain} and polymer",
            f"select side{side}, chain {chain} and polymer and resi {numbers}",
            f"color {strong}, side{side}",
            f"show sticks, side{side}",
        ]
    return "\n".join([*lines, "deselect", "orient", ""])


def chimerax_script(recipe: Recipe) -> str:
    lines = [f"open {file_stem(recipe)}.cif", "hide atoms", "cartoon", "show ligand | ions", "color bychain"]
    for side, chain, residues, (pale, strong) in _sides(recipe):
        lines += [
            f"color /{chain} & protein {pale}",
            f"name frozen side{side} /{chain}:{','.join(residues)} & protein",
            f"color side{side} {strong}",
            f"show side{side} atoms",
        ]
    return "\n".join([*lines, "style stick", "view", ""])


def _sides(recipe: Recipe) -> list[tuple[int, str, list[str], tuple[str, str]]]:
    sides = zip((1, 2), chain_names(recipe.chains), recipe.residues, SIDE_COLOURS, strict=False)
    return [(side, name, list(map(_number, found)), colours) for side, name, found, colours in sides if found]


def _number(residue: ResidueId) -> str:
    seq_num, icode = residue
    return f"{seq_num}{icode if icode.isascii() and icode.isalpha() else ''}"
