"""Elementwise vector calls. Each takes a count of elements, or a mask, a repeat count and strides."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, listing, plural
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import LibraryFunction, Template, cce, function, instance, named
from cceinterp.ascendc._enums import RoundMode
from cceinterp.ascendc._params import BinaryRepeatParams, UnaryRepeatParams
from cceinterp.ascendc._struct import Struct
from cceinterp.ascendc._tensors import operand
from cceinterp.ascendc._vector.masks import extent_and_strides, in_ub, masked, runs_here

_EXTENTS = "It takes a count, or (mask, repeatTime, repeatParams)."
_SHORT = {"half": "f16", "float32": "f32", "bfloat16": "bf16", "uint8": "u8"}
_SHORT |= {f"int{bits}": f"s{bits}" for bits in (8, 16, 32, 64)}


def _of_tensors(
    name: str, intrinsic: str, template: Template, args: tuple[Any, ...], kind: type[Struct], **tensors: Any
) -> None:
    pointers = in_ub(name, **tensors)
    if name in ("And", "Or") and len(args) == 1 and pointers[0].dtype.name in ("int32", "uint32"):
        pointers = [pointer.cast(cce.int16) for pointer in pointers]  # so the count is of halves, as the vendor's is
    extent, strides = extent_and_strides(name, ", ".join(tensors), args, kind)
    masked(name, template, pointers, extent, lambda repeat: getattr(cce, intrinsic)(*pointers, repeat, *strides))


def _binary(name: str, intrinsic: str) -> LibraryFunction[..., None]:
    def body(template: Template, dst: Any, src0: Any, src1: Any, *extent: Any) -> None:
        _of_tensors(name, intrinsic, template, extent, BinaryRepeatParams, dst=dst, src0=src0, src1=src1)

    return named(name, f"{intrinsic} of two tensors. {_EXTENTS}", body, 3)


def _unary(name: str, intrinsic: str) -> LibraryFunction[..., None]:
    def body(template: Template, dst: Any, src: Any, *extent: Any) -> None:
        _of_tensors(name, intrinsic, template, extent, UnaryRepeatParams, dst=dst, src=src)

    return named(name, f"{intrinsic} of a tensor. {_EXTENTS}", body, 3)


def _with_scalar(name: str, intrinsic: str) -> LibraryFunction[..., None]:
    def body(template: Template, dst: Any, src: Any, scalarValue: Any, *extent: Any) -> None:
        widens = name == "Axpy"
        pointers = in_ub(name, dst=dst) + in_ub(name, src=src) if widens else in_ub(name, dst=dst, src=src)
        roundEn = False
        if name == "ShiftRight" and len(extent) == 4:
            extent, roundEn = extent[:-1], extent[-1]
        extent, strides = extent_and_strides(name, "dst, src, scalarValue", extent, UnaryRepeatParams)

        def emit(repeat: Any) -> None:
            getattr(cce, intrinsic)(*pointers, scalarValue, repeat, *strides, *[roundEn] * (name == "ShiftRight"))

        if len(extent) == 1:
            strides = _contiguous(*pointers)
        masked(name, template, pointers, extent, emit)

    return named(name, f"{intrinsic} of a tensor and a scalar. {_EXTENTS}", body, 3)


def _contiguous(dst: Pointer, src: Pointer) -> tuple[int, ...]:
    """Strides without gaps: a repeat is 8 blocks of the wider type."""
    widest = max(dst.dtype.size, src.dtype.size)
    return 1, 1, 8 * dst.dtype.size // widest, 8 * src.dtype.size // widest


Add, Sub, Mul, Div = _binary("Add", "vadd"), _binary("Sub", "vsub"), _binary("Mul", "vmul"), _binary("Div", "vdiv")
Max, Min, And, Or = _binary("Max", "vmax"), _binary("Min", "vmin"), _binary("And", "vand"), _binary("Or", "vor")
MulAddDst, FusedMulAdd = _binary("MulAddDst", "vmla"), _binary("FusedMulAdd", "vmadd")
AddRelu, SubRelu = _binary("AddRelu", "vaddrelu"), _binary("SubRelu", "vsubrelu")
Exp, Ln, Abs, Not = _unary("Exp", "vexp"), _unary("Ln", "vln"), _unary("Abs", "vabs"), _unary("Not", "vnot")
Sqrt, Rsqrt = _unary("Sqrt", "vsqrt"), _unary("Rsqrt", "vrsqrt")
Reciprocal, Relu = _unary("Reciprocal", "vrec"), _unary("Relu", "vrelu")
Adds, Muls = _with_scalar("Adds", "vadds"), _with_scalar("Muls", "vmuls")
Maxs, Mins = _with_scalar("Maxs", "vmaxs"), _with_scalar("Mins", "vmins")
LeakyRelu, Axpy = _with_scalar("LeakyRelu", "vlrelu"), _with_scalar("Axpy", "vaxpy")
ShiftLeft, ShiftRight = _with_scalar("ShiftLeft", "vshl"), _with_scalar("ShiftRight", "vshr")


@function(2)
def Duplicate(template: Template, dst: Any, scalarValue: Any, *extent: Any) -> None:
    """Fills a tensor. It takes a count, or (mask, repeatTime, dstBlockStride, dstRepeatStride)."""
    pointer = operand(dst, "Duplicate", "dst", "ubuf")
    if len(extent) not in (1, 4):
        hint = "after dst and scalarValue, pass count, or mask, repeatTime, dstBlockStride and dstRepeatStride"
        raise Fault("operand", f"Duplicate does not take {plural(len(extent) + 2, 'argument')}", hint)
    block, step = extent[2:] or (1, 8)

    def emit(repeat: Any) -> None:
        cce.vector_dup(pointer, scalarValue, repeat, block, 1, step, 0)

    masked("Duplicate", template, (pointer,), extent[:2], emit)


@function(3)
def Cast(template: Template, dst: Any, src: Any, roundMode: RoundMode, *extent: Any) -> None:
    """Converts to the type of dst. It takes a count, or (mask, repeatTime, repeatParams)."""
    to, source = operand(dst, "Cast", "dst", "ubuf"), operand(src, "Cast", "src", "ubuf")
    instance(roundMode, RoundMode, "roundMode")
    stem = f"vconv_{_SHORT.get(source.dtype.name)}2{_SHORT.get(to.dtype.name)}"
    modes = [mode for mode in RoundMode if hasattr(cce, stem + mode.value)]
    scaled = stem == "vconv_s322f16"  # by SetDeqScale, whatever the mode
    if roundMode not in modes and not scaled:
        hint = f"use {listing(modes, 'or')}" if modes else "convert in two steps, through half or float32"
        message = f"Cast has no conversion from {source.dtype} to {to.dtype} with {roundMode}"
        raise Fault("operand" if modes else "dtype", message, hint)
    extent, strides = extent_and_strides(
        "Cast", "dst, src, roundMode", extent, UnaryRepeatParams, _contiguous(to, source)
    )
    intrinsic = cce.vconv_deq if scaled else getattr(cce, stem + roundMode.value)
    masked("Cast", template, (to, source), extent, lambda repeat: intrinsic(to, source, repeat, *strides))


@function()
def SetDeqScale(_: Template, scale: float) -> None:
    """The half by which Cast multiplies from int32 to half."""
    if runs_here("SetDeqScale"):
        cce.set_deqscale(cce.half(scale))
