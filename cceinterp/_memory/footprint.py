"""Exact sets of bytes, as sorted runs. One Footprint serves every access of its shape, wherever that starts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np

from cceinterp._memory.dtypes import Array


class Footprint:
    """Disjoint, ascending runs [starts[i], ends[i]), the first of which starts at 0. Equal ones are identical."""

    __slots__ = ("__weakref__", "dense", "ends", "size", "span", "starts", "widest_gap")

    def __init__(self, starts: Array, ends: Array) -> None:
        self.starts, self.ends = starts, ends
        self.span = int(ends[-1])
        self.size = int((ends - starts).sum())
        self.dense = len(starts) == 1
        self.widest_gap = 0 if self.dense else int((starts[1:] - ends[:-1]).max())

    def pages(self, start: int, shift: int) -> Iterable[int]:
        """The pages of 2**shift bytes that it touches when it begins at `start`."""
        if self.widest_gap >> shift == 0:
            return range(start >> shift, (start + self.span - 1 >> shift) + 1)
        first, last = (self.starts + start) >> shift, (self.ends + (start - 1)) >> shift
        if (last - first).max() <= 1:
            return {*first.tolist(), *last.tolist()}
        return {page for a, b in zip(first.tolist(), last.tolist(), strict=True) for page in range(a, b + 1)}


_interned: WeakValueDictionary[bytes, Footprint] = WeakValueDictionary()


def from_starts(starts: Array, length: int) -> Footprint:
    """The union of runs of one `length`, moved so that it begins at 0."""
    starts = np.sort(starts, axis=None).astype(np.int64)
    starts -= starts[0]
    breaks = np.flatnonzero(starts[1:] > starts[:-1] + length)
    runs = np.stack([starts[np.r_[0, breaks + 1]], starts[np.r_[breaks, -1]] + length])
    key = runs.tobytes()
    if (footprint := _interned.get(key)) is None:
        footprint = _interned[key] = Footprint(runs[0], runs[1])
    return footprint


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
    if a.dense and b.dense:
        return max(0, min(a.span, b.span + delta) - max(0, delta))
    return _common_bytes(a, b, delta) if -b.span < delta < a.span else 0


@lru_cache(maxsize=16384)
def _common_bytes(a: Footprint, b: Footprint, delta: int) -> int:
    starts, ends = intersection(a, b, delta)
    return int((ends - starts).sum())


@lru_cache(maxsize=4096)
def block_masks(footprint: Footprint, start: int) -> tuple[int, int]:
    """The 32-byte blocks that it touches when it begins at `start`, and those that it fills, as bits."""

    def bits(firsts: Array, ends: Array) -> int:
        edges = np.bincount(firsts, minlength=int(ends[-1]) + 2) - np.bincount(ends, minlength=int(ends[-1]) + 2)
        return int.from_bytes(np.packbits(edges.cumsum() > 0, bitorder="little").tobytes(), "little")

    if footprint.dense:
        end = start + footprint.span
        return (1 << (end + 31 >> 5)) - (1 << (start >> 5)), max((1 << (end >> 5)) - (1 << (start + 31 >> 5)), 0)
    starts, ends = footprint.starts + start, footprint.ends + start
    whole = starts + 31 >> 5
    return bits(starts >> 5, ends + 31 >> 5), bits(whole, np.maximum(ends >> 5, whole))
