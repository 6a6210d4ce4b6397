"""img2col: a window of the matrix whose rows are output pixels and whose columns run over (c1, kh, kw, c0)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._machine import overlap
from cceinterp._machine.dtypes import Array
from cceinterp._machine.effect import Effect
from cceinterp._machine.planner import Op
from cceinterp._machine.region import Place, Region
from cceinterp._semantics.copies import BLOCK, FRACTAL, ROWS
from cceinterp._semantics.copies.padding import pattern

_PADDING, _ZERO = -1, -2  # in place of a source offset


@dataclass(frozen=True)
class _Axis:
    """How the filter slides along the height or the width."""

    size: int
    before: int
    after: int
    taps: int
    stride: int
    dilation: int

    @property
    def outputs(self) -> int:
        return (self.before + self.size + self.after - (self.taps - 1) * self.dilation - 1) // self.stride + 1

    def positions(self, outputs: Array, taps: Array) -> Array:
        """The coordinate in the feature map for each output (row) and tap (column)."""
        return outputs[:, None] * self.stride + (taps * self.dilation - self.before)


@dataclass(frozen=True)
class _Matrix:
    """The unrolled feature map, with its columns counted in bytes."""

    height: _Axis
    width: _Axis
    depth: int  # the bytes of one pixel: whole blocks in planes of their own, then a narrower plane for any rest

    @property
    def rows(self) -> int:
        return self.height.outputs * self.width.outputs

    @property
    def taps(self) -> int:
        return self.height.taps * self.width.taps

    def offsets(self, rows: Array, columns: Array) -> Array:
        """Where in the feature map each entry comes from. A row or column of -1 lies outside the window."""
        height, width = self.height, self.width
        plane, within = np.divmod(columns, self.taps * BLOCK)
        pixel = np.where(plane < self.depth // BLOCK, BLOCK, self.depth % BLOCK or BLOCK)
        tap, channel = np.divmod(within, pixel)
        y, x = (
            height.positions(rows // width.outputs, tap // width.taps),
            width.positions(rows % width.outputs, tap % width.taps),
        )
        offsets = (y * width.size + x) * pixel + (plane * (height.size * width.size * BLOCK) + channel)
        offsets[(y < 0) | (y >= height.size) | (x < 0) | (x >= width.size) | (rows >= self.rows)[:, None]] = _PADDING
        offsets[rows < 0] = offsets[:, (columns < 0) | (columns >= self.taps * self.depth)] = _ZERO
        return offsets


def _matrix(op: Op, operands: dict[str, Any], depth: int) -> _Matrix | None:
    register = "fmatrix_b" if operands["fmatrix_ctrl"] else "fmatrix"
    hk, wk = operands["hk"] + 256 * operands["filter_h"], operands["wk"] + 256 * operands["filter_w"]
    if not (hk and wk and depth):
        return None
    image = op.fields(register)
    if not (image["height"] and image["width"]):
        return None
    height = _Axis(
        image["height"], image["pad_top"], image["pad_bottom"], hk, operands["stride_h"], operands["dilation_h"]
    )
    width = _Axis(
        image["width"], image["pad_left"], image["pad_right"], wk, operands["stride_w"], operands["dilation_w"]
    )
    if height.outputs < 1 or width.outputs < 1:
        message = f"{op.name}: the dilated {hk} x {wk} filter does not fit the padded {height.size} x {width.size} map"
        raise Fault("operand", message, f"check set_{register}: the width is in bits 15:0 and the height in 31:16")
    return _Matrix(height, width, depth)


def _check_channels(op: Op, channels: int, bits: int) -> None:
    per_block = 8 * BLOCK // bits
    rests = [rest for rest in (4, 8, 16, 32) if rest < per_block and rest * bits >= 32]
    if channels % per_block not in (0, *rests):
        message = f"sizeChannel of {op.name} is {channels}, which leaves {channels % per_block} after whole blocks"
        raise Fault(
            "operand", message, f"pad the channels to a multiple of {per_block}, or {listing(rests, 'or')} more"
        )


def _check_window(op: Op, axis: str, end: int, step: int, total: int, fractal: int, whole: bool) -> None:
    """`end` is where the last repeat stops along an axis of length `total`."""
    if whole and step % fractal and end <= (total - 1) // fractal * fractal:
        message = f"step{axis} of {op.name} is {step}, which ends inside a fractal before the matrix does at {total}"
        raise Fault("operand", message, f"make step{axis} a multiple of {fractal}", operand=f"step{axis}")
    if end > _rounded(total, max(fractal, ROWS)):
        message = f"{op.name} takes {axis} up to {end}, whole fractals past the end of the matrix at {total}"
        op.warn("operand", message, f"check pos{axis} and step{axis}, the feature map and sizeChannel")


def _rounded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _positions(first: int, step: int, count: int, stride: int, total: int, piece: int = 1) -> Array:
    """Every `piece`-th index of `count` windows side by side, filled up with -1 to `total`."""
    taken = (np.arange(count)[:, None] * stride + np.arange(first, first + step, piece)).reshape(-1)
    return np.concatenate([taken, np.full(total // piece - taken.size, -1)])


def _target(op: Op, dst: Place, rows: int, blocks: int, dtype: np.dtype[Any], repeats: dict[str, int]) -> Region:
    """The matrix of `rows` rows of `blocks` blocks in L0, as [row // 16, block, row % 16, piece of the block]."""
    assert dst.buffer is not None
    shape = rows // ROWS, blocks, ROWS, BLOCK // dtype.itemsize
    if dst.buffer.layout == "zz":
        return dst.region(shape, dtype=dtype)
    pitch = repeats.get("dst_stride", shape[0]) * FRACTAL
    return dst.region(
        shape, (FRACTAL, pitch, BLOCK, dtype.itemsize), dtype=dtype, offset=repeats.get("dst_m_position", 0) * FRACTAL
    )


def _wrapped(op: Op, src: Place, offsets: Array) -> Array:
    if not (limit := op.register("l1_3d_size")):
        return offsets
    if src.address >= limit:
        message = f"src of {op.name} is L1[{src.address:#x}], outside the ring of {limit:,} bytes from set_l1_3d_size"
        raise Fault("out-of-bounds", message, "start inside the ring, or call set_l1_3d_size(0)", operand=src.name)
    return (offsets + src.address) % limit - src.address


def img2col(
    op: Op,
    *,
    dst: Place,
    src: Place,
    step_k: int,
    step_m: int,
    pos_k: int,
    pos_m: int,
    int4: bool = False,
    **operands: Any,
) -> Effect | None:
    size = 1 if int4 else src.dtype.size
    bits, channels = 4 if int4 else 8 * size, operands["size_channel"]
    repeats = op.fields("l3d_rpt")
    count = repeats["repeat_time"] if op.register("l3d_rpt") else 1
    if not (step_k and step_m and count):
        return None
    _check_channels(op, channels, bits)
    if (matrix := _matrix(op, operands, channels * bits // 8)) is None:
        return None
    per_block, stride = 8 * BLOCK // bits, repeats["repeat_stride"]
    if pos_k % per_block:
        message = f"posK of {op.name} is {pos_k}, which is inside a fractal"
        raise Fault("operand", message, f"posK counts elements: make it a multiple of {per_block}", operand="posK")
    m_count, k_count = (1, count) if repeats["repeat_mode"] else (count, 1)
    _check_window(op, "M", pos_m + (m_count - 1) * stride * ROWS + step_m, step_m, matrix.rows, ROWS, size < 4)
    k_end = pos_k + (k_count - 1) * stride * per_block + step_k
    _check_window(op, "K", k_end, step_k, matrix.taps * channels, per_block, True)

    transposed = dst.space == "cb" or (operands["transpose"] and bits in operands["transposable"])
    if operands["transpose"] and not transposed:
        op.warn("operand", f"{op.name} ignores transpose for {bits}-bit elements", "use a _transpose load for them")

    # A filter of several taps sums every channel of a block, so nothing is lost by moving blocks, which is faster.
    length = -(-step_k * bits // 8)
    piece = BLOCK if matrix.taps > 1 and not (transposed or matrix.depth % BLOCK or length % BLOCK) else size
    dtype = np.dtype(f"V{piece}" if piece == BLOCK else f"u{piece}")
    height, width = m_count * step_m, k_count * length
    if transposed:
        height = _rounded(height, BLOCK // size if dst.space == "cb" else max(BLOCK // size, ROWS))
        width = _rounded(width, ROWS * size)
        target = _target(op, dst, width // size, height * size // BLOCK, dtype, repeats)
    else:
        height, width = _rounded(height, ROWS), _rounded(width, BLOCK)
        target = _target(op, dst, height, width // BLOCK, dtype, repeats)
    dst.check_bounds(dst.address, dst.address + target.nbytes)

    rows = _positions(pos_m, step_m, m_count, stride * ROWS, height)
    columns = _positions(pos_k * bits // 8, length, k_count, stride * BLOCK, width, piece)
    offsets = matrix.offsets(rows, columns)
    groups, blocks, _, pieces = target.shape
    offsets = (offsets.T if transposed else offsets).reshape(groups, ROWS, blocks, pieces).swapaxes(1, 2).copy()
    return _gather(op, src, offsets, target, max(size, 2))


def _gather(op: Op, src: Place, offsets: Array, target: Region, padding_size: int) -> Effect:
    inside = offsets >= 0
    source = src.scattered(_wrapped(op, src, offsets), dtype=target.dtype, mask=inside)
    if inside.all():
        return Effect([source], [target], aliasing=overlap.distinct)
    padded, zeroed = np.flatnonzero(offsets == _PADDING), np.flatnonzero(offsets == _ZERO)
    padding = pattern(op.register("padding"), padding_size, BLOCK).view(target.dtype)[0]
    zero = np.zeros((), target.dtype)

    def pad(values: Array) -> Array:
        result = values.flatten()
        result[padded], result[zeroed] = padding, zero
        return result.reshape(values.shape)

    return Effect([source], [target], pad, aliasing=overlap.distinct)
