"""Loads of whole fractals, as they are or transposed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import pack_bits, unpack_bits
from cceinterp._memory import narrow_floats
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place
from cceinterp._semantics import floats
from cceinterp._semantics.copies import BLOCK, FRACTAL, ROWS

_INDEX_RATIO = 4  # a 2-bit index for each 8-bit weight


def _source_step(op: Op, first: int, repeat: int, stride: int, backwards: int) -> int:
    """How far the source index moves in each repeat."""
    if backwards and repeat and (last := first - (repeat - 1) * stride) < 0:
        message = f"{op.name} steps back from source index {first} to {last}, and an index must not be negative"
        raise Fault("operand", message, f"start from index {first - last} or later, or step forwards")
    return -stride if backwards else stride


def load2d(
    op: Op,
    *,
    dst: Place,
    src: Place,
    base_idx: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
    addr_cal_mode: int,
    transpose: int = 0,
) -> Effect:
    first, step = base_idx * FRACTAL, _source_step(op, base_idx, repeat, src_stride, addr_cal_mode) * FRACTAL
    pitch = (dst_gap + 1) * FRACTAL
    if transpose:
        shape = repeat, ROWS, ROWS
        source = src.region(shape, (step, 2, BLOCK), dtype=np.uint16, offset=first)
        return Effect([source], [dst.region(shape, (pitch, BLOCK, 2), dtype=np.uint16)])
    source = src.region((repeat, FRACTAL), (step, 1), dtype=np.uint8, offset=first)
    return Effect([source], [dst.region(source.shape, (pitch, 1), dtype=np.uint8)])


def load_transposed(
    op: Op,
    *,
    dst: Place,
    src: Place,
    index_id: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
    addrmode: int,
    dst_frac_gap: int,
    src_frac_gap: int | None = None,
    int4: bool = False,
) -> Effect:
    """Joins fractals into a square, transposes it and splits it again.

    The source is counted in squares, or in fractals where the intrinsic has a `src_frac_gap`.
    """
    size = src.dtype.size
    joined = 4 if int4 else 1 if size == 2 else 2
    unit = FRACTAL * (joined if src_frac_gap is None else 1)
    first, step = index_id * unit, _source_step(op, index_id, repeat, src_stride, addrmode) * unit
    pitch, src_part, dst_part = ((gap + 1) * FRACTAL for gap in (dst_gap, src_frac_gap or 0, dst_frac_gap))
    if int4:
        source = src.region((repeat, joined, FRACTAL), (step, src_part, 1), dtype=np.uint8, offset=first)
        target = dst.region(source.shape, (pitch, dst_part, 1), dtype=np.uint8)
        return Effect([source], [target], _transposed_nibbles, _transposed_nibble_tags, aliasing=overlap.distinct)
    if size == 4:  # the fractals lie side by side: [repeat, column // 8, row // 8, row % 8, column % 8] of the result
        shape = repeat, joined, joined, 8, 8
        src_strides, dst_strides = (8 * BLOCK, src_part, size, BLOCK), (dst_part, 8 * BLOCK, BLOCK, size)
    else:  # one above the other: [repeat, row // 16, row % 16, column // 16, column % 16]
        shape = repeat, joined, ROWS, joined, ROWS
        src_strides, dst_strides = (ROWS * size, size, src_part, BLOCK), (dst_part, BLOCK, ROWS * size, size)
    source = src.region(shape, (step, *src_strides), dtype=f"u{size}", offset=first)
    return Effect([source], [dst.region(shape, (pitch, *dst_strides), dtype=f"u{size}")], aliasing=overlap.distinct)


def _transposed_nibbles(squares: Array) -> Array:
    columns = narrow_floats.unpack(squares.reshape(-1, 2 * BLOCK, BLOCK)).swapaxes(1, 2)
    return narrow_floats.pack(columns).reshape(squares.shape)


def _transposed_nibble_tags(tags: Array) -> Array:
    bits = unpack_bits(tags).reshape(-1, 2 * BLOCK, 2 * BLOCK, 4)
    return pack_bits(bits.swapaxes(1, 2).reshape(*tags.shape[:-1], -1))


def load_sparse(op: Op, *, dst: Place, src: Place, start_id: int, repeat_time: int) -> Effect:
    """The pointer `src` carries the address of the indices in its high half."""
    indices = replace(src, name="the indices of src", start=src.high, extent=None)
    if repeat_time and indices.address % BLOCK:
        message = f"the indices of {op.name}, in bits 63:32 of src, are at L1[{indices.address:#x}]"
        raise Fault("alignment", message, f"start them on a {BLOCK}-byte boundary", operand=src.name)
    first, size = start_id * FRACTAL, repeat_time * FRACTAL
    reads = [
        src.region((size,), dtype=np.uint8, offset=first),
        indices.region((size // _INDEX_RATIO,), dtype=np.uint8, offset=first // _INDEX_RATIO),
    ]
    table = op.place("sparse_index", dst.address // _INDEX_RATIO)
    writes = [dst.region((size,), dtype=np.uint8), table.region((size // _INDEX_RATIO,))]
    return Effect(reads, writes, _both, _both)


def _both(weights: Array, indices: Array) -> tuple[Array, Array]:
    return weights, indices


def load_accumulator(
    op: Op, *, dst: Place, src: Place, n_burst: int, len_burst: int, src_gap: int, dst_gap: int
) -> Effect:
    """Into L0C, where a fractal has 16 x 16 elements of any size."""
    length, wide, narrow = len_burst * ROWS * ROWS, src.dtype.size, dst.dtype.size
    source = src.region((n_burst, length), (length * wide + src_gap * BLOCK, wide))
    target = dst.region(source.shape, ((len_burst + dst_gap) * ROWS * ROWS * narrow, narrow))
    if dst.dtype is src.dtype:
        return Effect([source], [target])
    saturating = floats.saturating(op)
    return Effect([source], [target], lambda values: floats.narrow(values, dst.dtype, saturating))


def load_tile(
    op: Op,
    *,
    dst: Place,
    src: Place,
    m_start_position: int,
    k_start_position: int,
    m_step: int,
    k_step: int,
    dst_stride: int,
    src_stride: int | None = None,
    transpose: int = 0,
    int4: bool = False,
) -> Effect | None:
    """A rectangle of fractals from one NZ matrix into another. From GM, the source's stride is a register."""
    if not (m_step and k_step):
        return None
    src_stride = _signed(op.register("mte2_src_para"), 32) if src_stride is None else _signed(src_stride, 16)
    first = (k_start_position * abs(src_stride) + m_start_position) * FRACTAL
    step, pitch = src_stride * FRACTAL, dst_stride * FRACTAL
    if transpose and int4:  # in squares of four fractals
        shape: tuple[int, ...] = m_step // 4, k_step, 4 * FRACTAL
        source = src.region(shape, (4 * FRACTAL, step, 1), dtype=np.uint8, offset=first)
        target = dst.region(shape, (pitch, 4 * FRACTAL, 1), dtype=np.uint8)
        return Effect([source], [target], _transposed_nibbles, _transposed_nibble_tags, aliasing=overlap.distinct)
    if transpose:  # in squares of one block's elements a side
        size = src.dtype.size
        side = BLOCK // size
        shape = m_step * ROWS // side, k_step, side, side
        source = src.region(shape, (side * BLOCK, step, size, BLOCK), dtype=f"u{size}", offset=first)
        target = dst.region(shape, (pitch, side * BLOCK, BLOCK, size), dtype=f"u{size}")
    else:
        source = src.region((k_step, m_step * FRACTAL), (step, 1), dtype=np.uint8, offset=first)
        target = dst.region(source.shape, (pitch, 1), dtype=np.uint8)
    return Effect([source], [target], aliasing=overlap.distinct)


