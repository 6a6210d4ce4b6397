"""Copies between GM and whole on-chip blocks, with lengths in bytes."""

from __future__ import annotations

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._memory.region import Place
from cceinterp._semantics.atomics import to_gm
from cceinterp._semantics.copies import BLOCK, blocks_for
from cceinterp._semantics.copies.bursts import bursts
from cceinterp._semantics.copies.padding import PaddedWithConstant, padded_with_first


def check_burst(op: Op, size: int, length: int, left: int, right: int) -> None:
    """The rules for a burst of `length` bytes with `left` and `right` elements of padding, each of `size` bytes."""
    if length % size:
        message = f"{op.name}: a burst of {length} bytes cuts an element of {size} bytes"
        raise Fault("alignment", message, f"the length counts bytes: pass the number of elements times {size}")
    if (most := max(left, right)) * size > BLOCK:
        message = f"{op.name}: {most} elements of padding take {most * size} bytes, more than {BLOCK}"
        raise Fault("operand", message, f"pad each side with at most {BLOCK // size} elements")


def load(
    op: Op,
    *,
    dst: Place,
    src: Place,
    n_burst: int,
    len_burst: int,
    left_padding_num: int,
    right_padding_num: int,
    src_gap: int,
    dst_gap: int,
    size: int,
) -> Effect | None:
    if not (n_burst and len_burst):
        return None
    check_burst(op, size, len_burst, left_padding_num, right_padding_num)
    left, right = left_padding_num * size, right_padding_num * size
    width = blocks_for(left + len_burst + right) * BLOCK
    source = bursts(src, n_burst, len_burst, len_burst + src_gap)
    target = bursts(dst, n_burst, width, width + dst_gap * BLOCK)
    if width == len_burst:
        return Effect([source], [target])
    if left or right:
        return PaddedWithConstant(source, target, left, len_burst, size, op.register_or_none("mov_pad_val"))
    return padded_with_first(source, target, 0, len_burst, size)


def store(
    op: Op, *, dst: Place, src: Place, n_burst: int, len_burst: int, src_gap: int, dst_gap: int, size: int
) -> Effect | None:
    if not (n_burst and len_burst):
        return None
    check_burst(op, size, len_burst, 0, 0)
    source = bursts(src, n_burst, len_burst, (blocks_for(len_burst) + src_gap) * BLOCK)
    return to_gm(op, [source], bursts(dst, n_burst, len_burst, len_burst + dst_gap))
