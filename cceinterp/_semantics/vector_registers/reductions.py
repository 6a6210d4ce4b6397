"""Sums, extremes and histograms across the lanes of a register."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import BYTES, Combined
from cceinterp._memory.dtypes import Array, DType
from cceinterp._semantics.vector_registers.saturation import following_ctrl


def _groups(src: DType, span: int) -> Array:
    """The lanes of each run of `span` bytes, in rows."""
    return np.arange(BYTES // src.size).reshape(-1, span // src.size)


def _leading(results: Array) -> Array:
    """A register that starts with `results`, and is zero after them."""
    register = np.zeros((len(results), BYTES // results.itemsize), results.dtype)
    register[:, : results.shape[1]] = results
    return register


def total(op: Op, *, dst: DType, src: DType, span: int = 0) -> Combined:
    """Of each `span` bytes, or else of each pair. Neighbours are added, then neighbouring sums, and so on."""
    groups = _groups(src, span or 2 * src.size)
    add = following_ctrl(op, dst, np.add)

    def compute(values: Array, mask: Array) -> Array:
        sums = np.where(mask, values, src.storage.type(0)).astype(dst.storage, copy=False)
        while sums.shape[1] > len(groups):
            sums = add(sums[:, ::2], sums[:, 1::2])
        return _leading(sums)

    return Combined(compute, {"src": groups})


def _ranks(values: Array, greatest: bool) -> Array:
    """Integers whose first maximum is the lane that wins: NaN beats any number, and +0 is greater than -0."""
    ranks = values
    if values.dtype.kind == "f":
        bits = values.view(f"i{values.itemsize}")
        limits = np.iinfo(bits.dtype)
        ranks = np.where(bits < 0, bits ^ limits.max, bits)
        ranks[np.isnan(values)] = limits.max if greatest else limits.min
    return ranks if greatest else ~ranks


def extreme(op: Op, *, src: DType, greatest: bool, span: int) -> Combined:
    """Of each `span` bytes. That of a whole register is followed by its index."""
    groups, indexed = _groups(src, span), span == BYTES
    low, high = (-np.inf, np.inf) if src.kind == "f" else (np.iinfo(src.storage).min, np.iinfo(src.storage).max)
    identity = src.storage.type(low if greatest else high)
    finish = following_ctrl(op, src, lambda winners: winners)

    def compute(values: Array, mask: Array) -> Array:
        candidates = np.where(mask, values, identity).reshape(-1, *groups.shape)
        index = _ranks(candidates, greatest).argmax(axis=-1)
        register = _leading(finish(np.take_along_axis(candidates, index[..., None], -1)[..., 0]))
        if indexed:
            register.view(f"u{src.size}")[:, 1:2] = index
        return register

    return Combined(compute, {"src": groups.repeat(1 + indexed, axis=0)})


def histogram(op: Op, *, cumulative: bool, bins: int) -> Combined:
    count = BYTES // 2

    def compute(old: Array, values: Array, mask: Array) -> Array:
        places = values + 256 * np.arange(len(values))[:, None]
        counts = np.bincount(places[mask], minlength=256 * len(values)).reshape(-1, 256)
        counts = counts.cumsum(axis=-1) if cumulative else counts
        return old + counts[:, bins * count : (bins + 1) * count].astype(np.uint16)

    return Combined(compute, {"src": np.broadcast_to(np.arange(BYTES), (count, BYTES))}, width=1)
