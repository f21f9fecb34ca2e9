"""Purification tags, which make many contacts in crystals and none in the cell."""

import re

REACH = 45  # residues from an end; pET's longest leaders are this long
_TAGS = r"H{5,}|WSHPQFEK|DYKDDDDK|EQKLISEEDL|MASMTGGQQMG"
_SITES = r"ENLYFQ[GS]?|LVPRGS(?:HM)?|LEVLFQ(?:GP)?|DDDDK"
# What cutting with thrombin, 3C or TEV protease leaves, with the common vectors' cloning sites.
_LEFT_OVER = r"^(?:GSHM(?:AS)?|GPLGS(?:PEF)?|GAM(?:GS|DP)?|GPHM|GSPEF|SNA|GSSGSSG)"
_LEADER = re.compile(f"{_TAGS}|{_SITES}|{_LEFT_OVER}")
_TRAILER = re.compile(f"(?:(?:AAA)?LE|GS|RS)?(?:{_TAGS}|{_SITES})|SGPSSG$")


def native_span(sequence: str) -> tuple[int, int]:
    """The first and last 1-based places of a chain that are neither a tag nor between a tag and its end."""
    reach = min(REACH, len(sequence) // 2)
    first = max((match.end() for match in _LEADER.finditer(sequence, 0, reach)), default=0)
    trailer = _TRAILER.search(sequence, len(sequence) - reach)
    return first + 1, trailer.start() if trailer else len(sequence)
