"""Copies of bursts with gaps between them."""

from __future__ import annotations

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import bfloat16, half
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats
from cceinterp._semantics.atomics import to_gm
from cceinterp._semantics.copies import BLOCK, blocks_for
from cceinterp._semantics.copies.padding import pattern, surrounded

_FIRST_TRIMMING_MODE = 6  # of pad_t


def bursts(place: Place, count: int, length: int, pitch: int) -> Region:
    """`count` runs of `length` bytes whose starts are `pitch` bytes apart."""
    return place.region((count, length), (pitch, 1), dtype=np.uint8)


def plain_copy(
    op: Op,
    *,
    dst: Place,
    src: Place,
    n_burst: int,
    len_burst: int,
    src_gap: int,
    dst_gap: int,
    byte_mode: int = 0,
    peer: int | None = None,
    sub_blockid: int = 0,
) -> Effect:
    """With a `peer`, the destination is in that core of the block, or in the `sub_blockid`-th after it."""
    length = len_burst if byte_mode else len_burst * BLOCK
    source = bursts(src, n_burst, length, (blocks_for(length) + src_gap) * BLOCK)
    target = bursts(dst if peer is None else dst.on_peer(peer + sub_blockid), n_burst, length, length + dst_gap * BLOCK)
    return to_gm(op, [source], target, aliasing=overlap.in_order)


def copy_parameters(
    op: Op, *, dst: Place, src: Place, burst_num: int, burst_len: int, src_gap_size: int, dst_gap_size: int, unit: int
) -> Effect:
    """`unit` is that of the length and of the destination's gap."""
    source = bursts(src, burst_num, burst_len * unit, burst_len * unit + src_gap_size * BLOCK)
    return Effect([source], [bursts(dst, burst_num, burst_len * unit, (burst_len + dst_gap_size) * unit)])


def copy_bias(
    op: Op,
    *,
    dst: Place,
    src: Place,
    conv_control: int,
    n_burst: int,
    len_burst: int,
    source_gap: int,
    dst_gap: int,
    unit: int,
    widens_bfloat16: bool = False,
) -> Effect:
    """`unit` is that of the length, which counts source bytes, and of the destination's gap."""
    length = len_burst * unit
    narrow = bfloat16 if widens_bfloat16 and src.dtype is bfloat16 else half if conv_control else None
    if narrow is None:
        source = bursts(src, n_burst, length, length + source_gap * BLOCK)
        return Effect([source], [bursts(dst, n_burst, length, length + dst_gap * unit)])
    source = src.region((n_burst, length // 2), (length + source_gap * BLOCK, 2), dtype=narrow.storage)
    target = dst.region(source.shape, (2 * length + dst_gap * unit, 4), dtype=np.float32)
    return Effect([source], [target], lambda values: floats.widen(values, narrow))


def copy_with_pad_mode(
    op: Op, *, dst: Place, src: Place, n_burst: int, len_burst: int, src_gap: int, dst_gap: int, pad_mode: int
) -> Effect:
    if not (pad_mode and n_burst and len_burst):
        return plain_copy(op, dst=dst, src=src, n_burst=n_burst, len_burst=len_burst, src_gap=src_gap, dst_gap=dst_gap)
    if pad_mode >= _FIRST_TRIMMING_MODE:
        shape = n_burst, len_burst, 4 << pad_mode - _FIRST_TRIMMING_MODE
        source = src.region(shape, ((len_burst + src_gap) * BLOCK, BLOCK, 1), dtype=np.uint8)
        return Effect([source], [dst.region(shape, dtype=np.uint8)])
    length = 1 << pad_mode - 1
    source, target = bursts(src, n_burst, length, length), bursts(dst, n_burst, BLOCK, (1 + dst_gap) * BLOCK)
    filler = pattern(op.register("padding"), min(length, 2), BLOCK)
    return Effect([source], [target], *surrounded(0, filler))
