"""Sums, maxima and minima of pairs, blocks and whole repeats."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array, DType, half
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats
from cceinterp._semantics.vector.lanes import BLOCK, BLOCKS, Lanes, raw
from cceinterp._semantics.vector.results import register

# The results of vcmax and vcmin, by Order_t: 0 is the value and 1 the index.
_FIELDS = ((0, 1), (1, 0), (0,), (1,))


class _Reduction:
    """The source of a reduction, in groups of `width` lanes (by default a whole repeat) that each give one result."""

    def __init__(self, op: Op, src: Place, repeat: int, block_stride: int, repeat_stride: int, width: int = 0) -> None:
        self._name = op.name
        self.dtype: DType = src.dtype
        self.lanes = lanes = Lanes(op, repeat, src.dtype.size)
        self.source = lanes.region(src, block_stride, repeat_stride)
        self.width = width = width or lanes.count
        self.shape = (lanes.repeats, lanes.count // width, width)
        self._mask = None if lanes.mask is None else lanes.mask.reshape(len(lanes.mask), *self.shape[1:])
        self.saturating = src.dtype is half and floats.saturating(op)
        self._bits = np.dtype(f"i{src.dtype.size}")
        self._top = self._bits.type(np.iinfo(self._bits).max)
        self._infinity = np.array(np.inf, src.dtype.storage).view(self._bits)[()]

    def results(self, dst: Place, stride: int, count: int, dtype: Any = None) -> Region:
        """`count` elements for each repeat; their size is the unit of `stride` and the alignment of `dst`."""
        size = np.dtype(dtype or dst.dtype.storage).itemsize
        if not dst.is_aligned(align := min(count * size, BLOCK)):
            raise misaligned(self._name, dst.name, "UB", dst.address, align, dst.dtype.size)
        mask = self.lanes.groups(self.width)
        return dst.region((self.lanes.repeats, count), (stride * count * size, size), dtype=dtype, mask=mask)

    def _grouped(self, values: Array, neutral: Any) -> Array:
        values = values.reshape(self.shape)
        return values if self._mask is None else np.where(self._mask, values, neutral)

    def tags(self, tags: Array) -> Array:
        return np.asarray(tags.reshape(self.shape).max(axis=-1))

    def saturated(self, values: Array) -> Array:
        return floats.saturate(values, self.dtype) if self.saturating else values

    def sums(self, values: Array) -> Array:
        """Adds neighbours in a binary tree, and rounds at every level."""
        level = self._grouped(values, values.dtype.type(0)).reshape(-1)
        for _ in range(self.width.bit_length() - 1):
            level = self.saturated(level[0::2] + level[1::2])
        return level.reshape(self.shape[:2])

    def _flipped(self, bits: Array) -> Array:
        """Between the bits of floats and integers of the same order, in which -0 is less than +0."""
        return np.asarray(bits ^ (bits >> self._bits.type(8 * bits.itemsize - 1)) & self._top)

    def ranks(self, values: Array, largest: bool) -> Array:
        """Integers of which the winner's is the greatest. NaN beats every number."""
        bits = values.view(self._bits)
        ranks = self._flipped(bits) if largest else ~self._flipped(bits)
        ranks[bits & self._top > self._infinity] = self._top
        return self._grouped(ranks, ~self._top)

    def values(self, ranks: Array, largest: bool) -> Array:
        return self.saturated(self._flipped(ranks if largest else ~ranks).view(self.dtype.storage))


def in_groups(
    op: Op,
    *,
    operation: str,
    group: str,
    dst: Place,
    src: Place,
    repeat: int,
    dst_repeat_stride: int,
    src_block_stride: int,
    src_repeat_stride: int,
    mode: int = 0,
) -> Effect | None:
    """One result for each pair, block or repeat."""
    width = {"pair": 2, "block": BLOCK // src.dtype.size, "repeat": BLOCKS * BLOCK // src.dtype.size}[group]
    reduction = _Reduction(op, src, repeat, src_block_stride, src_repeat_stride, width)
    if reduction.lanes.idle:
        return None
    if mode:
        return _total(reduction, register(op, "acc_val", src.dtype.storage))
    largest = operation == "max"

    def extremes(values: Array) -> Array:
        return reduction.values(reduction.ranks(values, largest).max(axis=-1), largest)

    compute: Callable[[Array], Array] = reduction.sums if operation == "add" else extremes
    target = reduction.results(dst, dst_repeat_stride, reduction.shape[1])
    return Effect([reduction.source], [target], compute, reduction.tags, aliasing=overlap.in_order)


def _total(reduction: _Reduction, target: Region) -> Effect:
    """The sums of the repeats, added one after another into the low end of a register."""

    def compute(values: Array) -> Array:
        sums = reduction.sums(values).reshape(-1)
        result = np.zeros(target.shape, target.dtype)
        result[0] = np.add.accumulate(sums)[-1]
        if reduction.saturating and not np.isfinite(result[0]):  # saturation makes each step depend on the last
            result[0] = 0
            for value in sums:
                result[:1] = reduction.saturated(result[:1] + value)
        return result

    return Effect([reduction.source], [target], compute, np.max)


def with_index(
    op: Op,
    *,
    operation: str,
    dst: Place,
    src: Place,
    repeat: int,
    dst_repeat_stride: int,
    src_block_stride: int,
    src_repeat_stride: int,
    order: int,
) -> Effect | None:
    """The extreme of each repeat with its lane; that of all repeats goes to a register."""
    reduction = _Reduction(op, src, repeat, src_block_stride, src_repeat_stride)
    if reduction.lanes.idle:
        return None
    largest, fields, bits = operation == "max", _FIELDS[order], raw(src)
    target = reduction.results(dst, dst_repeat_stride, len(fields), np.uint32 if fields == (1,) else bits)
    repeats = np.arange(reduction.lanes.repeats)

    def compute(values: Array) -> tuple[Array, Array]:
        ranks = reduction.ranks(values, largest)[:, 0]
        lanes = ranks.argmax(axis=-1)
        winners = ranks[repeats, lanes]
        results = (reduction.values(winners, largest).view(bits), lanes)
        best = winners.argmax()
        overall = np.array([results[0][best], best * reduction.width + lanes[best]], np.uint32)
        return np.array([results[field] for field in fields], target.dtype).T, overall

    def flow(tags: Array) -> tuple[Array, Array]:
        return reduction.tags(tags), tags.max()

    writes = [target, register(op, "max_min_cnt", np.uint32)]
    return Effect([reduction.source], writes, compute, flow, aliasing=overlap.in_order)
