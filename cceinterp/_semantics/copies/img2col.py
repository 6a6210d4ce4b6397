"""img2col: a window of the matrix whose rows are output pixels and whose columns run over (c1, kh, kw, c0)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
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
        y = height.positions(rows // width.outputs, tap // width.taps)
        x = width.positions(rows % width.outputs, tap % width.taps)
        offsets = (y * width.size + x) * pixel + (plane * (height.size * width.size * BLOCK) + channel)
        offsets[(y < 0) | (y >= height.size) | (x < 0) | (x >= width.size) | (rows >= self.rows)[:, None]] = _PADDING
        offsets[rows < 0] = offsets[:, (columns < 0) | (columns >= self.taps * self.depth)] = _ZERO
        return offsets


@dataclass(frozen=True)
class _Span:
    """Along one axis of the matrix: `count` windows of length `step`, whose starts are `stride` apart."""

    first: int
    step: int
    count: int
    stride: int

    def in_bytes(self, bits: int) -> _Span:
        return _Span(self.first * bits // 8, -(-self.step * bits // 8), self.count, self.stride * bits // 8)

    def positions(self, total: int, piece: int = 1) -> Array:
        """Every `piece`-th index of the windows side by side, filled up with -1 to a length of `total`."""
        taken = np.arange(self.count)[:, None] * self.stride + np.arange(self.first, self.first + self.step, piece)
        return np.concatenate([taken.reshape(-1), np.full(total // piece - taken.size, -1)])


def _matrix(op: Op, operands: dict[str, Any], depth: int) -> _Matrix | None:
    register = "fmatrix_b" if operands["fmatrix_ctrl"] else "fmatrix"
    hk, wk = operands["hk"] + 256 * operands["filter_h"], operands["wk"] + 256 * operands["filter_w"]
    if not (hk and wk and depth):
        return None
    image = op.fields(register)
    if not (image["height"] and image["width"]):
        return None
    down, across = ((operands[f"stride_{axis}"], operands[f"dilation_{axis}"]) for axis in "hw")
    height = _Axis(image["height"], image["pad_top"], image["pad_bottom"], hk, *down)
    width = _Axis(image["width"], image["pad_left"], image["pad_right"], wk, *across)
    if height.outputs < 1 or width.outputs < 1:
        message = f"{op.name}: the dilated {hk} x {wk} filter does not fit the padded {height.size} x {width.size} map"
        raise Fault("operand", message, f"check set_{register}: the width is in bits 15:0 and the height in 31:16")
    return _Matrix(height, width, depth)


def _check_channels(op: Op, channels: int, bits: int) -> None:
    per_block = 8 * BLOCK // bits
    rests = [rest for rest in (4, 8, 16, 32) if rest < per_block and rest * bits >= 32]
    if channels % per_block not in (0, *rests):
        message = f"sizeChannel of {op.name} is {channels}, which leaves {channels % per_block} after whole blocks"
        hint = f"pad the channels to a multiple of {per_block}, or {listing(rests, 'or')} more"
        raise Fault("operand", message, hint, operand="sizeChannel")


def _check_span(op: Op, axis: str, span: _Span, total: int, fractal: int, whole: bool) -> None:
    """The rules along an axis of length `total`. If `whole`, only its last fractal may be taken in part."""
    end = span.first + (span.count - 1) * span.stride + span.step
    if axis == "K" and span.first % fractal:
        message = f"posK of {op.name} is {span.first}, which is inside a fractal"
        raise Fault("operand", message, f"posK counts elements: make it a multiple of {fractal}", operand="posK")
    if whole and span.step % fractal and end <= (total - 1) // fractal * fractal:
        message = f"step{axis} of {op.name} is {span.step}, which ends inside a fractal, short of the matrix's {total}"
        raise Fault("operand", message, f"make step{axis} a multiple of {fractal}", operand=f"step{axis}")
    if end > _rounded(total, max(fractal, ROWS)):
        message = f"{op.name} takes {axis} up to {end}, whole fractals past the end of the matrix at {total}"
        op.warn("operand", message, f"check pos{axis} and step{axis}, the feature map and sizeChannel")


def _rounded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _target(dst: Place, rows: int, length: int, dtype: np.dtype[Any], placing: dict[str, int]) -> Region:
    """`rows` rows of `length` bytes in L0, as [row // 16, block, row % 16, piece of the block]."""
    assert dst.buffer is not None
    dst.check_bounds(dst.address, dst.address + rows * length)  # whatever its stride, so that it is not huge
    shape = rows // ROWS, length // BLOCK, ROWS, BLOCK // dtype.itemsize
    if dst.buffer.layout == "zz":
        return dst.region(shape, dtype=dtype)
    pitch, first = placing.get("dst_stride", shape[0]) * FRACTAL, placing.get("dst_m_position", 0) * FRACTAL
    return dst.region(shape, (FRACTAL, pitch, BLOCK, dtype.itemsize), dtype=dtype, offset=first)


def _wrapped(op: Op, src: Place, offsets: Array) -> Array:
    if not (limit := op.register("l1_3d_size")):
        return offsets
    if src.address >= limit:
        message = f"src of {op.name} is L1[{src.address:#x}], outside the ring of {limit:,} bytes from set_l1_3d_size"
        raise Fault("out-of-bounds", message, "start inside the ring, or call set_l1_3d_size(0)", operand=src.name)
    return (offsets + src.address) % limit - src.address


def img2col(op: Op, *, dst: Place, src: Place, int4: bool = False, **operands: Any) -> Effect | None:
    bits, channels = 4 if int4 else 8 * src.dtype.size, operands["size_channel"]
    if not (operands["step_k"] and operands["step_m"]):
        return None
    suffix = "_b" if operands["fmatrix_ctrl"] and operands.get("second_set") else ""
    repeats, per_block = op.fields(f"l3d_rpt{suffix}"), 8 * BLOCK // bits
    count, stride = repeats["repeat_time"] if op.register(f"l3d_rpt{suffix}") else 1, repeats["repeat_stride"]
    _check_channels(op, channels, bits)
    if not count or (matrix := _matrix(op, operands, channels * bits // 8)) is None:
        return None
    rows = _Span(operands["pos_m"], operands["step_m"], 1 if repeats["repeat_mode"] else count, stride * ROWS)
    columns = _Span(operands["pos_k"], operands["step_k"], count if repeats["repeat_mode"] else 1, stride * per_block)
    _check_span(op, "M", rows, matrix.rows, ROWS, whole=bits < 32)
    _check_span(op, "K", columns, matrix.taps * channels, per_block, whole=True)
    transposed = dst.space == "cb" or (operands["transpose"] and bits in operands["transposable"])
    if operands["transpose"] and not transposed:
        op.warn("operand", f"{op.name} ignores transpose for {bits}-bit elements", "use a _transpose load for them")
    size = -(-bits // 8)
    offsets, target = _arrange(dst, matrix, rows, columns.in_bytes(bits), size, transposed, repeats)
    return _gather(op, src, offsets, target, f"padding{suffix}", max(size, 2))


def _arrange(
    dst: Place, matrix: _Matrix, rows: _Span, columns: _Span, size: int, transposed: bool, placing: dict[str, int]
) -> tuple[Array, Region]:
    """The source offset of each piece of the destination, and the destination."""
    # A filter of several taps sums every channel of a block, so moving blocks, which is faster, blurs no definedness.
    blockwise = matrix.taps > 1 and not (transposed or matrix.depth % BLOCK or columns.step % BLOCK)
    dtype = np.dtype(f"V{BLOCK}" if blockwise else f"u{size}")
    height, width = rows.count * rows.step, columns.count * columns.step
    if transposed:
        height = _rounded(height, BLOCK // size if dst.space == "cb" else max(BLOCK // size, ROWS))
        width = _rounded(width, ROWS * size)
        target = _target(dst, width // size, height * size, dtype, placing)
    else:
        height, width = _rounded(height, ROWS), _rounded(width, BLOCK)
        target = _target(dst, height, width, dtype, placing)
    offsets = matrix.offsets(rows.positions(height), columns.positions(width, dtype.itemsize))
    groups, blocks, _, pieces = target.shape
    return (offsets.T if transposed else offsets).reshape(groups, ROWS, blocks, pieces).swapaxes(1, 2).copy(), target


def _gather(op: Op, src: Place, offsets: Array, target: Region, register: str, padding_size: int) -> Effect:
    inside = offsets >= 0
    source = src.scattered(_wrapped(op, src, offsets), dtype=target.dtype, mask=inside)
    if inside.all():
        return Effect([source], [target], aliasing=overlap.distinct)
    padded, zeroed = np.flatnonzero(offsets == _PADDING), np.flatnonzero(offsets == _ZERO)
    padding = pattern(op.register(register), padding_size, BLOCK).view(target.dtype)[0]
    zero = np.zeros((), target.dtype)

    def pad(values: Array) -> Array:
        result = values.flatten()
        result[padded], result[zeroed] = padding, zero
        return result.reshape(values.shape)

    return Effect([source], [target], pad, aliasing=overlap.distinct)
