"""Argument types that several commands share."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

_NEGATIVE = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)
_MOST_AXES = 8


def shield_negatives(argv: Sequence[str]) -> list[str]:
    """argparse takes "-0.3,0.7" for an option, unless it starts with a space."""
    return [" " + each if _NEGATIVE.match(each) else each for each in argv]


def path(text: str) -> Path:
    """A shell leaves the ~ of --option=~/file alone."""
    return Path(os.path.expanduser(text))


def items(text: str) -> list[str]:
    """Of a list such as 2,3 or 2x3 or (2, 3)."""
    return re.findall(r"[^\s,x×()\[\]]+", text.lower())


def shape(wanted: str) -> Callable[[str], tuple[int, ...]]:
    """The type of a --shape. `wanted` tells someone who gave anything else what to give."""

    def parse(text: str) -> tuple[int, ...]:
        sizes = items(text)
        if not 0 < len(sizes) <= _MOST_AXES or not all(re.fullmatch(r"0*[1-9][0-9]{0,17}", size) for size in sizes):
            raise argparse.ArgumentTypeError(f"give {wanted}, not {text!r}")
        return tuple(map(int, sizes))

    return parse