def load_scales(
    op: Op,
    *,
    dst: int,
    src: Place,
    x_start_pos: int,
    y_start_pos: int,
    x_step: int,
    y_step: int,
    src_stride: int,
    dst_stride: int,
    space: str,
) -> Effect | None:
    """A rectangle of mad_mx's fractals of scales, which take a block each."""
    if not (x_step and y_step):
        return None
    label, size = op.target.buffers[space].label, op.target.buffers[space].bytes
    if dst % BLOCK or dst >= size:
        code, problem = (
            ("alignment", f"not a multiple of {BLOCK}") if dst % BLOCK else ("out-of-bounds", f"past {label}")
        )
        hint = "pass the byte address of the matrix that they scale, divided by 16"
        raise Fault(code, f"dst of {op.name} is {dst:#x}, which is {problem}", hint, operand="dst")
    first = (x_start_pos * src_stride + y_start_pos) * BLOCK
    source = src.region((x_step, y_step * BLOCK), (src_stride * BLOCK, 1), dtype=np.uint8, offset=first)
    target = op.place(space, dst, "dst").region(source.shape, (dst_stride * BLOCK, 1))
    return Effect([source], [target], aliasing=overlap.distinct)


def _signed(value: int, bits: int) -> int:
    sign = 1 << bits - 1
    return (value + sign) % (2 * sign) - sign
