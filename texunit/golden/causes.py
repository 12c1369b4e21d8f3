"""Likely causes of a difference between two planes of texels, `[H, W, C]`.

Each classic mistake is applied to the expected picture; the one that leaves the least error is named if it leaves
little. Large pictures are judged on a sample, so the cost is bounded.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from texunit.golden.snapshot import MOST_CHANNELS, is_picture
from texunit.golden.tolerance import distances

Plane = NDArray[Any]
Values = NDArray[np.float64]

_SAMPLE = 4096  # texels from the whole plane, and as many again at and around those that differ
# Of the error, the most that a cause may leave. On pure noise, averaging four texels of each picture leaves a half.
_UNEXPLAINED = 0.3
_FEW_TEXELS = 64  # below this, chance fits are common and only a perfect one counts
_FEWEST_TEXELS = 4
_FLIPS: dict[str, Callable[[Plane], Plane]] = {
    "flipped vertically; is row 0 the top in one and the bottom in the other?": lambda plane: plane[::-1],
    "flipped horizontally": lambda plane: plane[:, ::-1],
    "flipped both ways (turned by 180 degrees)": lambda plane: plane[::-1, ::-1],
    "flipped about the diagonal (transposed); are x and y exchanged?": lambda plane: plane.swapaxes(0, 1),
}
_HALF_STEPS = (0, 0.5, -0.5, 1, -1)
_WHOLE_STEPS = (2, 3, 4, 8)  # half a texel, or one, of a magnified texture
_SHIFTS = [
    *sorted(itertools.product(_HALF_STEPS, repeat=2), key=lambda shift: abs(shift[0]) + abs(shift[1]))[1:],
    *((k * x, k * y) for k in _WHOLE_STEPS for x, y in itertools.product((0, 1, -1), repeat=2) if x or y),
]
_WEIGHT_ERROR = 2 / 256  # GPUs cut each of the two bilinear weights to 8 bits
_NEIGHBOURS = (-8, -1, 0, 1, 8)
_WHITES = (255, 65535)
_EDGE_SHARE = 8  # half a texel of a 4×4 texture covers an eighth of the picture


class _Fit(NamedTuple):
    left: float  # the share of the error that remains
    cause: str


def likely_cause(expected: Plane, actual: Plane, failing: NDArray[np.bool_], worst: float, letters: str) -> str | None:
    """`failing` marks the texels to explain, `worst` is their largest error, and `letters` names the channels."""
    with np.errstate(all="ignore"):
        sample = _Sample(expected, actual, failing)
        if cause := _ranges(sample):
            return cause
        fits = [*_flips(sample), *_swaps(sample, letters), *_curves(sample), *_shifts(sample)]
        best = min(fits, key=lambda fit: fit.left, default=None)  # of equal fits, the first and simplest
        if best and best.left <= _UNEXPLAINED:
            return best.cause
        return _rounding(sample, worst) or _edges(failing) or _blank(sample, failing) or _one_channel(sample, letters)


def mismatch_cause(expected: NDArray[Any], actual: NDArray[Any]) -> str | None:
    """For two arrays of different shape or type."""
    was, now = expected.shape, actual.shape
    if was == now:
        white = {"uint8": "255", "uint16": "65535"}.get(expected.dtype.name, "1.0")
        rescale = f", with {white} as white" * ({expected.dtype.kind, actual.dtype.kind} == {"u", "f"})
        return f"another type, and values are never converted; make the actual {expected.dtype.name}{rescale}"
    for role, first, last in (("actual", now, was), ("expected", was, now)):
        if len(first) == 3 and first[0] <= MOST_CHANNELS and (*first[1:], first[0]) == last:
            return f"the {role} has its channels first; np.moveaxis(array, 0, -1) puts them last"
    if is_picture(expected) and is_picture(actual):
        if was[:2] == now[:2]:
            return f"another number of channels: {math.prod(now[2:])} in place of {math.prod(was[2:])}"
        if was[:2] == now[1::-1]:
            return "width and height are exchanged; a shape gives the height first"
    return "as many values in another shape; is a reshape missing?" if expected.size == actual.size else None


class _Sample:
    def __init__(self, expected: Plane, actual: Plane, failing: NDArray[np.bool_]) -> None:
        self.expected, self.actual = expected, actual
        self.height, self.width, self.channels = expected.shape
        chosen = np.arange(failing.size) if failing.size <= _SAMPLE else _choose(failing)
        self.y, self.x = np.divmod(chosen, self.width)
        self.was, self.now = self.at(expected), self.at(actual)
        self.normalized = expected.dtype.kind in "ui" and expected.itemsize <= 2
        self.error = self.excess(self.was, self.now)

    def stored(self, plane: Plane) -> NDArray[Any]:
        texels: NDArray[Any] = plane[self.y, self.x]
        return texels

    def at(self, plane: Plane, dx: float = 0, dy: float = 0) -> Values:
        """The plane's values at an offset from each sampled texel, interpolated, and clamped at the edges."""
        total = np.zeros((len(self.x), self.channels))
        for (y, wy), (x, wx) in itertools.product(_taps(self.y, dy, self.height), _taps(self.x, dx, self.width)):
            total += wy * wx * plane[y, x].astype(np.float64)
        return total

    def excess(self, one: Values, other: Values) -> Values:
        """Per texel, the error that rounding to the stored integers does not account for."""
        error = np.nan_to_num(np.abs(one - other), nan=0, posinf=0)
        total: Values = np.maximum(error - 0.5 * self.normalized, 0).sum(axis=1)
        return total

    def fit(self, cause: str, one: Values, other: Values, where: NDArray[np.bool_] | None = None) -> Iterator[_Fit]:
        """How well a mistake fits, given two sets of values that it would make equal."""
        before, after = self.error, self.excess(one, other)
        if where is not None:
            before, after = before[where], after[where]
        differing = np.count_nonzero(before)
        if differing < _FEWEST_TEXELS:
            return
        left = after.sum() / before.sum()
        if left <= (_UNEXPLAINED if differing >= _FEW_TEXELS else 1e-3):
            yield _Fit(float(left), cause)


