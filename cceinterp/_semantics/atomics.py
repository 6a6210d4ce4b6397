"""Copies and scalar stores to GM that combine with what is there: the state that turns them on, and their effect."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.actions import Assign
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import Flow, lanes
from cceinterp._machine.scalar_access import ScalarAccess
from cceinterp._machine.state import Action
from cceinterp._memory.dtypes import Array, DType, bfloat16, float32, half, int8, int16, int32
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats
from cceinterp._spec.enums import enumerator_name

_TYPES = (None, float32, half, int16, int32, int8, bfloat16)  # by atomic_type_t
_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {"add": np.add, "max": floats.maximum, "min": floats.minimum}


def set_state(op: Op, *, state: dict[str, int]) -> Action:
    """`state` has `atomic_type`, `atomic_op` or both. They are fields of CTRL where the target says so."""
    layout = op.target.registers["ctrl"].layout
    assert layout is not None
    if not _in_ctrl(op):
        return Assign(**({"atomic_op": None} if state.get("atomic_type") == 0 else {}), **state)
    word = op.register("ctrl")
    return Assign(ctrl=layout.encode(layout.decode(word) | state, layout.reserved(word)))


def set_store_config(op: Op, *, config: int, atomic_type: int, atomic_op: int) -> Action:
    layout = op.target.registers["st_atomic_cfg"].layout
    assert layout is not None
    return Assign(st_atomic_cfg=config | layout.encode({"atomic_type": atomic_type, "atomic_op": atomic_op}))


def _in_ctrl(op: Op) -> bool:
    layout = op.target.registers["ctrl"].layout
    return layout is not None and any(field.name == "atomic_type" for field in layout.fields)


def _mode(op: Op) -> tuple[str, DType] | None:
    """The operation and its type, or None while atomics are off."""
    if _in_ctrl(op):
        fields = op.fields("ctrl")
        number, operation = fields["atomic_type"], fields["atomic_op"]
    else:
        number, operation = op.register("atomic_type"), op.register_or_none("atomic_op")
        if operation is not None and not number:
            message = f"{op.name} is to be atomic, but this kernel has not set the type of the operation"
            raise Fault("unset-register", message, "call set_atomic_f32(), or the setter of another type, before it")
    if not number:
        return None
    if number >= len(_TYPES) or (operation or 0) >= len(_OPERATIONS):
        message = f"{op.name} depends on CTRL, whose atomic type {number} and operation {operation} mean nothing"
        raise Fault("operand", message, "set them with set_atomic_add() and set_atomic_f32() or their relatives")
    dtype = _TYPES[number]
    assert dtype is not None
    return list(_OPERATIONS)[operation or 0], dtype


def to_gm(
    op: Op,
    reads: Sequence[Region],
    target: Region,
    compute: Callable[..., Any] | None = None,
    flow: Flow = lanes,
    **keywords: Any,
) -> Effect:
    """`Effect(reads, [target], ...)`, made atomic if the core's state says so and `target` is in GM."""
    plain = Effect(reads, [target], compute, flow, **keywords)
    if target.empty or target.place.buffer is not None or (mode := _mode(op)) is None:
        return plain
    operation, dtype = mode
    _check_elements(op, target, dtype)
    if target.footprint.size < target.active_bytes and not plain.faults:
        message = f"{op.name} is atomic and its {target.place.name} overlaps itself, which is not modelled"
        raise Fault("unsupported", message, "use one instruction for each pass over the same bytes")
    combine, produce = _OPERATIONS[operation], compute or (lambda values: values)
    saturating = dtype in (half, bfloat16) and floats.saturating(op)

    def numbers(values: Array) -> Array:
        dense = np.ascontiguousarray(np.broadcast_to(values, target.shape), target.dtype)
        return floats.widen(dense.view(dtype.storage), dtype)

    def update(*values: Array) -> Array:
        result = combine(numbers(values[-1]), numbers(produce(*values[:-1])))
        return (floats.narrow(result, dtype, saturating) if dtype.kind == "f" else result).view(target.dtype)

    target.kind = f"atomic {operation} {dtype}"
    return Effect([*reads, target], [target], update, lambda *tags: np.maximum(flow(*tags[:-1]), tags[-1]), **keywords)


def _check_elements(op: Op, target: Region, dtype: DType) -> None:
    name, given, size = target.place.name, target.place.dtype, target.dtype.itemsize
    hint = "call the set_atomic_ setter of the type that is stored"
    if size != dtype.size:
        rows = target.shape[-1] == 1 or target.strides[-1:] == (size,)
        if not rows or (target.mask is not None and size < dtype.size):
            raise Fault("dtype", f"{op.name} stores {given} while the atomic type is {dtype}", hint, operand=name)
        if (length := target.shape[-1] * size) % dtype.size:
            message = f"{op.name} stores runs of {length} bytes, which cut an element of the atomic type {dtype}"
            raise Fault("alignment", message, f"{hint}, or set_atomic_none() for a plain copy", operand=name)
    if given.kind == "f" and given is not dtype:
        op.warn("dtype", f"{name} of {op.name} points to {given}, but the atomic type is {dtype}", hint)


def add_scalar(op: Op, *, dst: Place) -> Action:
    number = op.fields("st_atomic_cfg")["atomic_type"]
    if number != (wanted := _TYPES.index(dst.dtype)):
        code, state = ("dtype", "is for another type") if number else ("unset-register", "has not been set")
        hint = f"call set_st_atomic_cfg({enumerator_name('atomic_type_t', wanted)}, ATOMIC_SUM) before it"
        raise Fault(code, f"{op.name} adds to {dst.dtype}, but the scalar unit's atomic mode {state}", hint)
    dtype, saturating = dst.dtype, floats.saturating(op)

    def add(old: Array, value: Any) -> Any:
        terms = floats.widen(np.array([old[()], value], dtype.storage), dtype)
        total = terms[:1] + terms[1:]
        return (floats.narrow(total, dtype, saturating) if dtype.kind == "f" else total)[0]

    return ScalarAccess(dst, dst.slot, 0, cached=False, update=(f"atomic add {dtype}", add))
