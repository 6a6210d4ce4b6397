"""The instructions behind each copy of the Tensor API."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import cce, ceil_div, integer, round_up
from cceinterp.ascendc._enums import CO2Layout
from cceinterp.ascendc._layouts import FRACTAL_ROWS, Axis, Layout
from cceinterp.ascendc._matrix import SCALED_MODES, fixpipe_3510, widened
from cceinterp.ascendc._state import C310, same_dtype


def _axes(layout: Layout) -> tuple[Axis, Axis]:
    """Its axes, that along which elements are adjacent last: DN and ZN are the transposes of ND and NZ."""
    rows, columns = layout._rows, layout._columns
    return (columns, rows) if layout._kind in ("DN", "ZN") else (rows, columns)


def gm_to_l1(dst: Pointer, to: Layout, src: Pointer, source: Layout) -> None:
    same_dtype("CopyGM2L1", dst, src)
    if source._rows.size > to._rows.size or source._columns.size > to._columns.size:
        message = f"src is {source._describe()}, which does not fit in dst, {to._describe()}"
        raise Fault("layout", message, "all of src is copied: Slice it to the size of dst")
    (lines, along), (dst_lines, dst_along), size = _axes(source), _axes(to), src.dtype.size
    if source._kind in ("NZ", "ZN"):
        if along.inner != dst_along.inner:
            message = f"the fractals of src are {along.inner} elements across, and those of dst {dst_along.inner}"
            raise Fault("layout", message, "give MakeFrameLayout the dtype as its second template argument")
        strides = along.outer_stride * size, dst_along.outer_stride * size
        _bursts.from_gm(dst, src, along.outer, lines.size * 32, *strides, floats=True)
    elif to._kind != "ND":
        same_order = (source._kind, to._kind) in (("ND", "NZ"), ("DN", "ZN"))
        order, rows, columns = ("nd", lines.size, along.size) if same_order else ("dn", along.size, lines.size)
        blocks = dst_along.outer_stride // dst_along.inner
        _bursts.to_nz(order, dst, src, rows, columns, lines.outer_stride * size, blocks)
    elif 1 in (lines.size, along.size) or lines.outer_stride == along.size == dst_lines.outer_stride == dst_along.size:
        if lines.size > 1 and not lines.outer_stride == dst_lines.outer_stride == along.size:
            message = "CopyGM2L1 takes one column as contiguous, and ignores the stride between its rows"
            raise Fault("layout", message, "copy whole rows, or lay the column out contiguously")
        length = lines.size * along.size * size
        _bursts.from_gm(dst, src, 1, length, 0, length, floats=True)
    else:
        strides = lines.outer_stride * size, dst_lines.outer_stride * size
        _bursts.from_gm(dst, src, lines.size, along.size * size, *strides, floats=True)


def l1_to_l0(dst: Pointer, to: Layout, src: Pointer, source: Layout) -> None:
    same_dtype("Copy", dst, src)
    load, (src_lines, src_along), (lines, along) = getattr(cce, f"load_cbuf_to_{dst.space}"), _axes(source), _axes(to)
    fractal = FRACTAL_ROWS * along.inner
    strides = src_along.outer_stride // fractal, along.outer_stride // fractal
    if source._kind == to._kind:
        load(dst, src, 0, 0, lines.outer, along.outer, *strides, 0)
    elif dst.dtype.size > 1:
        load(dst, src, 0, 0, src_lines.outer, lines.size // along.inner, *strides, 1)
    elif src_along.size - lines.size < FRACTAL_ROWS:
        load(dst, src, 0, 0, 2 * along.outer, src_along.outer, *strides, 1)
    else:  # 8-bit squares are 32 x 32 and would overrun a column of dst, so each column overwrites the last one's spill
        for n in range(integer(along.outer, "the number of fractal columns", 0, 255)):
            load(dst + n * along.outer_stride, src, 2 * n, 0, 2, src_along.outer, *strides, 1)
            cce.pipe_barrier(cce.PIPE_MTE1)


def l1_to_bt(dst: Pointer, to: Layout, src: Pointer, source: Layout) -> None:
    converts = (src.dtype, dst.dtype) == (cce.half, cce.float32)  # bfloat16 is widened unasked
    if not widened(dst, src, C310):
        same_dtype("CopyL12BT", dst, src)
    columns, src_size, dst_size = source._columns.size, src.dtype.size, dst.dtype.size
    length = round_up(ceil_div(columns * src_size, 32), 2 if src_size == 4 else 1)
    src_gap = (source._rows.outer_stride - columns) * src_size // 32
    dst_gap = round_up((to._rows.outer_stride - columns) * dst_size // 32, 2)
    cce.copy_cbuf_to_bt(dst, src, converts, source._rows.size, length, max(src_gap, 0), max(dst_gap, 0))


def l0c_to_gm(dst: Pointer, to: Layout, src: Pointer, source: Layout, scale: Any = None) -> None:
    types = src.dtype.name, dst.dtype.name
    if scale is None:
        modes = {("float32", "half"): cce.F322F16, ("float32", "bfloat16"): cce.F322BF16, types[:1] * 2: cce.NoQuant}
    else:
        modes = {pair: getattr(cce, name) for pair, name in SCALED_MODES.items()}
    if types not in modes:
        how = f"{'without' if scale is None else 'with'} a scale"
        hint = f"{how}, it copies {listing((' to '.join(known) for known in modes), 'or')}"
        raise Fault("dtype", f"CopyL0C2GM cannot turn {types[0]} into {types[1]} {how}", hint)
    if scale is not None:
        cce.set_quant_pre(scale)
    layout = {"ND": CO2Layout.ROW_MAJOR, "DN": CO2Layout.COLUMN_MAJOR, "NZ": CO2Layout.NZ}[to._kind]
    if layout is CO2Layout.NZ and to._columns.inner != (across := 32 if dst.dtype.size == 1 else 16):
        message = f"a fractal of dst is {to._columns.inner} elements across, but CopyL0C2GM writes {across}"
        raise Fault("layout", message, f"make the layout with MakeFrameLayout[NZLayoutPtn, {across}]")
    if layout is not CO2Layout.NZ:
        cce.set_loop3_para(1)
    if layout is CO2Layout.COLUMN_MAJOR:
        cce.set_channel_para(1 << 48)
    n, m = min(to._columns.size, source._columns.size), min(to._rows.size, source._rows.size)
    dst_stride = (to._rows if layout is CO2Layout.ROW_MAJOR else to._columns).outer_stride
    sizes = n, m, dst_stride, source._columns.outer_stride // FRACTAL_ROWS
    fixpipe_3510(dst, src, sizes, (0, modes[types], 0, 0), layout)
