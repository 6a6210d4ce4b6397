"""The fixpipe: matrices leave L0C through a conversion, and land in NZ, ND or DN."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.actions import Assign
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import Tag, lanes
from cceinterp._machine.state import Action
from cceinterp._memory.dtypes import Array, float32
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.atomics import to_gm
from cceinterp._semantics.cube.fixpipe_modes import conversion
from cceinterp._semantics.cube.fractals import SIDE, pieces, valid
from cceinterp._semantics.sync.unit_flags import ClearUnitFlags, unit_flag_gate

_L0C_ROW = 64  # bytes
_BY_ROWS, _BY_COLUMNS = 1, 2


@dataclass(frozen=True)
class _Geometry:
    """`count` matrices of `m` by `n`. Steps are in bytes."""

    layout: str  # of the destination: "nz", "nd" or "dn"
    m: int
    n: int
    src_step: int  # to the next 16 columns
    dst_step: int  # to the next group of columns (nz), row (nd) or column (dn)
    count: int = 1
    src_matrix_step: int = 0
    dst_matrix_step: int = 0
    src_row_step: int = _L0C_ROW


def fixpipe(
    op: Op,
    *,
    dst: Place,
    n_size: int,
    m_size: int,
    dst_stride_dst_d: int,
    src_stride: int,
    nz2nd_en: int,
    packed: bool,
    **rest: Any,
) -> Effect | None:
    """On dav-c220, where NZ output takes whole groups of columns, at a stride that counts 32 bytes."""
    if 0 in (n_size, m_size):
        return None
    if not nz2nd_en:
        if packed and n_size % 64:
            message = f"NSize of {op.name} is {n_size}, but int4 columns are merged in groups of 64"
            raise Fault("operand", message, "round NSize up to a multiple of 64", operand="NSize")
        n = n_size if rest["channel_split"] else pieces(n_size) * SIDE
        geometry = _Geometry("nz", m_size, n, src_stride * _L0C_ROW, dst_stride_dst_d * 32)
    else:
        matrices, bits = op.fields("nd_para"), 4 if packed else 8 * dst.dtype.size
        lengths = n_size, dst_stride_dst_d * (m_size > 1), matrices["dst_nd_stride"] * (matrices["nd_num"] > 1)
        if any(length * bits % 8 for length in lengths):
            message = f"{op.name} would write half a byte, and no source says what becomes of the other half"
            raise Fault("unsupported", message, "make NSize, dstStride_dst_D and dst_nd_stride even")
        steps = matrices["src_nd_stride"] * SIDE * _L0C_ROW, matrices["dst_nd_stride"] * bits // 8
        row = dst_stride_dst_d * bits // 8
        geometry = _Geometry("nd", m_size, n_size, src_stride * _L0C_ROW, row, matrices["nd_num"], *steps)
    unit = "counts elements" if nz2nd_en else "counts 32 bytes without NZ2ND_EN"
    return _transfer(op, [dst], geometry, f"dstStride_dst_D {unit}", packed=packed, **rest)


def fixpipe_3510(
    op: Op,
    *,
    dst: Place,
    n_size: int,
    m_size: int,
    loop_dst_stride: int,
    loop_src_stride: int,
    nz2nd_en: int,
    nz2dn_en: int,
    dual_dst_ctl: int = 0,
    sub_blockid: int = 0,
    **rest: Any,
) -> Effect | None:
    """Destination strides count elements, and UB is that of one vector core of the block, or of both."""
    if 0 in (n_size, m_size):
        return None
    geometry = _Geometry("nz", m_size, n_size, loop_src_stride * _L0C_ROW, loop_dst_stride * dst.dtype.size)
    if nz2nd_en or nz2dn_en:
        matrices = op.fields("loop3_para")
        geometry = replace(
            geometry,
            layout="nd" if nz2nd_en else "dn",
            count=matrices["nd_num"],
            src_matrix_step=matrices["loop3_src_stride"] * _L0C_ROW,
            dst_matrix_step=matrices["loop3_dst_stride"] * dst.dtype.size,
            src_row_step=_L0C_ROW * (_row_stride(op, m_size, rest["unit_flag_mode"]) if nz2dn_en else 1),
        )
    peers = (1, 2) if dual_dst_ctl else (1 + sub_blockid,)
    places = [dst.on_peer(peer) for peer in peers] if dst.space == "ubuf" else [dst]
    return _transfer(op, places, geometry, "loop_dst_stride counts elements", halves=dual_dst_ctl, shifts=False, **rest)


def _row_stride(op: Op, m: int, unit_flag: int) -> int:
    stride = op.fields("channel_para")["loop0_src_stride"] if m > 1 else 1
    if stride == 0 or (stride != 1 and unit_flag):
        problem = "NZ2DN cannot take" if stride == 0 else "does not go with a unit flag"
        message = f"{op.name}: loop0_src_stride of set_channel_para is {stride}, which {problem}"
        raise Fault("operand", message, "call set_channel_para(1 << 48) to read consecutive rows")
    return stride


def _transfer(
    op: Op,
    places: list[Place],
    geometry: _Geometry,
    stride_unit: str,
    *,
    src: Place,
    unit_flag_mode: int,
    quant_pre: int,
    relu_pre: int,
    channel_split: int,
    modes: Mapping[str, str],
    packed: bool = False,
    halves: int = 0,
    shifts: bool = True,
    **_: Any,
) -> Effect | None:
    count, m, n = geometry.count, geometry.m, geometry.n
    if count == 0:
        return None
    steps = geometry.src_matrix_step, geometry.src_row_step, geometry.src_step, src.dtype.size
    source = src.region((count, m, pieces(n), SIDE), steps, mask=valid(n))
    Effect([source], [])  # refuses a source that strides of 0 make huge, before anything of its size is built
    convert = conversion(op, places[0], src, n, quant_pre, relu_pre, modes, packed, shifts)
    part = replace(geometry, m=m // 2 if halves == _BY_ROWS else m, n=n // 2 if halves == _BY_COLUMNS or packed else n)
    targets = [_target(place, part, packed, 8 if channel_split else SIDE) for place in places]
    shape, dtype = targets[0].shape, targets[0].dtype

    def through(function: Callable[..., Array], pack: Callable[[Array, Array], Array], stored: Any) -> Any:
        def call(values: Array, *tables: Array) -> Array | tuple[Array, ...]:
            matrices = function(values.reshape(count, m, -1)[..., :n], *tables).view(stored)
            if packed:
                matrices = pack(matrices[..., 0::2], matrices[..., 1::2])
            if halves:
                return tuple(piece.reshape(shape) for piece in np.split(matrices, 2, axis=halves))
            return matrices.reshape(shape)

        return call

    def aliasing(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
        faults = overlap.distinct(reads, writes)
        return [Fault(f.code, f.message, f"{f.hint}; {stride_unit}", operand=places[0].name) for f in faults]

    compute, flow = through(convert.apply, _pack_nibbles, dtype), through(lanes, np.maximum, Tag)
    reads, gate = [source, *convert.tables], unit_flag_gate(unit_flag_mode, source, produces=False)
    if places[0].space == "gm":
        return to_gm(op, reads, targets[0], compute, flow, aliasing=aliasing, gate=gate)
    return Effect(reads, targets, compute, flow, aliasing=aliasing, gate=gate)


def _pack_nibbles(low: Array, high: Array) -> Array:
    return low & np.uint8(15) | high << np.uint8(4)


def _target(place: Place, geometry: _Geometry, packed: bool, group: int) -> Region:
    """A Region whose elements come in the order matrix, row, column. A pair of int4 values counts as one element."""
    dtype = np.dtype(np.uint8) if packed else place.dtype.storage
    m, n, step, size = geometry.m, geometry.n, geometry.dst_step, dtype.itemsize
    if geometry.layout != "nz":
        steps = (step, size) if geometry.layout == "nd" else (size, step)
        return place.region((geometry.count, m, n), (geometry.dst_matrix_step, *steps), dtype=dtype)
    group = 2 * SIDE if size == 1 else group  # bytes are merged into rows of 32
    if n % group == 0:
        return place.region((m, n // group, group), (group * size, step, size), dtype=dtype)
    columns = np.arange(n)
    widths = np.minimum(group, pieces(n) * SIDE - columns // group * group)  # an odd last group stays unmerged
    offsets = columns // group * step + (np.arange(m)[:, None] * widths + columns % group) * size
    return place.scattered(offsets, dtype=dtype)


def set_fpc(op: Op, *, value: int) -> Action:
    layout = op.target.registers["fpc"].layout
    assert layout is not None
    return ClearUnitFlags(fpc=value) if layout.decode(value)["unit_flag"] else Assign(fpc=value)


def set_lrelu_alpha(op: Op, *, config: Any) -> Action:
    """An int is the bits of a float32."""
    bits = config if isinstance(config, int) else int(float32.to_storage(config).view(np.uint32))
    return Assign(lrelu_alpha=bits & 0xFFFF_FFFF)
