"""Comparisons into a tensor of bits, and selection by one."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import LibraryFunction, Template, cce, function, instance, integer, named
from cceinterp.ascendc._enums import CMPMODE, SELMODE
from cceinterp.ascendc._params import BinaryRepeatParams, UnaryRepeatParams
from cceinterp.ascendc._tensors import LocalTensor, operand
from cceinterp.ascendc._vector.masks import extent_and_strides, in_ub, lanes, masked, runs_here

_REPEATS_AT_ONCE = 252  # the most whose bits fill whole blocks
_LIBRARYS_UB = 184 * 1024  # the library keeps the 8 KB from here for itself
_SCRATCH_ELEMENTS = 32


def _comparison(name: str, with_scalar: bool) -> LibraryFunction[..., None]:
    def body(_: Template, dst: Any, src0: Any, src1: Any, cmpMode: CMPMODE, *extent: Any) -> None:
        bits = operand(dst, name, "dst", "ubuf").cast(cce.uint8)
        sources = in_ub(name, src0=src0) if with_scalar else in_ub(name, src0=src0, src1=src1)
        intrinsic = f"vcmpv{'s' * with_scalar}_{instance(cmpMode, CMPMODE, 'cmpMode').name.lower()}"
        kind = UnaryRepeatParams if with_scalar else BinaryRepeatParams
        extent, strides = extent_and_strides(name, "dst, src0, src1, cmpMode", extent, kind)
        width = lanes(*sources)
        runs = [(0, extent[-1])]
        if len(extent) == 1:
            repeats, rest = divmod(integer(extent[0], "count", 0, 2**20), width)
            if rest:
                message = f"count is {extent[0]}, but {name} takes whole repeats, so the last {rest} would be left out"
                raise Fault("operand", message, f"round it up to a multiple of {width}", operand="count")
            runs = [(n * width, min(repeats - n, _REPEATS_AT_ONCE)) for n in range(0, repeats, _REPEATS_AT_ONCE)]
        for start, repeats in runs if runs_here(name, only_c220=True) else ():
            operands = [source + start for source in sources] + [src1] * with_scalar
            getattr(cce, intrinsic)(bits + start // 8, *operands, repeats, *strides)

    doc = f"Compares a tensor with {'a scalar' if with_scalar else 'another'}, and gives a bit for each element."
    return named(
        name, f"{doc} It takes a count, or (mask, repeatTime, repeatParams), where mask has no effect.", body, 3
    )


Compare = _comparison("Compare", with_scalar=False)
Compares, CompareScalar = _comparison("Compares", with_scalar=True), _comparison("CompareScalar", with_scalar=True)


def _load_cmpmask(source: Pointer) -> None:
    cce.pipe_barrier(cce.PIPE_V)
    cce.set_cmpmask(source)
    cce.pipe_barrier(cce.PIPE_V)


@function(3)
def Select(_: Template, dst: Any, selMask: Any, src0: Any, src1: Any, selMode: SELMODE, *extent: Any) -> None:
    """src0 where a bit of selMask is set, and else src1. It takes a count, or (mask, repeatTime, repeatParams)."""
    with_scalar = instance(selMode, SELMODE, "selMode") is SELMODE.VSEL_TENSOR_SCALAR_MODE
    if with_scalar == isinstance(src1, LocalTensor):
        hint = "VSEL_TENSOR_SCALAR_MODE goes with a scalar, and the other two modes with a tensor"
        raise Fault("operand", f"src1 is {'a' if with_scalar else 'no'} tensor, but selMode is {selMode}", hint)
    to, *sources = in_ub("Select", dst=dst, src0=src0, **({} if with_scalar else {"src1": src1}))
    bits = operand(selMask, "Select", "selMask", "ubuf")
    extent, strides = extent_and_strides("Select", "dst, selMask, src0, src1, selMode", extent, BinaryRepeatParams)
    if not runs_here("Select", only_c220=True):
        return
    if selMode is SELMODE.VSEL_CMPMASK_SPR:
        _load_cmpmask(bits)
    else:  # CMPMASK holds the scalar, or the address of the bits
        scratch, value = (
            cce.ubuf(to.dtype if with_scalar else cce.uint32, _LIBRARYS_UB),
            src1 if with_scalar else int(bits),
        )
        filled = (_SCRATCH_ELEMENTS,) if len(extent) == 1 else (_SCRATCH_ELEMENTS, 1)
        masked("Select", (), (scratch,), filled, lambda _: cce.vector_dup(scratch, value, 1, 1, 1, 8, 0))
        _load_cmpmask(scratch)
    operands = to, *sources, *[bits] * with_scalar
    masked("Select", (), (to,), extent, lambda repeat: cce.vsel(*operands, repeat, *strides, selMode.value))
