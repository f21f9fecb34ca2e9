"""Columns of text as arrays, without an object for each atom.

A field is a range of offsets into the text. A word is up to eight of its characters in one integer, which
compares quickly and reads as text through `.view("S8")`.
"""

from functools import cache

import numpy as np

from ppiscale.jit import jit

WORD_LENGTH = 8
TOO_LONG = -1
SPACE, NEWLINE, HASH, QUOTE, DOUBLE_QUOTE, QUESTION, TILDE = b" \n#'\"?~"
POINT, PLUS, MINUS, ZERO, NINE, BRACKET, LOWER_E = b".+-09(e"


@cache
def word(text: str) -> int:
    return int.from_bytes(text.encode(), "little")


def is_among(values: np.ndarray, wanted: list[int]) -> np.ndarray:
    """`np.isin` for words, which takes five times as long. A name too long for a word matches none."""
    keys = np.array(sorted(key for key in wanted if key < 2**63) or [TOO_LONG], np.int64)
    return keys.take(keys.searchsorted(values), mode="clip") == values


def text_of(packed: int) -> str:
    return int(packed).to_bytes(WORD_LENGTH, "little").rstrip(b"\0").decode()


@jit
def words(text: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Each field without its blanks, or TOO_LONG. A byte outside ASCII becomes a tilde."""
    found = np.empty(len(starts), np.int64)
    for field in range(len(starts)):
        packed, shift = np.int64(0), 0
        for index in range(starts[field], stops[field]):
            char = np.int64(text[index])
            if char > SPACE:
                packed |= (char if char < TILDE else np.int64(TILDE)) << shift
                shift += 8
        found[field] = packed if shift <= 8 * WORD_LENGTH else TOO_LONG
    return found


@jit
def numbers(text: np.ndarray, starts: np.ndarray, stops: np.ndarray, otherwise: float) -> np.ndarray:
    """Each field as a decimal number, which may have an exponent or an uncertainty in brackets."""
    found = np.empty(len(starts), np.float64)
    for field in range(len(starts)):
        value, sign, scale, step, mantissa = 0.0, 1.0, 1.0, 1.0, 0.0
        has_digits = has_exponent = has_ended = False
        for index in range(starts[field], stops[field]):
            char = np.int64(text[index])
            if char <= SPACE:
                has_ended = has_digits
            elif has_ended:  # parts of two numbers, from a line whose columns have slipped
                has_digits = False
                break
            elif ZERO <= char <= NINE:
                value, scale, has_digits = 10 * value + (char - ZERO), scale * step, True
            elif char == POINT and step == 1:
                step = 10.0
            elif char == MINUS and not has_digits:
                sign = -1.0
            elif char | SPACE == LOWER_E and has_digits and not has_exponent:
                mantissa, has_exponent = sign * value / scale, True
                value, sign, scale, step, has_digits = 0.0, 1.0, 1.0, 1.0, False
            elif char != PLUS:
                has_digits &= char == BRACKET
                break
        value = sign * value / scale
        if has_exponent:
            value = mantissa * 10.0**value
        found[field] = value if has_digits else otherwise
    return found


@jit
def cif_fields(text: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> int:
    """Split the body of a CIF loop, which must end with a blank, and return the number of its values.

    `starts` and `stops` are (columns, rows), and receive the fields. `.` and `?` are empty.
    """
    one, size = np.uint64(1), np.uint64(len(text))
    index, row, column = np.uint64(0), 0, 0
    while index < size:
        char, start = text[index], index
        index += one
        if char <= SPACE:
            continue
        if char == HASH:
            while index < size and text[index] != NEWLINE:
                index += one
            continue
        if char == QUOTE or char == DOUBLE_QUOTE:  # noqa: SIM109 (a tuple is slower to compile)
            start = index
            while index + one < size and not (text[index] == char and text[index + one] <= SPACE):
                index += one
            stop = index
        else:
            while text[index] > SPACE:
                index += one
            stop = start if index == start + one and (char == POINT or char == QUESTION) else index  # noqa: SIM109
        index += one
        starts[column, row], stops[column, row] = start, stop
        column += 1
        if column == len(starts):
            row, column = row + 1, 0
    return row * len(starts) + column


def integers(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Words as int32, and whether each is a whole number at all."""
    text = np.frombuffer(packed.tobytes(), np.uint8)
    starts = np.arange(0, len(text), WORD_LENGTH, dtype=np.uint32)
    found = numbers(text, starts, starts + WORD_LENGTH, 0.5)
    is_whole = (found == np.floor(found)) & (np.abs(found) < 1e9)
    return np.where(is_whole, found, 0).astype(np.int32), is_whole
