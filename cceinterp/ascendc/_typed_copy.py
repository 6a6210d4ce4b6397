"""The layout-typed DataCopy of dav-3510: the tensors' positions and layouts choose the instruction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import cce
from cceinterp.ascendc._enums import TPosition
from cceinterp.ascendc._layouts import FRACTAL_ROWS, Axis, Layout
from cceinterp.ascendc._state import C310, State, label, same_dtype
from cceinterp.ascendc._tensors import as_tensor

_TO_BIAS = ("half", "bfloat16", "float32", "int32")
_TO_L1 = (*_TO_BIAS, "int8", "int16", "uint8", "uint16", "uint32")
_TO_FIXPIPE: tuple[str, ...] = (*_TO_L1, "bool", "int64", "uint64", "float64", "complex64")
_TO_FIXPIPE += ("float8_e5m2", "float8_e4m3fn", "float8_e8m0fnu")
_FIXPIPE_BYTES = 4096


class CopyEnd(NamedTuple):
    name: str
    pointer: Pointer
    position: TPosition
    layout: Layout
    rows: Axis
    columns: Axis

    @property
    def row_bytes(self) -> int:
        return self.columns.size * self.pointer.dtype.size

    @property
    def pitch(self) -> int:
        """Bytes from one row, or one fractal, to the next."""
        return self.rows.outer_stride * self.pointer.dtype.size

    @property
    def contiguous(self) -> bool:
        return self.layout._span() == self.layout.Size()


def typed_copy(core: State, dst: Any, src: Any) -> None:
    to, source = _side(core, dst, "dst"), _side(core, src, "src")
    core.needs("DataCopy by layouts", C310, instead="pass a count, DataCopyParams or Nd2NzParams as well")
    if (route := _ROUTES.get((source.position.name, to.position.name))) is None:
        message = f"DataCopy by layouts has no route from {source.position} to {to.position}"
        raise Fault("layout", message, "it copies from GM to A1, B1 or C1, and from C1 to C2 or C2PIPE2GM")
    dtypes, align, copies = route
    same_dtype("DataCopy", to.pointer, source.pointer)
    if to.pointer.dtype.name not in dtypes:
        message = f"DataCopy by layouts cannot take {to.pointer.dtype} to {to.position}"
        raise Fault("dtype", message, f"it takes {listing(dtypes, 'or')}")
    if (copy := copies.get((source.layout._kind, to.layout._kind))) is None:
        message = f"DataCopy cannot turn {source.layout._kind} into {to.layout._kind} on the way to {to.position}"
        raise Fault("layout", message, f"it copies {listing((' to '.join(kinds) for kinds in copies), 'or')}")
    for side, unit in ((source, 32), (to, align)):
        _check_fractals(side)
        _aligned(side, "the address", side.pointer.address, unit)
        _aligned(side, "the length", side.rows.size * side.row_bytes, unit)
    if not core.skips("cube"):
        copy(to, source)


def _side(core: State, value: Any, name: str) -> CopyEnd:
    tensor = as_tensor(value, name)
    if (trait := tensor._trait) is None:
        hint = "pass a count or DataCopyParams; on dav-3510, you can attach a layout with SetTensorTrait instead"
        raise Fault("layout", f"DataCopy is given no count, and {name} has no layout", hint, operand=name)
    pointer, layout = tensor._use("DataCopy", name), trait._layout
    if core.target == C310 and core.space(trait._position) != pointer.space:
        message = f"the trait of {name} says {trait._position}, but its buffer is in {label(pointer.space)}"
        raise Fault("address-space", message, "give the trait the position of the tensor's buffer", operand=name)
    if not layout._nested:
        hint = "use MakeRowMajorLayout, or nest shape and stride as ((row0, row1), (column0, column1))"
        raise Fault("layout", f"the layout of {name} has two dimensions, not four", hint, operand=name)
    return CopyEnd(name, pointer, trait._position, layout, layout._rows, layout._columns)


def _aligned(side: CopyEnd, what: str, value: int, unit: int) -> None:
    if value % unit:
        message = f"{what} of {side.name} is {value % unit} bytes past a multiple of {unit}"
        raise Fault("alignment", message, f"in {side.position}, make it a multiple of {unit} bytes", operand=side.name)


def _check_fractals(side: CopyEnd) -> None:
    if side.layout._kind != "NZ":
        return
    dtype, rows, columns = side.pointer.dtype, side.rows, side.columns
    if columns.inner * dtype.size != 32:
        message = f"the fractals of {side.name} are {rows.inner} x {columns.inner}, not 16 x {32 // dtype.size}"
        raise Fault("layout", message, f"make the layout with MakeNZLayout[{dtype}]", operand=side.name)
    if rows.outer_stride < FRACTAL_ROWS * columns.inner or columns.outer_stride != rows.outer_stride * rows.outer:
        message = f"the fractals of {side.name} are not evenly spaced: its strides are {side.layout.Stride()}"
        hint = "keep StrideRow1 at least one fractal, and StrideColumn1 = StrideRow1 * ShapeRow1"
        raise Fault("layout", message, hint, operand=side.name)


def _misfit(dst: CopyEnd, src: CopyEnd, rule: str) -> Fault:
    return Fault("layout", f"src is {src.layout._describe()} and dst is {dst.layout._describe()}", rule)


def _holds(dst: CopyEnd, src: CopyEnd) -> None:
    if src.rows.size > dst.rows.size or src.columns.size > dst.columns.size:
        raise _misfit(dst, src, "all of src is copied, so give dst at least its rows and columns")


def _rows_apart(side: CopyEnd, unit: int) -> None:
    """Each row is a burst of its own, so each must start and end on a boundary."""
    _aligned(side, "each row", side.row_bytes, unit)
    if side.rows.size > 1:
        if side.pitch < side.row_bytes:
            message = f"the rows of {side.name} overlap: its strides are {side.layout.Stride()}"
            raise Fault("layout", message, "keep StrideRow1 at least ShapeColumn1", operand=side.name)
        _aligned(side, "the row stride", side.pitch, unit)


def _to_nz(dst: CopyEnd, src: CopyEnd) -> None:
    for side in (src, dst):
        if not side.contiguous:
            message = f"{side.name} is not contiguous, and DataCopy from {src.layout._kind} to NZ ignores its strides"
            raise Fault("layout", message, "copy whole matrices, or use Nd2NzParams", operand=side.name)
    _holds(dst, src)
    order, rows, columns = src.layout._kind.lower(), src.rows.size, src.columns.size
    line = (columns if order == "nd" else rows) * src.pointer.dtype.size
    _bursts.to_nz(order, dst.pointer, src.pointer, rows, columns, line, dst.columns.outer_stride // dst.columns.inner)


def _fractals(dst: CopyEnd, src: CopyEnd) -> None:
    _holds(dst, src)
    if src.rows.size != dst.rows.size and src.columns.outer > 1:
        raise _misfit(dst, src, "fractals are copied in order, so give both the same number of rows")
    _aligned(dst, "the fractal stride", dst.pitch, 32)
    _bursts.from_gm(dst.pointer, src.pointer, src.rows.outer * src.columns.outer, 512, src.pitch, dst.pitch)


def _rows(dst: CopyEnd, src: CopyEnd) -> None:
    if dst.rows.size > src.rows.size or dst.columns.size > src.columns.size:
        raise _misfit(dst, src, "all of dst is filled, so give src at least its rows and columns")
    if not dst.contiguous:
        _rows_apart(dst, 32)
    _bursts.from_gm(dst.pointer, src.pointer, dst.rows.size, dst.row_bytes, src.pitch, dst.pitch)


def _gaps(dst: CopyEnd, src: CopyEnd, unit: int) -> tuple[int, int]:
    """Bytes between the rows of a copy out of L1, in the source and in the destination."""
    _holds(dst, src)
    _rows_apart(src, 32)
    _rows_apart(dst, unit)
    _aligned(dst, "the part that src fills in each row", src.row_bytes, unit)
    return max(src.pitch - src.row_bytes, 0), max(dst.pitch - src.row_bytes, 0)


def _to_bias(dst: CopyEnd, src: CopyEnd) -> None:
    src_gap, dst_gap = _gaps(dst, src, 64)
    cce.copy_cbuf_to_bt(dst.pointer, src.pointer, 0, src.rows.size, src.row_bytes // 32, src_gap // 32, dst_gap // 32)


def _to_fixpipe(dst: CopyEnd, src: CopyEnd) -> None:
    if (size := src.rows.size * src.row_bytes) > _FIXPIPE_BYTES:
        message = f"DataCopy moves {size:,} bytes to {dst.position}, above the limit of {_FIXPIPE_BYTES:,}"
        raise Fault("operand", message, "copy the parameters in parts, each before the Fixpipe that uses it")
    src_gap, dst_gap = _gaps(dst, src, 128)
    if src.rows.size == 1:  # the vendor passes whole strides where the intrinsic takes gaps; one row uses neither
        src_gap, dst_gap = src.pitch, dst.pitch
    cce.copy_cbuf_to_fbuf(dst.pointer, src.pointer, src.rows.size, src.row_bytes // 64, src_gap // 32, dst_gap // 64)


_Copies = dict[tuple[str, str], Callable[[CopyEnd, CopyEnd], None]]
_FROM_GM: _Copies = {("ND", "NZ"): _to_nz, ("DN", "NZ"): _to_nz, ("NZ", "NZ"): _fractals, ("ND", "ND"): _rows}
# By (source, destination): the dtypes, the destination's alignment, and the copy for each pair of layouts.
_ROUTES: dict[tuple[str, str], tuple[tuple[str, ...], int, _Copies]] = {
    **{("GM", position): (_TO_L1, 32, _FROM_GM) for position in ("A1", "B1", "C1")},
    ("C1", "C2"): (_TO_BIAS, 64, {("ND", "ND"): _to_bias}),
    ("C1", "C2PIPE2GM"): (_TO_FIXPIPE, 128, {("ND", "ND"): _to_fixpipe}),
}
