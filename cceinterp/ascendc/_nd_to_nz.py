"""DataCopy with Nd2NzParams: one instruction on the split cores, and a detour through UB on the coupled one."""

from __future__ import annotations

from itertools import product

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import cce, ceil_div
from cceinterp.ascendc._enums import HardEvent
from cceinterp.ascendc._params import Nd2NzParams
from cceinterp.ascendc._pipe import GetTPipePtr, TPipe
from cceinterp.ascendc._routes import starts
from cceinterp.ascendc._state import C310, M200, State, expect_space, label

_ND_SCRATCH, _NZ_SCRATCH = 248 * 1024, 252 * 1024  # the last 8 KB of UB are the library's
_TILE_BYTES = 64  # of a tile's row; a tile is square
_ADDABLE = (cce.half, cce.float32, cce.int16, cce.int32)


def nd_to_nz(core: State, dst: Pointer, src: Pointer, p: Nd2NzParams) -> None:
    expect_space(src, "src", "gm")
    if dst.space != "cbuf":
        message = f"DataCopy with Nd2NzParams into {label(dst.space)} is not modelled"
        raise Fault("unsupported", message, "copy one 32-byte column of the matrix at a time, with DataCopyParams")
    if not starts(core, dst, src):
        return
    size = src.dtype.size
    if core.target == M200:
        _check_detour(core, src, p)
        _through_ub(GetTPipePtr(), dst, src, p)
    elif core.target == C310:
        batch = p.ndNum, p.dstNzNStride, p.dstNzMatrixStride * size // 32, p.srcNdMatrixStride * size
        _bursts.to_nz("nd", dst, src, p.nValue, p.dValue, p.srcDValue * size, p.dstNzC0Stride, batch)
    else:
        intrinsic = getattr(cce, f"copy_gm_to_cbuf_multi_nd2nz_{({1: 'b8', 2: 'b16'}).get(size, 'b32s')}")
        intrinsic(dst, src, 0, *(getattr(p, field) for field in p._types))


def _check_detour(core: State, src: Pointer, p: Nd2NzParams) -> None:
    if src.dtype not in _ADDABLE:
        message = f"on {M200}, DataCopy with Nd2NzParams moves data with vadds, which cannot take {src.dtype}"
        raise Fault("dtype", message, f"it takes {listing(map(str, _ADDABLE), 'or')}")
    if p.dstNzNStride != 1 and p.nValue > 1:
        message = f"dstNzNStride is {p.dstNzNStride}, but on {M200} the library takes it as 1"
        raise Fault("operand", message, "set it to 1", operand="dstNzNStride")
    size = p.ndNum * p.nValue * ceil_div(p.dValue * src.dtype.size, 32) * 32
    if size > (room := core.core.launch.target.buffers["cbuf"].bytes):
        raise Fault("out-of-bounds", f"the matrices take {size:,} bytes, and L1 has {room:,}", "copy them in parts")


def _through_ub(pipe: TPipe, dst: Pointer, src: Pointer, p: Nd2NzParams) -> None:
    """Whole tiles first, then those that the last rows cut short, the last columns, and both."""
    if not (p.ndNum and p.nValue and p.dValue):
        return
    side, c0 = _TILE_BYTES // src.dtype.size, 32 // src.dtype.size
    corners = product(range(0, p.nValue, side), range(0, p.dValue, side))
    for top, left in sorted(corners, key=lambda at: (at[1] + side > p.dValue, at[0] + side > p.nValue)):
        rows, columns = min(side, p.nValue - top), min(side, p.dValue - left)
        to, source = dst + top * c0 + left * p.dstNzC0Stride, src + top * p.srcDValue + left
        for n in range(p.ndNum):
            pipe._events.hand_over(HardEvent.MTE3_MTE2)
            _load_tile(pipe, source + n * p.srcNdMatrixStride, rows, columns, p.srcDValue)
            _store_tile(pipe, to + n * p.dstNzMatrixStride, rows, ceil_div(columns, c0), p.dstNzC0Stride)
        pipe._events.hand_over(HardEvent.MTE3_MTE2)


def _load_tile(pipe: TPipe, src: Pointer, rows: int, columns: int, pitch: int) -> None:
    """Into the ND scratch, with zeros up to the end of each row's last block."""
    scratch, c0 = cce.ubuf(src.dtype, _ND_SCRATCH), 32 // src.dtype.size
    blocks, rest = ceil_div(columns, c0), columns % c0
    if rest or pitch % c0:
        for row in range(rows):
            to, source = scratch + row * blocks * c0, src + row * pitch
            cce.copy_gm_to_ubuf(to.cast(cce.void), source.cast(cce.void), 0, 1, blocks, 0, 0)
    else:
        cce.copy_gm_to_ubuf(scratch.cast(cce.void), src.cast(cce.void), 0, rows, blocks, pitch // c0 - blocks, 0)
    pipe._events.hand_over(HardEvent.MTE2_V)
    if rest:
        cce.set_vector_mask(0, (1 << c0) - (1 << rest))
        cce.vector_dup(scratch + (columns - rest), 0, rows, 1, 1, blocks, 0)
        cce.pipe_barrier(cce.PIPE_V)


def _store_tile(pipe: TPipe, dst: Pointer, rows: int, blocks: int, column_blocks: int) -> None:
    """Gathers each 32-byte column in the NZ scratch by adding 0, and copies it to L1."""
    nd, nz, c0 = cce.ubuf(dst.dtype, _ND_SCRATCH), cce.ubuf(dst.dtype, _NZ_SCRATCH), 32 // dst.dtype.size
    for n in range(blocks):
        cce.set_vector_mask(0, (1 << c0) - 1)
        cce.vadds(nz + n * rows * c0, nd + n * c0, 0, rows, 1, 1, 1, blocks)
    pipe._events.hand_over(HardEvent.V_MTE3)
    for n in range(blocks):
        to, source = dst + n * column_blocks * c0, nz + n * rows * c0
        cce.copy_ubuf_to_cbuf(to.cast(cce.void), source.cast(cce.void), 0, rows, 1, 0, 0)
