"""DataCopy and DataCopyPad."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, brief, plural
from cceinterp._machine.current import report
from cceinterp._machine.dtypes import as_integer
from cceinterp._machine.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import Template, cce, function, integer, round_up
from cceinterp.ascendc._enums import BlockMode, DeqScale, HardEvent
from cceinterp.ascendc._matrix import widened
from cceinterp.ascendc._params import (
    DataCopyEnhancedParams,
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    Nd2NzParams,
)
from cceinterp.ascendc._state import C220, C310, M200, State, expect_space, label, same_dtype, state
from cceinterp.ascendc._tensors import operand
from cceinterp.ascendc._typed_copy import typed_copy

# The routes of DataCopy, as (source, destination), and the pipe of those that the compiler synchronises.
_ROUTES = {
    ("gm", "ubuf"): "MTE2",
    ("ubuf", "gm"): "MTE3",
    ("ubuf", "ubuf"): "V",
    ("ubuf", "cbuf"): "MTE3",
    ("ubuf", "cc"): "V",
    ("cc", "ubuf"): "V",
    **{("cbuf", dst): "" for dst in ("gm", "ubuf", "bt", "fbuf")},
    ("gm", "cbuf"): "",
}


@function(1)
def DataCopy(_: Template, dst: Any, src: Any, params: Any = None, enhancedParams: Any = None) -> None:
    """Copies by a count of elements, DataCopyParams or Nd2NzParams; with neither, by the tensors' layouts."""
    core = state("DataCopy")
    if params is None and enhancedParams is None:
        return typed_copy(core, dst, src)
    to, source = operand(dst, "DataCopy", "dst"), operand(src, "DataCopy", "src")
    if (source.space, to.space) not in _ROUTES:
        hint = "LoadData fills L0A and L0B, Fixpipe empties L0C, and GM to GM goes through UB; dst comes first"
        raise Fault("address-space", f"DataCopy has no route from {label(source.space)} to {label(to.space)}", hint)
    if "cc" in (source.space, to.space):
        return _matrix_copy(core, to, source, DataCopyParams._of(params, "params"), enhancedParams)
    if not widened(to, source, core.target):
        same_dtype("DataCopy", to, source)
    if Nd2NzParams._takes(params):
        return _nd_to_nz(core, to, source, Nd2NzParams._of(params, "params"))
    if enhancedParams is not None and DataCopyEnhancedParams._of(enhancedParams, "enhancedParams").padMode:
        raise Fault("unsupported", "the padMode of DataCopy is not modelled", "call copy_gm_to_cbuf with that mode")
    bursts = DataCopyParams._of(params, "params") if as_integer(params) is None else _count(core, to, source, params)
    if _starts(core, to, source):
        (_plain_3510 if core.target == C310 else _plain)(to, source, bursts)


def _starts(core: State, dst: Pointer, src: Pointer) -> bool:
    """Whether this core makes the copy; if so, what must precede it has been issued."""
    pipe = _ROUTES[src.space, dst.space]
    if core.skips("vector" if pipe else "cube"):
        return False
    if pipe:
        core.auto_sync.before(pipe, (dst,), (src,))
    return True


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


def _nd_to_nz(core: State, dst: Pointer, src: Pointer, p: Nd2NzParams) -> None:
    expect_space(src, "src", "gm")
    if core.target == M200 or dst.space != "cbuf":
        message = f"DataCopy with Nd2NzParams into {label(dst.space)} of {core.target} is not modelled"
        raise Fault("unsupported", message, "copy one 32-byte column of the matrix at a time, with DataCopyParams")
    if not _starts(core, dst, src):
        return
    size = src.dtype.size
    if core.target == C310:
        batch = p.ndNum, p.dstNzNStride, p.dstNzMatrixStride * size // 32, p.srcNdMatrixStride * size
        _bursts.to_nz("nd", dst, src, p.nValue, p.dValue, p.srcDValue * size, p.dstNzC0Stride, batch)
    else:
        intrinsic = getattr(cce, f"copy_gm_to_cbuf_multi_nd2nz_{({1: 'b8', 2: 'b16'}).get(size, 'b32s')}")
        intrinsic(dst, src, 0, *(getattr(p, field) for field in p._types))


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
    _starts(core, dst, src)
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


@function(1)
def DataCopyPad(_: Template, dst: Any, src: Any, dataCopyParams: Any, padParams: Any = None) -> None:
    """Copies bursts of any number of bytes between GM and UB. Towards UB, `padParams` says what fills each up."""
    core = state("DataCopyPad")
    core.needs("DataCopyPad", C220, C310, instead="copy whole 32-byte blocks with DataCopy")
    to, source = operand(dst, "DataCopyPad", "dst"), operand(src, "DataCopyPad", "src")
    if {to.space, source.space} != {"gm", "ubuf"}:
        message = f"DataCopyPad from {label(source.space)} to {label(to.space)} is not modelled"
        code = "unsupported" if "cbuf" in (to.space, source.space) else "address-space"
        raise Fault(code, message, "it copies between a GlobalTensor and a tensor in UB")
    same_dtype("DataCopyPad", to, source)
    if to.dtype.size not in (1, 2, 4, 8):
        raise Fault("dtype", f"DataCopyPad cannot copy {to.dtype}", "use ReinterpretCast[uint8]() on both tensors")
    short = DataCopyParams._takes(dataCopyParams)
    p: Any = (DataCopyParams if short else DataCopyExtParams)._of(dataCopyParams, "dataCopyParams")
    if to.space == "gm" and padParams is not None:
        raise Fault("operand", f"padParams is {brief(padParams)}, but a copy to GM adds no padding", "leave it out")
    pad: Any = (DataCopyPadParams if short else DataCopyPadExtParams)._of(
        () if to.space == "gm" else padParams, "padParams"
    )
    if _starts(core, to, source):
        _padded(core, to, source, p, pad)


def _padded(core: State, dst: Pointer, src: Pointer, p: Any, pad: Any) -> None:
    size = src.dtype.size
    if pad.isPad:
        bits = pad.paddingValue
        if isinstance(pad, DataCopyPadExtParams):
            bits = int(src.dtype.to_storage(bits).view(f"u{size}"))
        if size == 8 and bits:
            raise Fault("operand", "64-bit elements can be padded only with 0", "set paddingValue to 0")
        cce.set_mov_pad_val(bits)
    left, right = (count * max(size // 4, 1) for count in (pad.leftPadding, pad.rightPadding))
    if core.target == C220:
        intrinsic = getattr(cce, f"copy_{src.space}_to_{dst.space}_align_b{8 * min(size, 4)}")
        dst, src = (_bursts.unsigned(pointer) if size == 8 else pointer for pointer in (dst, src))
        intrinsic(dst, src, 0, p.blockCount, p.blockLen, left, right, p.srcStride, p.dstStride)
        return
    on_chip = round_up(p.blockLen + (pad.leftPadding + pad.rightPadding) * size, 32)
    if dst.space == "gm":
        _bursts.to_gm(dst, src, p.blockCount, p.blockLen, on_chip + 32 * p.srcStride, p.blockLen + p.dstStride)
    else:
        strides = p.blockLen + p.srcStride, on_chip + 32 * p.dstStride
        _bursts.from_gm(dst, src, p.blockCount, p.blockLen, *strides, padding=(left, right, pad.isPad))
