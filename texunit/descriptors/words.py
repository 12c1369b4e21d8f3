"""Dwords as programs hold them and as people paste them."""

import operator
import re
from typing import Any

import numpy as np

from texunit.descriptors.registers import DWORD_MASK, Words
from texunit.errors import ArgumentError

MOST_WORDS = 256  # a whole HIP texture object, with its host-only part, is far shorter
MOST_TEXT = 1 << 20  # characters of a log that has an SRD: line
_MOST_AROUND_WORDS = 4096  # of any other text
_LABELS = re.compile(
    r"""
      ^\s*\(\w*gdb\).*$                    # a command that was copied with its output
    | (?:\#|//|```).*$                     # a comment, or the fence of a pasted block
    | <[^\n]*?>(?=\s*:)                    # gdb's symbol after an address
    """,
    re.VERBOSE | re.MULTILINE,
)
_REPEATS = re.compile(r"(\w+)\s*<repeats (\d{1,3}) times>")
_SEPARATORS = re.compile(r"[\s,;|{}\[\]()\"']+")
_NUMBER = re.compile(r"(-?)(0x)?([0-9a-f]{1,16})(u?l{0,2}|h)", re.IGNORECASE)


def as_words(words: Any) -> Words:
    """Take integers, signed or not, little-endian bytes, or text."""
    if isinstance(words, str):
        return parse_words(words)[0]
    if isinstance(words, bytes | bytearray | memoryview) and memoryview(words).itemsize == 1:
        words = np.frombuffer(bytes(words[: 4 * MOST_WORDS + 4]), np.uint8)
    if isinstance(words, np.ndarray):
        if words.size > 4 * MOST_WORDS:
            raise ArgumentError(f"a descriptor has 4, 8 or 12 dwords, not an array of shape {words.shape}")
        words = words.ravel()
        if words.dtype == np.uint8:
            if len(words) % 4:
                raise ArgumentError(f"{len(words)} bytes are not a whole number of dwords")
            words = words.view("<u4")
    try:
        if len(words) > MOST_WORDS:
            raise ArgumentError(f"a descriptor has 4, 8 or 12 dwords, not {len(words)}")
        if len(words) and all(isinstance(word, str) for word in words):
            return parse_words(" ".join(words))[0]
        numbers = list(map(operator.index, words))
    except ArgumentError:
        raise
    except TypeError:
        raise ArgumentError(f"descriptor words must be a sequence of integers, not {words!r:.80}") from None
    return tuple(map(_dword, numbers))


def _dword(number: int) -> int:
    if not -(1 << 31) <= number <= DWORD_MASK:
        raise ArgumentError(f"{number:#x} does not fit a dword: give 32-bit words (in gdb, x/12wx)")
    return number & DWORD_MASK


def parse_words(text: str, base: int | None = None) -> tuple[Words, str]:
    """Return the words in pasted text, and how numbers without 0x were read: "hex" or "decimal"."""
    if len(text) > MOST_TEXT:
        raise ArgumentError(f"{len(text)} characters are too many for a descriptor: give only its words")
    tokens = [token for line in _data_lines(text) for token in _SEPARATORS.split(line) if token]
    if len(tokens) > MOST_WORDS:
        raise ArgumentError(f"a descriptor has 4, 8 or 12 dwords, not {len(tokens)}: give one descriptor")
    numbers = []
    for token in tokens:
        if not (number := _NUMBER.fullmatch(token)):
            raise ArgumentError(f"{token[:40]!r} is not a hex or decimal number")
        numbers.append(number)
    bare = [number[3] + number[4].lower().strip("ul") for number in numbers if not number[2]]
    base = base or _base_of(bare)
    matters = len(bare) == len(numbers) or any(len(digits) > 1 for digits in bare)
    try:
        words = [int(number[1] + number[3], 16 if number[2] else base) for number in numbers]
    except ValueError:
        raise ArgumentError("the words have hex digits, so they are not decimal") from None
    return tuple(map(_dword, words)), "decimal" if base == 10 and matters else "hex"


def _base_of(bare: list[str]) -> int:
    """Hex if any number has a letter or a leading zero, or if all have exactly eight digits."""
    marked = any(not digits.isdecimal() or (digits[0] == "0" and len(digits) > 1) for digits in bare)
    return 16 if marked or all(len(digits) == 8 for digits in bare) else 10


def _data_lines(text: str) -> list[str]:
    """Drop what surrounds the numbers: a log around ROCr's line, a title, comments, addresses and names."""
    lines = text.lstrip("\ufeff").splitlines()
    if printed := [line[line.upper().index("SRD:") + 4 :] for line in lines if "SRD:" in line.upper()]:
        if len(printed) > 1:
            raise ArgumentError(f"there are {len(printed)} SRD: lines: give the one to decode")
        lines = printed if printed[0].strip() else lines
    lines = [line.strip() for line in lines if line.strip()]
    if sum(map(len, lines)) > _MOST_AROUND_WORDS:
        raise ArgumentError(f"over {_MOST_AROUND_WORDS} characters are no descriptor: give only its words")
    lines = [_LABELS.sub("", line) for line in lines]
    lines = [_REPEATS.sub(lambda run: f"{run[1]} " * int(run[2]), line) for line in lines]
    lines = [_without_names(line) for line in lines]
    while len(lines) > 1 and _is_title(lines[0]) and any(map(str.strip, lines[1:])):
        del lines[0]
    return lines


def _without_names(line: str) -> str:
    """Keep what follows "$1 =", "SRD:" or an address, and likewise each of several "name = value" on a line."""
    head, *values = re.split(r"[:=]", line)
    if not values:
        return head
    return " ".join([*(re.sub(r"[^\s,{]+\s*$", "", value) for value in values[:-1]), values[-1]])


def _is_title(line: str) -> bool:
    tokens = [token for token in _SEPARATORS.split(line) if token]
    return not tokens or (tokens[0][0].isalpha() and not _NUMBER.fullmatch(tokens[0]))