def _choose(failing: NDArray[np.bool_]) -> NDArray[Any]:
    """Failing texels come with their neighbours, or a blur would seem to remove an error that it only spreads."""
    random, differing = np.random.default_rng(0), np.flatnonzero(failing)
    around = [dy * failing.shape[1] + dx for dy, dx in itertools.product((-1, 0, 1), repeat=2)]
    centres = random.choice(differing, min(len(differing), _SAMPLE // len(around)), replace=False)
    anywhere = random.choice(failing.size, _SAMPLE, replace=False)
    return np.union1d(anywhere, np.add.outer(centres, around) % failing.size)


def _taps(index: NDArray[Any], offset: float, size: int) -> list[tuple[NDArray[Any], float]]:
    whole, fraction = divmod(offset, 1)
    taps = ((int(whole), 1 - fraction), (int(whole) + 1, fraction))
    return [(np.clip(index + step, 0, size - 1), weight) for step, weight in taps if weight]


def _both_ways(forwards: Iterator[_Fit], backwards: Iterator[_Fit]) -> Iterator[_Fit]:
    """A move must fit when made and when undone: either alone may just carry an error out of the sample."""
    return map(max, forwards, backwards)


def _ranges(sample: _Sample) -> str | None:
    if np.count_nonzero(sample.error) < _FEWEST_TEXELS:
        return None
    slack = 1 / 255 if sample.expected.dtype.kind == "f" else 1  # either may have been cut to whole numbers
    for white in _WHITES:
        for small, large, now, was in ((sample.now, sample.was, 1, white), (sample.was, sample.now, white, 1)):
            # A dark picture would fit any factor.
            if small.any() and large.max() > white / 4 and (abs(large / white - small) < slack).all():
                return f"another range: white is {now} in the actual and {was} in the expected"
    return None


def _flips(sample: _Sample) -> Iterator[_Fit]:
    for cause, flip in _FLIPS.items():
        expected, actual = flip(sample.expected), flip(sample.actual)
        if expected.shape == sample.expected.shape:
            forwards = sample.fit(cause, sample.at(expected), sample.now)
            yield from _both_ways(forwards, sample.fit(cause, sample.was, sample.at(actual)))


def _swaps(sample: _Sample, letters: str) -> Iterator[_Fit]:
    straight = np.arange(sample.channels)
    orders = sorted(itertools.permutations(straight), key=lambda order: np.count_nonzero(order != straight))
    for order in orders[1:]:
        cause = f"swapped channels: {letters} holds the expected {''.join(letters[channel] for channel in order)}"
        yield from sample.fit(cause, sample.was[:, order], sample.now)


def _curves(sample: _Sample) -> Iterator[_Fit]:
    from texunit.formats import srgb

    dtype = sample.expected.dtype
    if not (sample.normalized or dtype.kind == "f"):
        return
    white = np.iinfo(dtype).max if sample.normalized else 1
    # The last of two or four channels may be alpha, which the curve leaves alone.
    for colours in sorted({sample.channels - (sample.channels % 2 == 0), sample.channels}):
        for curve, cause in (
            (srgb.encode, "sRGB against linear: the actual is the expected encoded to sRGB (brighter)"),
            (srgb.decode, "sRGB against linear: the actual is the expected decoded from sRGB (darker)"),
        ):
            curved = sample.was.copy()
            curved[:, :colours] = white * curve(np.clip(np.nan_to_num(curved[:, :colours]) / white, 0, 1))
            yield from sample.fit(cause, curved, sample.now)


def _shifts(sample: _Sample) -> Iterator[_Fit]:
    expected, actual = sample.expected, sample.actual
    for dx, dy in _SHIFTS:
        # What was shifted in from outside depends on the address mode, so the edges have no say.
        inside = (abs(dx) <= sample.x) & (sample.x <= sample.width - 1 - abs(dx))
        inside &= (abs(dy) <= sample.y) & (sample.y <= sample.height - 1 - abs(dy))
        if 4 * np.count_nonzero(inside) < len(inside):
            continue
        cause = _shift_in_words(dx, dy)
        forwards = sample.fit(cause, sample.at(expected, -dx, -dy), sample.now, inside)
        backwards = sample.fit(cause, sample.was, sample.at(actual, dx, dy), inside)
        if dx % 1 or dy % 1:  # interpolation blurs and cannot be undone; either picture, or both, may have had it
            halfway = sample.at(expected, -dx / 2, -dy / 2), sample.at(actual, dx / 2, dy / 2)
            yield from itertools.chain(forwards, backwards, sample.fit(cause, *halfway, inside))
        else:
            yield from _both_ways(forwards, backwards)


def _shift_in_words(dx: float, dy: float) -> str:
    moves = []
    for distance, directions in ((dx, ("left", "right")), (dy, ("up", "down"))):
        amount = {0.5: "half a texel", 1: "one texel"}.get(abs(distance), f"{abs(distance)} texels")
        moves += [f"{amount} {directions[distance > 0]}"] if distance else []
    hint = "; texel centres are at index + 0.5" if dx % 1 or dy % 1 else ""
    return f"shifted by {' and '.join(moves)}{hint}"


def _rounding(sample: _Sample, worst: float) -> str | None:
    expected, actual = sample.expected, sample.actual
    if not (sample.normalized or expected.dtype.kind == "f"):
        return None
    # A weight's error is scaled by the contrast between the taps, which the surrounding results stand in for.
    around = np.array([sample.at(expected, dx, dy) for dx, dy in itertools.product(_NEIGHBOURS, repeat=2)])
    around = np.where(np.isfinite(around), around, sample.was)
    bound = _WEIGHT_ERROR * np.nan_to_num(np.ptp(around, axis=0)).max(axis=1, keepdims=True)
    error, ulps = distances(sample.stored(expected), sample.stored(actual))
    if not ((error <= bound) | (ulps <= (1 if sample.normalized else 4))).all():
        return None
    # The claim is about every texel, so those outside the sample must be no worse.
    if worst > max(bound.max(), error.max()):
        return None
    return "no more than filter rounding; were the two made on different targets or GPUs?"


def _edges(failing: NDArray[np.bool_]) -> str | None:
    height, width = failing.shape
    shortest = min(height, width) if height > 1 else width
    inward = [np.minimum(np.arange(size), np.arange(size)[::-1]) for size in failing.shape]

    def beyond(depth: int) -> int:
        rows = inward[0] >= depth if height > 1 else slice(None)
        return int(np.count_nonzero(failing[rows][:, inward[1] >= depth]))

    on_edge = beyond(0) - beyond(1)
    enough = max(_FEWEST_TEXELS, shortest // _EDGE_SHARE) if height > 1 else 2
    if shortest < _EDGE_SHARE or on_edge < enough or beyond(shortest // _EDGE_SHARE):
        return None
    return "differences at the edges only; do the address mode and the border colour agree?"


def _blank(sample: _Sample, failing: NDArray[np.bool_]) -> str | None:
    def is_flat(plane: Plane) -> bool:
        bits = plane.view(f"u{plane.itemsize}")
        return bool((bits == bits[0, 0]).all())

    if 2 * np.count_nonzero(failing) <= max(failing.size, _FEW_TEXELS):
        return None
    was_flat, now_flat = is_flat(sample.expected), is_flat(sample.actual)
    if was_flat == now_flat:
        return None
    return f"the {'actual' if now_flat else 'expected'} is blank, with one value throughout; was it ever written?"


def _one_channel(sample: _Sample, letters: str) -> str | None:
    if sample.channels == 1 or np.count_nonzero(sample.error) < _FEW_TEXELS:
        return None
    was, now = (plane.view(f"u{plane.itemsize}") for plane in (sample.expected, sample.actual))
    differing = [letter for channel, letter in enumerate(letters) if (was[..., channel] != now[..., channel]).any()]
    return f"only channel {differing[0]} differs" if len(differing) == 1 else None
