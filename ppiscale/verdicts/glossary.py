"""The verdicts' terms, explained for a biologist."""

import re

KINDS = {
    "crystal_contact": "Part of the assembly is attached only by contacts that look like crystal packing.",
    "missed_interface": "The assembly leaves out a partner that binds it like a real one.",
    "other_interface": "The assembly joins the wrong neighbours: it rests on crystal packing, and leaves out "
    "an interface that looks real.",
    "disconnected": "Some of the assembly's subunits do not touch the others.",
    "clash": "Chains of the assembly run through each other.",
    "incomplete": "The assembly's operators build only a part of a symmetric particle.",
    "disagrees_with_relatives": "The entry alone would pass, but other crystals of this protein or its "
    "homologs show another assembly.",
}

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CUBIC = {"T": "tetrahedral", "O": "octahedral", "I": "icosahedral"}


def explain_formula(stoichiometry: str, symmetry: str | None = None) -> str:
    """`A2` and `C2` as "two copies of one protein, related by a 2-fold axis"."""
    if re.match("[DR]NA", stoichiometry):
        return "nucleic acid alone"
    proteins, _, nucleic = stoichiometry.partition("+")
    copies = [int(count or 1) for count in re.findall(r"[A-Za-z]'*(\d*)", proteins)]
    if len(copies) == 1:
        words = "a single protein chain" if copies == [1] else f"{_spelt(copies[0])} copies of one protein"
    elif len(set(copies)) == 1:
        each = "one copy" if copies[0] == 1 else f"{_spelt(copies[0])} copies"
        words = f"{each} of each of {_spelt(len(copies))} different proteins"
    else:
        words = f"{_spelt(sum(copies))} chains of {_spelt(len(copies))} different proteins"
    if nucleic:
        words += " with nucleic acid"
    if not symmetry or max(copies, default=1) == 1:
        return words
    return f"{words}, {_explain_symmetry(symmetry)}"


def _explain_symmetry(symmetry: str) -> str:
    if symmetry in _CUBIC:
        return f"in a shell with {_CUBIC[symmetry]} symmetry"
    if symmetry == "C1":
        return "with no symmetry"
    axis = f"related by rotation about one {symmetry[1:]}-fold axis"
    return axis if symmetry[0] == "C" else f"{axis} and by 2-fold axes across it"


def _spelt(count: int) -> str:
    return _COUNTS[count] if count < len(_COUNTS) else f"{count:,}"
