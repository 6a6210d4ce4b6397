"""Exact sets of bytes, as sorted runs. One Footprint serves every access of its shape, wherever that starts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cceinterp._memory.dtypes import Array


class Footprint(NamedTuple):
    """Disjoint, ascending runs [starts[i], ends[i]), the first of which starts at 0."""

    span: int
    size: int
    widest_gap: int = 0
    runs: bytes = b""  # the starts and then the ends, if there are several

    @property
    def dense(self) -> bool:
        return not self.runs

    @property
    def starts(self) -> Array:
        return np.frombuffer(self.runs, np.int64, len(self.runs) // 16) if self.runs else np.zeros(1, np.int64)

    @property
    def ends(self) -> Array:
        return np.frombuffer(self.runs, np.int64, offset=len(self.runs) // 2) if self.runs else np.array([self.span])

    def pages(self, start: int, shift: int) -> Iterable[int]:
        """The pages of 2**shift bytes that it touches when it begins at `start`."""
        if self.widest_gap >> shift == 0:
            return range(start >> shift, (start + self.span - 1 >> shift) + 1)
        first, last = (self.starts + start) >> shift, (self.ends + (start - 1)) >> shift
        if (last - first).max() <= 1:
            return {*first.tolist(), *last.tolist()}
        return {page for a, b in zip(first.tolist(), last.tolist(), strict=True) for page in range(a, b + 1)}


def from_starts(starts: Array, length: int) -> Footprint:
    """The union of runs of one `length`, moved so that it begins at 0."""
    starts = np.sort(starts, axis=None).astype(np.int64)
    starts -= starts[0]
    breaks = np.flatnonzero(starts[1:] > starts[:-1] + length)
    if not breaks.size:
        return Footprint(size := int(starts[-1]) + length, size)
    return from_runs(starts[np.r_[0, breaks + 1]], starts[np.r_[breaks, -1]] + length)


def from_runs(starts: Array, ends: Array) -> Footprint:
    """They are disjoint and ascending, and the first starts at 0."""
    if len(starts) == 1:
        return Footprint(size := int(ends[0]), size)
    runs = np.stack([starts, ends]).astype(np.int64).tobytes()
    return Footprint(int(ends[-1]), int((ends - starts).sum()), int((starts[1:] - ends[:-1]).max()), runs)


def offsets(shape: Sequence[int], strides: Sequence[int]) -> Array:
    """The byte offset of each element of a strided array."""
    total = np.zeros((), np.int64)
    for count, stride in zip(shape, strides, strict=True):
        total = total[..., None] + np.arange(count, dtype=np.int64) * stride
    return total


@lru_cache(maxsize=4096)
def strided(shape: tuple[int, ...], strides: tuple[int, ...], size: int) -> Footprint:
    axes = sorted((abs(stride), count) for count, stride in zip(shape, strides, strict=True) if count > 1)
    while axes and axes[0][0] <= size:
        stride, count = axes.pop(0)
        size += stride * (count - 1)
    if not axes:
        return Footprint(size, size)
    return from_starts(offsets([count for _, count in axes], [stride for stride, _ in axes]), size)


def intersection(a: Footprint, b: Footprint, delta: int) -> tuple[Array, Array]:
    """The runs common to `a` and to `b` moved by `delta`, as starts and ends relative to `a`."""
    starts, ends = b.starts + delta, b.ends + delta
    first = np.searchsorted(a.ends, starts, side="right")
    counts = np.maximum(np.searchsorted(a.starts, ends, side="left") - first, 0)
    of_b = np.repeat(np.arange(len(starts)), counts)
    of_a = np.arange(len(of_b)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    return np.maximum(a.starts[of_a], starts[of_b]), np.minimum(a.ends[of_a], ends[of_b])


def common_bytes(a: Footprint, b: Footprint, delta: int) -> int:
    """How many bytes `a` shares with `b` moved by `delta`."""
    if not (a.runs or b.runs):
        return max(0, min(a.span, b.span + delta) - max(0, delta))
    return _common_bytes(a, b, delta) if -b.span < delta < a.span else 0


@lru_cache(maxsize=16384)
def _common_bytes(a: Footprint, b: Footprint, delta: int) -> int:
    starts, ends = intersection(a, b, delta)
    return int((ends - starts).sum())
