"""The _align_v2 copies: lengths and strides in bytes, inside two loops that registers describe."""

from __future__ import annotations

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._memory.region import Place
from cceinterp._semantics.atomics import to_gm
from cceinterp._semantics.copies import BLOCK, blocks_for
from cceinterp._semantics.copies.padding import PaddedWithConstant, padded_with_first
from cceinterp._semantics.copies.unaligned import check_burst


def _loops(op: Op, path: str) -> tuple[list[int], list[int], list[int]]:
    """The counts of the outer and the inner loop, their strides in GM, and those on chip."""
    sizes = op.fields(f"loop_size_{path}")
    counts, far, near = [sizes["loop2_size"], sizes["loop1_size"]], [0, 0], [0, 0]
    for axis, register in enumerate((f"loop2_stride_{path}", f"loop1_stride_{path}")):
        if counts[axis] > 1 and all(counts):
            strides = op.fields(register)
            far[axis], near[axis] = strides["gm_stride"], strides["on_chip_stride"]
            if near[axis] % BLOCK:
                message = f"{op.name} loops with an on-chip stride of {near[axis]} bytes, from set_{register}"
                raise Fault("alignment", message, f"put a multiple of {BLOCK} in bits 60:40")
    return counts, far, near


def _packed(op: Op, name: str, count: int, length: int, stride: int) -> bool:
    """Whether the bursts follow each other on chip without starting a block each."""
    if count == 1 or stride % BLOCK == 0:
        return False
    if stride != length:
        message = f"{name} of {op.name} is {stride} bytes, which is neither a multiple of {BLOCK} nor the length"
        raise Fault(
            "alignment", message, f"pass {blocks_for(stride) * BLOCK}, or {length} to pack the bursts", operand=name
        )
    return True


def load(
    op: Op,
    *,
    dst: Place,
    src: Place,
    n_burst: int,
    len_burst: int,
    left_padding_count: int,
    right_padding_count: int,
    constant: int,
    burst_src_stride: int,
    burst_dst_stride: int,
    path: str,
    pad_registers: list[str],
) -> Effect | None:
    if not (n_burst and len_burst):
        return None
    size = dst.dtype.size
    check_burst(op, size, len_burst, left_padding_count, right_padding_count)
    left, right = left_padding_count * size, right_padding_count * size
    counts, far, near = _loops(op, path)
    if not all(counts):
        return None
    source = src.region((*counts, n_burst, len_burst), (*far, burst_src_stride, 1), dtype=np.uint8)
    if _packed(op, "burst_dst_stride", n_burst, len_burst, burst_dst_stride):
        if left or right:
            message = f"no source says how {op.name} pads bursts that are packed"
            raise Fault("unsupported", message, f"pass no padding, or a burst_dst_stride that is a multiple of {BLOCK}")
        n_burst, len_burst = 1, n_burst * len_burst
    width = blocks_for(left + len_burst + right) * BLOCK
    target = dst.region((*counts, n_burst, width), (*near, burst_dst_stride, 1), dtype=np.uint8)
    if source.shape == target.shape:
        return Effect([source], [target], aliasing=overlap.distinct)
    given = [bits for bits in map(op.register_or_none, pad_registers) if bits is not None]
    if not constant and not (given and (left or right)):
        return padded_with_first(source, target, left, len_burst, size)
    return PaddedWithConstant(
        source, target, left, len_burst, size, given[0] if given else None if left or right else 0
    )


def store(
    op: Op, *, dst: Place, src: Place, n_burst: int, len_burst: int, burst_dst_stride: int, burst_src_stride: int
) -> Effect | None:
    if not (n_burst and len_burst):
        return None
    _packed(op, "burst_src_stride", n_burst, len_burst, burst_src_stride)
    counts, far, near = _loops(op, "ubtoout")
    source = src.region((*counts, n_burst, len_burst), (*near, burst_src_stride, 1), dtype=np.uint8)
    target = dst.region(source.shape, (*far, burst_dst_stride, 1), dtype=np.uint8)
    return to_gm(op, [source], target, aliasing=overlap.distinct)
