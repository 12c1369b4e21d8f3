"""Comparing two snapshots, and saying how they differ."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texunit.golden.causes import likely_cause, mismatch_cause
from texunit.golden.snapshot import Level, Snapshot, describe, levels_of
from texunit.golden.tolerance import Tolerance, distances, spelled

SAME, TOLERATED, BEYOND = range(3)
_CHUNK = 1 << 14  # texels at a time, so that the wide temporaries stay small


@dataclass(frozen=True, order=True)
class Worst:
    """One value of one texel. Of two, the greater is the worse."""

    state: int
    error: float
    ulps: int = field(compare=False)
    texel: int = field(compare=False)  # counted through the whole level
    channel: int = field(compare=False)


@dataclass(frozen=True)
class Difference:
    """Of one level."""

    expected: Level
    actual: Level
    states: NDArray[np.uint8]  # [planes, H, W] of SAME, TOLERATED or BEYOND
    above_ceiling: int
    worst: Worst

    @property
    def place(self) -> tuple[int, int, int]:
        """The worst texel's plane, y and x."""
        plane, y, x = map(int, np.unravel_index(self.worst.texel, self.states.shape))
        return plane, y, x

    def cause(self) -> str | None:
        if not self.worst.error:
            return "only the signs of zeros or the payloads of NaNs differ; ulps=1 accepts that"
        plane = self.place[0]
        failing = self.states[plane] >= self.worst.state
        expected, actual = self.expected.planes[plane], self.actual.planes[plane]
        return likely_cause(expected, actual, failing, self.worst.error, self.actual.letters)


@dataclass(frozen=True)
class Comparison:
    expected: Snapshot
    actual: Snapshot
    tolerance: Tolerance
    mismatch: str | None = None  # why no tolerance can make them agree
    texels: int = 0
    differences: tuple[Difference, ...] = ()  # the worst first

    @cached_property
    def differing(self) -> int:
        return sum(int(np.count_nonzero(each.states)) for each in self.differences)

    @cached_property
    def beyond(self) -> int:
        return sum(int(np.count_nonzero(each.states == BEYOND)) for each in self.differences)

    @property
    def above_ceiling(self) -> int:
        return sum(each.above_ceiling for each in self.differences)

    @property
    def passed(self) -> bool:
        return not self.mismatch and not self.above_ceiling and self.beyond <= self.tolerance.max_texels

    @cached_property
    def cause(self) -> str | None:
        if self.mismatch and isinstance(self.expected, np.ndarray) and isinstance(self.actual, np.ndarray):
            return mismatch_cause(self.expected, self.actual)
        return self.differences[0].cause() if self.differences else None

    def __str__(self) -> str:
        cause = [f"likely cause: {self.cause}"] if self.cause else []
        if self.mismatch:
            return "\n".join([self.mismatch, *cause])
        if not self.differences:
            return f"all {self.texels} texels are the same"
        return "\n".join([self._counts(), *self._worst_texel(), *cause])

    def _counts(self) -> str:
        tolerance = self.tolerance
        counts = f"{self.differing} of {self.texels} texels differ ({100 * self.differing / self.texels:.3g}%)"
        if not tolerance.exact:
            counts += f"; {self.beyond} beyond the tolerance ({tolerance}), {tolerance.max_texels} allowed"
        if self.above_ceiling:
            counts += f"; {self.above_ceiling} above the ceiling of {spelled(tolerance.ceiling)}"
        return counts

    def _worst_texel(self) -> Iterator[str]:
        difference = self.differences[0]
        level, worst, place = difference.actual, difference.worst, difference.place
        channel = f" in {level.letters[worst.channel]}" if len(level.letters) > 1 else ""
        is_float = level.planes.dtype.kind == "f"
        error = f"{worst.error:.6g}" if is_float else str(worst.ulps)
        if is_float and np.isfinite(worst.error):
            error += f" ({worst.ulps} ulp{'s' * (worst.ulps != 1)})"
        yield f"worst at {level.place(*place)}: off by {error}{channel}"
        yield f"  expected {_texel_in_words(difference.expected.planes[place])}"
        yield f"  actual   {_texel_in_words(level.planes[place])}"


def compare(expected: Snapshot, actual: Snapshot, tolerance: Tolerance) -> Comparison:
    if (was := describe(expected)) != (now := describe(actual)):
        return Comparison(expected, actual, tolerance, f"the shape or type differs: expected {was}, actual {now}")
    texels, differences, reencoded = 0, [], False
    for one, other in zip(*(levels_of(each, tolerance.per_channel) for each in (expected, actual)), strict=True):
        tolerance.require_channels(len(one.letters))
        texels += one.texels
        if one.encoding:
            if np.array_equal(one.stored, other.stored):
                continue  # without the cost of decoding
            reencoded = True
        if difference := _compare_level(one, other, tolerance):
            differences.append(difference)
    if reencoded and tolerance.exact and not differences:
        return Comparison(expected, actual, tolerance, "the stored bits differ, though they decode to the same texels")
    differences.sort(key=lambda each: each.worst, reverse=True)
    return Comparison(expected, actual, tolerance, None, texels, tuple(differences))


def _compare_level(expected: Level, actual: Level, tolerance: Tolerance) -> Difference | None:
    was, now = (level.planes.reshape(-1, len(level.letters)) for level in (expected, actual))
    states = np.zeros(len(was), np.uint8)
    above_ceiling, worst = 0, None
    for start in range(0, len(was), _CHUNK):
        one, other = was[start : start + _CHUNK], now[start : start + _CHUNK]
        if np.array_equal(_bits(one), _bits(other)):
            continue
        one, other = np.asfortranarray(one), np.asfortranarray(other)  # NumPy is slow along a short last axis
        error, ulps = distances(one, other)
        too_high = error > tolerance.ceiling
        accepted = tolerance.accepts(error, ulps) & ~too_high
        state = (_bits(one) != _bits(other)) * np.where(accepted, np.uint8(TOLERATED), np.uint8(BEYOND))
        states[start : start + _CHUNK] = state.max(axis=1)
        above_ceiling += int(np.count_nonzero(too_high.any(axis=1)))
        gravest = np.where(state == state.max(), error, -1)
        row = int(gravest.max(axis=1).argmax())
        at = row, int(gravest[row].argmax())
        found = Worst(int(state[at]), float(error[at]), int(ulps[at]), start + row, at[1])
        worst = found if worst is None else max(worst, found)
    if worst is None:
        return None
    return Difference(expected, actual, states.reshape(actual.planes.shape[:3]), above_ceiling, worst)


def _bits(values: NDArray[Any]) -> NDArray[Any]:
    return values.view(f"u{values.itemsize}")


def _texel_in_words(texel: NDArray[Any]) -> str:
    values = [
        f"nan:{bits:#x}" if value != value else str(value) for value, bits in zip(texel, _bits(texel), strict=True)
    ]
    return values[0] if len(values) == 1 else f"({', '.join(values)})"
