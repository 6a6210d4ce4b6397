"""Elementwise vector calls. Each takes a count of elements, or a mask, a repeat count and strides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cceinterp._diagnostics.finding import Fault, listing, plural
from cceinterp._memory.dtypes import as_integer
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import LibraryFunction, Template, cce, function, instance, integer
from cceinterp.ascendc._enums import RoundMode
from cceinterp.ascendc._params import BinaryRepeatParams, UnaryRepeatParams
from cceinterp.ascendc._state import C310, same_dtype, state
from cceinterp.ascendc._struct import Struct
from cceinterp.ascendc._tensors import operand

_ALL = 2**64 - 1
_SHORT = {"half": "f16", "float32": "f32", "bfloat16": "bf16", "uint8": "u8"}
_SHORT |= {f"int{bits}": f"s{bits}" for bits in (8, 16, 32, 64)}


def _issue(
    name: str,
    template: Template,
    pointers: Sequence[Pointer],
    extent: tuple[Any, ...],
    emit: Callable[[Any], None],
) -> None:
    """Sets the mask from `extent`, which is (count,) or (mask, repeatTime), and calls `emit(repeat)`."""
    core, sets_mask = state(name), not (template and as_integer(template[-1]) == 0)
    if core.target == C310:
        message = f"{name} runs on the register-based vector unit of {C310}, which is not modelled"
        raise Fault("unsupported", message, "run this part as a kernel for dav-c220")
    counts = len(extent) == 1
    lanes = 256 // max(pointer.dtype.size for pointer in pointers)
    mask = (0, integer(extent[0], "count", 0, 2**31 - 1)) if counts else _mask(extent[0], lanes) if sets_mask else ()
    if core.skips("vector"):
        return
    if sets_mask:
        if counts:
            cce.set_mask_count()
        cce.set_vector_mask(*mask)
    emit(1 if counts else extent[1])
    if sets_mask and counts:
        cce.set_mask_norm()
        cce.set_vector_mask(_ALL, _ALL)


def _mask(mask: Any, lanes: int) -> tuple[Any, Any]:
    """The high and low words, from a number of leading lanes or from [low, high]."""
    if isinstance(mask, list | tuple) and len(mask) in (1, 2):
        return mask[1] if len(mask) == 2 else 0, mask[0]
    return divmod((1 << integer(mask, "mask", 0, min(lanes, 128))) - 1, _ALL + 1)


def _split(name: str, operands: str, args: tuple[Any, ...], kind: type[Struct], default: Any = ()) -> Any:
    """The extent and the strides, from the arguments that follow the operands."""
    if len(args) not in (1, 3):
        message = f"{name} does not take {plural(len(operands.split()) + len(args), 'argument')}"
        hint = f"call it as {name}({operands}, count) or {name}({operands}, mask, repeatTime, repeatParams)"
        raise Fault("operand", message, hint)
    strides = kind._of(args[2] if len(args) == 3 else default, "repeatParams")
    return args[:2], [getattr(strides, field) for field in kind._types]


def _pointers(name: str, **tensors: Any) -> list[Pointer]:
    pointers = [operand(tensor, name, role, "ubuf") for role, tensor in tensors.items()]
    if name != "Axpy":
        same_dtype(name, *pointers)
    return pointers


def _named(name: str, doc: str, body: Callable[..., None]) -> LibraryFunction[..., None]:
    body.__name__ = body.__qualname__ = name
    body.__doc__ = f"{doc} It takes a count, or (mask, repeatTime, repeatParams)."
    return LibraryFunction(body, 3)


def _of_tensors(
    name: str, intrinsic: str, template: Template, args: tuple[Any, ...], kind: type[Struct], **tensors: Any
) -> None:
    pointers = _pointers(name, **tensors)
    extent, strides = _split(name, ", ".join(tensors), args, kind)
    _issue(name, template, pointers, extent, lambda repeat: getattr(cce, intrinsic)(*pointers, repeat, *strides))


def _binary(name: str, intrinsic: str) -> LibraryFunction[..., None]:
    def body(template: Template, dst: Any, src0: Any, src1: Any, *extent: Any) -> None:
        _of_tensors(name, intrinsic, template, extent, BinaryRepeatParams, dst=dst, src0=src0, src1=src1)

    return _named(name, f"{intrinsic} of two tensors.", body)


def _unary(name: str, intrinsic: str) -> LibraryFunction[..., None]:
    def body(template: Template, dst: Any, src: Any, *extent: Any) -> None:
        _of_tensors(name, intrinsic, template, extent, UnaryRepeatParams, dst=dst, src=src)

    return _named(name, f"{intrinsic} of a tensor.", body)


def _with_scalar(name: str, intrinsic: str, *last: Any) -> LibraryFunction[..., None]:
    def body(template: Template, dst: Any, src: Any, scalarValue: Any, *extent: Any) -> None:
        pointers = _pointers(name, dst=dst, src=src)
        extent, strides = _split(name, "dst, src, scalarValue", extent, UnaryRepeatParams)

        def emit(repeat: Any) -> None:
            getattr(cce, intrinsic)(*pointers, scalarValue, repeat, *strides, *last)

        if len(extent) == 1:
            strides = _contiguous(*pointers)
        _issue(name, template, pointers, extent, emit)

    return _named(name, f"{intrinsic} of a tensor and a scalar.", body)


def _contiguous(dst: Pointer, src: Pointer) -> tuple[int, ...]:
    """Strides without gaps: a repeat is 8 blocks of the wider type."""
    widest = max(dst.dtype.size, src.dtype.size)
    return 1, 1, 8 * dst.dtype.size // widest, 8 * src.dtype.size // widest


Add, Sub, Mul, Div = _binary("Add", "vadd"), _binary("Sub", "vsub"), _binary("Mul", "vmul"), _binary("Div", "vdiv")
Max, Min, And, Or = _binary("Max", "vmax"), _binary("Min", "vmin"), _binary("And", "vand"), _binary("Or", "vor")
Exp, Ln, Abs, Not = _unary("Exp", "vexp"), _unary("Ln", "vln"), _unary("Abs", "vabs"), _unary("Not", "vnot")
Sqrt, Rsqrt = _unary("Sqrt", "vsqrt"), _unary("Rsqrt", "vrsqrt")
Reciprocal, Relu = _unary("Reciprocal", "vrec"), _unary("Relu", "vrelu")
Adds, Muls = _with_scalar("Adds", "vadds"), _with_scalar("Muls", "vmuls")
Maxs, Mins = _with_scalar("Maxs", "vmaxs"), _with_scalar("Mins", "vmins")
LeakyRelu, Axpy = _with_scalar("LeakyRelu", "vlrelu"), _with_scalar("Axpy", "vaxpy")
ShiftLeft, ShiftRight = _with_scalar("ShiftLeft", "vshl"), _with_scalar("ShiftRight", "vshr", False)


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

    _issue("Duplicate", template, (pointer,), extent[:2], emit)


@function(3)
def Cast(template: Template, dst: Any, src: Any, roundMode: RoundMode, *extent: Any) -> None:
    """Converts to the type of dst. It takes a count, or (mask, repeatTime, repeatParams)."""
    to, source = operand(dst, "Cast", "dst", "ubuf"), operand(src, "Cast", "src", "ubuf")
    instance(roundMode, RoundMode, "roundMode")
    stem = f"vconv_{_SHORT.get(source.dtype.name)}2{_SHORT.get(to.dtype.name)}"
    modes = [mode for mode in RoundMode if hasattr(cce, stem + mode.value)]
    if roundMode not in modes:
        hint = f"use {listing(modes, 'or')}" if modes else "convert in two steps, through half or float32"
        message = f"Cast has no conversion from {source.dtype} to {to.dtype} with {roundMode}"
        raise Fault("operand" if modes else "dtype", message, hint)
    extent, strides = _split("Cast", "dst, src, roundMode", extent, UnaryRepeatParams, _contiguous(to, source))
    intrinsic = getattr(cce, stem + roundMode.value)
    _issue("Cast", template, (to, source), extent, lambda repeat: intrinsic(to, source, repeat, *strides))
