"""The vector mask: the calls that set it, and how every other call does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.dtypes import as_dtype, as_integer
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import Template, cce, function, integer, required
from cceinterp.ascendc._enums import MaskMode
from cceinterp.ascendc._state import C220, C310, same_dtype, state
from cceinterp.ascendc._struct import Struct
from cceinterp.ascendc._tensors import operand

ALL = 2**64 - 1


def runs_here(name: str, *, only_c220: bool = False) -> bool:
    """False on the cube core of a mix kernel, where a vector call does nothing."""
    core = state(name)
    if core.target == C310 or (only_c220 and core.target != C220):
        message = f"{name} is not modelled in Python for {core.target}"
        raise Fault("unsupported", message, f"run the C++ source, use the intrinsics, or make this a kernel for {C220}")
    return not core.skips("vector")


def in_ub(name: str, **tensors: Any) -> list[Pointer]:
    """The pointers of tensors of one type."""
    pointers = [operand(tensor, name, role, "ubuf") for role, tensor in tensors.items()]
    same_dtype(name, *pointers)
    return pointers


def lanes(*pointers: Pointer) -> int:
    """The elements in a repeat."""
    return 256 // max(pointer.dtype.size for pointer in pointers)


def mask_words(mask: Any, most: int) -> tuple[Any, Any]:
    """The high and low words, from a number of leading lanes or from [low, high]."""
    if isinstance(mask, list | tuple) and len(mask) in (1, 2):
        return mask[1] if len(mask) == 2 else 0, mask[0]
    return divmod((1 << integer(mask, "mask", 0, min(most, 128))) - 1, ALL + 1)


def sets_mask(template: Template) -> bool:
    """The last template argument may be isSetMask."""
    return not (template and as_integer(template[-1]) == 0)


def masked(
    name: str, template: Template, pointers: Sequence[Pointer], extent: tuple[Any, ...], emit: Callable[[Any], None]
) -> None:
    """Sets the mask from `extent`, which is (count,) or (mask, repeatTime), and calls `emit(repeat)`."""
    runs, sets, counts = runs_here(name), sets_mask(template), len(extent) == 1
    if counts:
        mask: tuple[Any, ...] = 0, integer(extent[0], "count", 0, 2**31 - 1)
    else:
        mask = mask_words(extent[0], lanes(*pointers)) if sets else ()
    if not runs:
        return
    if sets:
        if counts:
            cce.set_mask_count()
        cce.set_vector_mask(*mask)
    emit(1 if counts else extent[1])
    if sets and counts:
        cce.set_mask_norm()
        cce.set_vector_mask(ALL, ALL)


def extent_and_strides(name: str, operands: str, args: tuple[Any, ...], kind: type[Struct], default: Any = ()) -> Any:
    """From the arguments that follow the operands."""
    if len(args) not in (1, 3):
        message = f"{name} does not take {plural(len(operands.split()) + len(args), 'argument')}"
        hint = f"call it as {name}({operands}, count) or {name}({operands}, mask, repeatTime, repeatParams)"
        raise Fault("operand", message, hint)
    strides = kind._of(args[2] if len(args) == 3 else default, "repeatParams")
    return args[:2], [getattr(strides, field) for field in kind._types]


@function()
def SetMaskCount(_: Template) -> None:
    """The mask counts elements from now on."""
    if runs_here("SetMaskCount"):
        cce.set_mask_count()


@function()
def SetMaskNorm(_: Template) -> None:
    """The mask chooses lanes from now on."""
    if runs_here("SetMaskNorm"):
        cce.set_mask_norm()


@function()
def ResetMask(_: Template) -> None:
    """Makes every lane active."""
    if runs_here("ResetMask"):
        cce.set_vector_mask(ALL, ALL)


@function(2)
def SetVectorMask(template: Template, first: int, maskLow: int | None = None) -> None:
    """`SetVectorMask[half, MaskMode.NORMAL](len)` or `(maskHigh, maskLow)`, for calls with isSetMask false."""
    dtype = as_dtype(required(template, 1, "SetVectorMask[half](...)")[0])
    if maskLow is not None:
        words = first, maskLow
    else:
        words = (0, integer(first, "len")) if MaskMode.COUNTER in template[1:] else mask_words(first, 256 // dtype.size)
    if runs_here("SetVectorMask"):
        cce.set_vector_mask(*words)
