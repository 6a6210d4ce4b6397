"""DataCopy."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.current import report
from cceinterp._memory.dtypes import as_integer
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import Template, cce, function, integer
from cceinterp.ascendc._enums import BlockMode, DeqScale, HardEvent
from cceinterp.ascendc._matrix import widened
from cceinterp.ascendc._nd_to_nz import nd_to_nz
from cceinterp.ascendc._params import (
    DataCopyEnhancedParams,
    DataCopyParams,
    Nd2NzParams,
)
from cceinterp.ascendc._routes import ROUTES, starts
from cceinterp.ascendc._state import C310, M200, State, label, same_dtype, state
from cceinterp.ascendc._tensors import operand
from cceinterp.ascendc._typed_copy import typed_copy


@function(1)
def DataCopy(_: Template, dst: Any, src: Any, params: Any = None, enhancedParams: Any = None) -> None:
    """Copies by a count of elements, DataCopyParams or Nd2NzParams; with neither, by the tensors' layouts."""
    core = state("DataCopy")
    if params is None and enhancedParams is None:
        return typed_copy(core, dst, src)
    to, source = operand(dst, "DataCopy", "dst"), operand(src, "DataCopy", "src")
    if (source.space, to.space) not in ROUTES:
        hint = "LoadData fills L0A and L0B, Fixpipe empties L0C, and GM to GM goes through UB; dst comes first"
        raise Fault("address-space", f"DataCopy has no route from {label(source.space)} to {label(to.space)}", hint)
    if "cc" in (source.space, to.space):
        return _matrix_copy(core, to, source, DataCopyParams._of(params, "params"), enhancedParams)
    if not widened(to, source, core.target):
        same_dtype("DataCopy", to, source)
    if Nd2NzParams._takes(params):
        return nd_to_nz(core, to, source, Nd2NzParams._of(params, "params"))
    if enhancedParams is not None and DataCopyEnhancedParams._of(enhancedParams, "enhancedParams").padMode:
        raise Fault("unsupported", "the padMode of DataCopy is not modelled", "call copy_gm_to_cbuf with that mode")
    bursts = DataCopyParams._of(params, "params") if as_integer(params) is None else _count(core, to, source, params)
    if starts(core, to, source):
        (_plain_3510 if core.target == C310 else _plain)(to, source, bursts)


def _count(core: State, dst: Pointer, src: Pointer, count: Any) -> DataCopyParams:
    unit = {"bt": 32 if core.target == C310 else 64, "fbuf": 128}.get(dst.space, 32)
    length, rest = divmod(integer(count, "count") * src.dtype.size, unit)
    if rest:
        message = f"DataCopy moves whole blocks of {unit} bytes, so it drops the last {plural(rest, 'byte')}"
        hint = "round count up to a whole block, or use DataCopyPad"
        report(Fault("alignment", message, hint, operand="count", severity="warning"), "DataCopy")
    return DataCopyParams(1, length, 0, 0)


def _plain(dst: Pointer, src: Pointer, p: DataCopyParams) -> None:
    fields = p.blockCount, p.blockLen, p.srcStride, p.dstStride
    if dst.space == "bt":
        cce.copy_cbuf_to_bt(dst, src, (src.dtype, dst.dtype) == (cce.half, cce.float32), *fields)
    elif dst.space == "fbuf":
        cce.copy_cbuf_to_fbuf(dst, src, *fields)
    elif (intrinsic := getattr(cce, f"copy_{src.space}_to_{dst.space}", None)) is None:
        message = f"DataCopy from {label(src.space)} to {label(dst.space)} is not modelled"
        raise Fault("unsupported", message, "copy the data from GM instead")
    else:
        padding = (cce.PAD_NONE,) if (src.space, dst.space) == ("gm", "cbuf") else ()
        intrinsic(dst.cast(cce.void), src.cast(cce.void), 0, *fields, *padding)


def _plain_3510(dst: Pointer, src: Pointer, p: DataCopyParams) -> None:
    strides = 32 * (p.blockLen + p.srcStride), 32 * (p.blockLen + p.dstStride)
    if src.space == "gm":
        _bursts.from_gm(dst, src, p.blockCount, 32 * p.blockLen, *strides)
    elif (src.space, dst.space) == ("ubuf", "gm"):
        _bursts.to_gm(dst, src, p.blockCount, 32 * p.blockLen, *strides)
    elif dst.space == "fbuf":  # the call counts 128 bytes on every target, and this intrinsic 64
        cce.copy_cbuf_to_fbuf(dst, src, p.blockCount, 2 * p.blockLen, p.srcStride, 2 * p.dstStride)
    else:
        _plain(dst, src, p)


def _matrix_copy(core: State, dst: Pointer, src: Pointer, p: DataCopyParams, enhanced: Any) -> None:
    core.needs("DataCopy between L0C and UB", M200, instead="take results out of L0C with Fixpipe")
    how = DataCopyEnhancedParams._of(() if enhanced is None else enhanced, "enhancedParams")
    if how.blockMode is not BlockMode.BLOCK_MODE_MATRIX:
        code = "unsupported" if how.blockMode is BlockMode.BLOCK_MODE_VECTOR else "operand"
        hint = "pass DataCopyEnhancedParams with blockMode = BlockMode.BLOCK_MODE_MATRIX"
        raise Fault(code, f"DataCopy between L0C and UB is given {how.blockMode}", hint)
    mode = _conversion(dst, src, how)
    if how.deqScale is DeqScale.DEQ16:
        cce.set_deqscale(how.deqValue | how.isRelu << 47)
        flag = cce.PIPE_S, cce.PIPE_V, core.pipe.FetchEventID(HardEvent.S_V) if core.pipe else 0
        cce.set_flag(*flag)
        cce.wait_flag(*flag)
    starts(core, dst, src)
    intrinsic = cce.copy_matrix_cc_to_ubuf if src.space == "cc" else cce.copy_matrix_ubuf_to_cc
    intrinsic(dst, src, how.sidStoreMode, p.blockCount, p.blockLen, p.srcStride, p.dstStride, mode)


def _conversion(dst: Pointer, src: Pointer, how: DataCopyEnhancedParams) -> int:
    types, relu = (src.dtype, dst.dtype), how.isRelu and src.space == "cc"
    if how.deqScale is DeqScale.DEQ16 and types == (cce.int32, cce.half):
        return cce.CRMODE_DEQSCALE_DEQ16
    if how.deqScale is not DeqScale.DEQ_NONE:
        message = f"{how.deqScale} from {src.dtype} to {dst.dtype} is not modelled"
        raise Fault("unsupported", message, "scale int32 to half with DeqScale.DEQ16, or convert in UB")
    if types == (cce.float32, cce.half):
        return cce.CRMODE_F32toF16_RELU if relu else cce.CRMODE_F32toF16_NONE
    same_dtype("DataCopy without a deqScale", dst, src)
    return cce.CRMODE_NONE_RELU if relu else cce.CRMODE_NONE
