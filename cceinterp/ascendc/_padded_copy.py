"""DataCopyPad: copies of any number of bytes."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory.dtypes import DType, as_number
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import Template, cce, function, round_up
from cceinterp.ascendc._params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
)
from cceinterp.ascendc._routes import starts
from cceinterp.ascendc._state import C220, C310, State, label, same_dtype, state
from cceinterp.ascendc._tensors import element_type, operand


@function(1)
def DataCopyPad(_: Template, dst: Any, src: Any, dataCopyParams: Any, padParams: Any = None) -> None:
    """Copies bursts of any length between GM and UB, or to L1. From GM, `padParams` says what fills each up."""
    core = state("DataCopyPad")
    core.needs("DataCopyPad", C220, C310, instead="copy whole 32-byte blocks with DataCopy")
    to, source = operand(dst, "DataCopyPad", "dst"), operand(src, "DataCopyPad", "src")
    if (source.space, to.space) == ("gm", "cbuf"):
        core.needs("DataCopyPad from GM to L1", C310, instead="use DataCopy; with Nd2NzParams it takes any row length")
    elif {to.space, source.space} != {"gm", "ubuf"}:
        message = f"DataCopyPad from {label(source.space)} to {label(to.space)} is not modelled"
        code = "unsupported" if (source.space, to.space) == ("ubuf", "cbuf") else "address-space"
        raise Fault(code, message, "it copies between a GlobalTensor and a tensor in UB")
    same_dtype("DataCopyPad", to, source)
    _check_size(to.dtype)
    short = DataCopyParams._takes(dataCopyParams)
    p: Any = (DataCopyParams if short else DataCopyExtParams)._of(dataCopyParams, "dataCopyParams")
    if to.space == "gm" and padParams is not None:
        raise Fault("operand", f"padParams is {brief(padParams)}, but a copy to GM adds no padding", "leave it out")
    pad: Any = (DataCopyPadParams if short else DataCopyPadExtParams)._of(
        () if to.space == "gm" else padParams, "padParams"
    )
    if starts(core, to, source):
        _padded(core, to, source, p, pad)


@function(2)
def SetPadValue(template: Template, paddingValue: Any) -> None:
    """`SetPadValue[half](1)` or `SetPadValue(half(1))`: what DataCopyPad pads UB with when isPad is false."""
    if not template and isinstance(paddingValue, np.generic):
        template = (paddingValue.dtype,)
    core, dtype = state("SetPadValue"), element_type(template, "SetPadValue[half](value)")
    core.needs("SetPadValue", C220, C310, instead="fill the tensor with Duplicate")
    _check_size(dtype)
    if not core.skips("vector"):
        cce.set_mov_pad_val(_bits(dtype, as_number(paddingValue)))


def _check_size(dtype: DType) -> None:
    if dtype.size not in (1, 2, 4, 8):
        raise Fault("dtype", f"DataCopyPad cannot copy {dtype}", "use ReinterpretCast[uint8]() on both tensors")


def _bits(dtype: DType, value: Any) -> int:
    return int(dtype.to_storage(value).view(f"u{dtype.size}"))


def _padded(core: State, dst: Pointer, src: Pointer, p: Any, pad: Any) -> None:
    size = src.dtype.size
    if pad.isPad:
        bits = _bits(src.dtype, pad.paddingValue) if isinstance(pad, DataCopyPadExtParams) else pad.paddingValue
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
        constant = bool(pad.isPad or left or right or dst.space == "cbuf")
        _bursts.from_gm(dst, src, p.blockCount, p.blockLen, *strides, padding=(left, right, constant))
