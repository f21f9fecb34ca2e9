"""Turns what is typed into the search box into a condition on `listing`."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from ppiscale.errors import PpiscaleError
from ppiscale.names import PDB_ID, extended_id

MAX_WORDS, MAX_IDS = 20, 5_000
UNIPROT_ID = r"[opq]\d[a-z\d]{3}\d|[a-nr-z]\d(?:[a-z][a-z\d]{2}\d){1,2}"
# An id may bring a chain (2A4A_A), a file's ending (2a4a.cif.gz) or an isoform (P00533-1).
ID = re.compile(rf"({PDB_ID})(?:[_:.][\w.]+|-assembly[\w.]+)?|({UNIPROT_ID})(?:[-.]\d+)?")
PHRASE = re.compile(r'["“”„]([^"“”„]+)["“”„]')
GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθκμπστω"} | {
    "λ": "lambda"
}


def searchable_sql(text: str) -> str:
    """Lower case with no accents, and with Greek letters spelt out as the archive spells them."""
    spelt = f"strip_accents(lower({text}))"
    for letter, name in GREEK.items():
        spelt = f"replace({spelt}, '{letter}', '{name}')"
    return f"if(strlen({text}) = length({text}), lower({text}), {spelt})"


@dataclass
class Search:
    """Any of the ids, and all of the words and quoted phrases."""

    condition: str
    values: dict[str, Any]
    entry_ids: list[str] = field(default_factory=list)


def parse_search(text: str) -> Search:
    decomposed = unicodedata.normalize("NFKD", text).lower()
    text = "".join(GREEK.get(sign, sign) for sign in decomposed if not unicodedata.combining(sign))
    ids, words, phrases = [], [], []
    for place, part in enumerate(PHRASE.split(text)):
        if place % 2 and len(phrase := _words(part)) > 1 and not ID.search(part):
            phrases.append(r"[^\pL\pN]+".join(phrase))
            continue
        for token in re.split(r"[\s,;|]+", part):
            if found := ID.fullmatch(token.strip("\"'‘’()[].")):
                ids.append(found[1] or found[2])
            elif token not in ("and", "or"):
                words += _words(token)
    if len(ids) == 1:  # it may as well be a word, such as 5HT3
        words.append(ids.pop())
    if len(words) + len(phrases) > MAX_WORDS or len(ids) > MAX_IDS:
        raise PpiscaleError(f"A search takes up to {MAX_WORDS} words and {MAX_IDS:,} ids.")

    values: dict[str, Any] = {f"word{place}": word for place, word in enumerate(words)}
    conditions = [f"contains(search_text, ${name})" for name in values]
    for place, pattern in enumerate(phrases):
        values[f"phrase{place}"] = pattern
        conditions.append(f"regexp_matches(search_text, $phrase{place})")
    if ids:
        values["ids"] = [extended_id(id_) for id_ in ids]
        conditions.append("entry_id IN (SELECT entry_id FROM aliases WHERE alias IN (SELECT unnest($ids)))")
    entry_ids = [extended_id(id_) for id_ in ids if re.fullmatch(PDB_ID, id_)]
    return Search(" AND ".join(conditions) or "false", values, entry_ids)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
